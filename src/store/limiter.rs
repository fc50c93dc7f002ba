//! Rate counters in memory: sharded, bounded, and free of allocation for a key that is already known.

use std::hash::{BuildHasher, Hasher};
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::{Mutex, MutexGuard};
use tokio::time::Instant;

use super::window::Window;
use super::{Rate, millis};
use crate::support::fingerprint::Fingerprint;

const SHARDS: usize = 16;
/// How many counters are sampled to choose one to evict.
const SAMPLE: usize = 8;

pub(super) struct Limiter {
    started: Instant,
    keys_per_shard: usize,
    hasher: KeyedHasher,
    shards: [Mutex<Shard>; SHARDS],
}

impl Limiter {
    pub fn new(keys: usize) -> Self {
        let hasher = KeyedHasher(rand::random());
        Self {
            started: Instant::now(),
            keys_per_shard: (keys / SHARDS).max(SAMPLE),
            hasher,
            shards: std::array::from_fn(|_| Mutex::new(Shard::with_hasher(hasher))),
        }
    }

    pub fn charge(&self, counters: &[(Fingerprint, &[Rate])]) -> Result<(), Duration> {
        let now = millis(self.started.elapsed());
        let counters = || counters.iter().filter(|(_, rates)| !rates.is_empty());

        // All shards are held at once, and taken in ascending order so that two charges cannot deadlock.
        let mut wanted = counters().fold(0_u32, |wanted, (key, _)| wanted | 1 << self.shard_of(*key));
        let mut held: [Option<MutexGuard<'_, Shard>>; SHARDS] = [const { None }; SHARDS];
        while wanted != 0 {
            let shard = wanted.trailing_zeros() as usize;
            held[shard] = Some(self.shards[shard].lock());
            wanted &= wanted - 1;
        }

        let mut wait = 0;
        for (key, rates) in counters() {
            let mut counter = held[self.shard_of(*key)].as_mut().and_then(|shard| shard.get_mut(key));
            for rate in *rates {
                wait = wait.max(match &mut counter {
                    _ if rate.calls == 0 => millis(rate.per),
                    Some(counter) => counter.window(rate).wait(rate.calls, now),
                    None => 0,
                });
            }
        }
        if wait > 0 {
            return Err(Duration::from_millis(wait));
        }
        for (key, rates) in counters() {
            if let Some(shard) = &mut held[self.shard_of(*key)] {
                if shard.len() >= self.keys_per_shard && !shard.contains_key(key) {
                    evict(shard, now);
                }
                shard.entry(*key).or_default().record(rates, now);
            }
        }
        Ok(())
    }

    fn shard_of(&self, key: Fingerprint) -> usize {
        // Middle bits, since the hash tables within a shard use the lowest and the highest.
        (self.hasher.hash_one(key) >> 40) as usize % SHARDS
    }

    #[cfg(test)]
    pub fn keys(&self) -> usize {
        self.shards.iter().map(|shard| shard.lock().len()).sum()
    }
}

type Shard = IndexMap<Fingerprint, Counter, KeyedHasher>;

/// Evicts the least used of a random sample, so that a flood of new keys displaces only other new keys.
fn evict(shard: &mut Shard, now: u64) {
    let size = shard.len();
    let start = rand::random_range(0..size);
    let sample = (0..SAMPLE).map(|step| (start + step * (size / SAMPLE)) % size);
    if let Some(position) = sample.min_by_key(|&position| shard[position].weight(now)) {
        shard.swap_remove_index(position);
    }
}

/// One window for each length among a key's rates.
#[derive(Default)]
struct Counter(Vec<Window>);

impl Counter {
    /// The window for `rate`. One that is new after a reload inherits the calls of the window nearest in length.
    fn window(&mut self, rate: &Rate) -> &mut Window {
        let length = millis(rate.per);
        let position = self.0.iter().position(|window| window.length == length).unwrap_or_else(|| {
            let window = Window::new(length, self.0.iter().min_by_key(|window| window.length.abs_diff(length)));
            self.0.reserve_exact(1);
            self.0.push(window);
            self.0.len() - 1
        });
        &mut self.0[position]
    }

    fn record(&mut self, rates: &[Rate], now: u64) {
        for rate in rates {
            self.window(rate).limit = rate.calls;
        }
        self.0.retain_mut(|window| {
            if rates.iter().any(|rate| millis(rate.per) == window.length) {
                window.record(now, 1);
            }
            !window.is_over(now)
        });
    }

    /// Its rank for eviction, lowest first: whether it is at a limit, then how many calls it holds.
    fn weight(&self, now: u64) -> (bool, u64) {
        let weights = self.0.iter().map(|window| (window.wait(window.limit, now) > 0, window.calls(now)));
        weights.max().unwrap_or_default()
    }
}

/// A cheap hasher, since fingerprints are digests already. Its random key keeps callers from choosing their buckets.
#[derive(Clone, Copy)]
struct KeyedHasher(u128);

impl BuildHasher for KeyedHasher {
    type Hasher = Self;

    fn build_hasher(&self) -> Self {
        *self
    }
}

impl Hasher for KeyedHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u128(byte.into()));
    }

    fn write_u128(&mut self, number: u128) {
        let masked = self.0 ^ number;
        self.0 = (masked >> 64) * u128::from(masked as u64);
    }

    fn finish(&self) -> u64 {
        (self.0 >> 64) as u64 ^ self.0 as u64
    }
}

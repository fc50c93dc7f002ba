//! Expiring records in memory, in one bounded table per space.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::{Mutex, MutexGuard};
use tokio::time::Instant;

use super::{Capacity, LONGEST, Space, StoreError};
use crate::support::fingerprint::Fingerprint;

/// One atomic step on one record.
#[derive(Clone, Copy)]
pub(super) enum Action<'a> {
    Get { extend: Option<Duration> },
    Put { value: &'a [u8], ttl: Duration },
    Swap { expected: Option<&'a [u8]>, new: Option<&'a [u8]>, ttl: Duration },
    Take,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// What `Get` or `Take` found.
    pub value: Option<Bytes>,
    /// `Swap` found something else, and changed nothing.
    pub differed: bool,
}

pub(super) struct Records([Mutex<Table>; Space::ALL.len()]);

impl Records {
    pub fn new(capacity: Capacity) -> Self {
        let table = |space: Space| Table { cap: space.cap(capacity), evicts: space.evicts(), ..Table::default() };
        Self(Space::ALL.map(table).map(Mutex::new))
    }

    pub fn apply(&self, space: Space, key: Fingerprint, action: Action<'_>) -> Result<Outcome, StoreError> {
        let now = Instant::now();
        let after = |ttl: Duration| now + ttl.min(LONGEST);
        let mut table = self.live(space, now);
        let mut outcome = Outcome::default();
        match action {
            Action::Get { extend } => {
                if let Some(Record { value, expires, .. }) = table.remove(key) {
                    outcome.value = Some(value.clone());
                    table.insert(key, value, extend.map_or(expires, after));
                }
            }
            Action::Take => outcome.value = table.remove(key).map(|record| record.value),
            Action::Swap { expected, .. } if table.records.get(&key).map(|record| &*record.value) != expected => {
                outcome.differed = true;
            }
            Action::Swap { new: None, .. } => drop(table.remove(key)),
            Action::Put { value, ttl } | Action::Swap { new: Some(value), ttl, .. } => {
                if table.remove(key).is_none() {
                    table.make_room()?;
                }
                // A copy, since a slice of a request would keep the whole request in memory.
                table.insert(key, Bytes::copy_from_slice(value), after(ttl));
            }
        }
        Ok(outcome)
    }

    pub fn count(&self, space: Space) -> usize {
        self.live(space, Instant::now()).records.len()
    }

    /// The table, rid of its expired records.
    fn live(&self, space: Space, now: Instant) -> MutexGuard<'_, Table> {
        let mut table = self.0[space as usize].lock();
        while let Some((&(expires, _), &key)) = table.by_expiry.first_key_value()
            && expires <= now
        {
            table.remove(key);
        }
        table
    }
}

#[derive(Default)]
struct Table {
    cap: usize,
    evicts: bool,
    records: HashMap<Fingerprint, Record>,
    by_expiry: BTreeMap<(Instant, u64), Fingerprint>,
    by_use: BTreeMap<u64, Fingerprint>,
    uses: u64,
}

struct Record {
    value: Bytes,
    expires: Instant,
    last_use: u64,
}

impl Table {
    fn insert(&mut self, key: Fingerprint, value: Bytes, expires: Instant) {
        self.uses += 1;
        self.by_use.insert(self.uses, key);
        self.by_expiry.insert((expires, self.uses), key);
        self.records.insert(key, Record { value, expires, last_use: self.uses });
    }

    fn remove(&mut self, key: Fingerprint) -> Option<Record> {
        let record = self.records.remove(&key)?;
        self.by_use.remove(&record.last_use);
        self.by_expiry.remove(&(record.expires, record.last_use));
        Some(record)
    }

    fn make_room(&mut self) -> Result<(), StoreError> {
        if self.records.len() >= self.cap {
            let oldest = self.by_use.values().next().filter(|_| self.evicts).ok_or(StoreError::Full)?;
            self.remove(*oldest);
        }
        Ok(())
    }
}

//! A sliding window of calls in constant space. `redis/charge.lua` keeps the same one on the server.
//!
//! Calls are counted per slice of the window and leave it with the end of their slice. So a limit is never exceeded,
//! and a caller waits at most one slice too long. Times are milliseconds.

const SLICES: u64 = 20;
/// One more than `SLICES`, since a window that starts inside a slice overlaps one more.
const SLOTS: usize = SLICES as usize + 1;

pub(super) struct Window {
    pub length: u64,
    /// The limit it was last charged under.
    pub limit: u32,
    last_call: u64,
    /// Newest first, starting with the slice of `last_call`.
    calls: [u32; SLOTS],
}

impl Window {
    /// Takes over the calls that a window of another length has seen, if there is one.
    pub fn new(length: u64, predecessor: Option<&Self>) -> Self {
        let mut window = Self { length, limit: u32::MAX, last_call: 0, calls: [0; SLOTS] };
        for (end, calls) in predecessor.into_iter().flat_map(|other| other.slices().rev()) {
            window.record(end, calls);
        }
        window
    }

    pub fn record(&mut self, now: u64, calls: u32) {
        let now = now.max(self.last_call);
        if now != self.last_call {
            let passed = (now / self.width() - self.last_call / self.width()).min(SLOTS as u64) as usize;
            if passed > 0 {
                self.calls.copy_within(..SLOTS - passed, passed);
                self.calls[..passed].fill(0);
            }
            self.last_call = now;
        }
        self.calls[0] = self.calls[0].saturating_add(calls);
    }

    /// How long until fewer than `limit` calls are in the window.
    pub fn wait(&self, limit: u32, now: u64) -> u64 {
        if self.calls.iter().copied().map(u64::from).sum::<u64>() < u64::from(limit) {
            return 0;
        }
        let mut newer = 0_u32;
        let blocking = self.slices().find(|&(_, calls)| {
            newer = newer.saturating_add(calls);
            newer >= limit
        });
        blocking.map_or(0, |(end, _)| (end + self.length).saturating_sub(now))
    }

    pub fn calls(&self, now: u64) -> u64 {
        self.slices().filter(|(end, _)| end + self.length > now).map(|(_, calls)| u64::from(calls)).sum()
    }

    pub fn is_over(&self, now: u64) -> bool {
        self.last_call + self.length <= now
    }

    fn width(&self) -> u64 {
        self.length.div_ceil(SLICES)
    }

    /// The slices with calls, newest first: the latest time those can have been made, and their number.
    fn slices(&self) -> impl DoubleEndedIterator<Item = (u64, u32)> {
        let width = self.width();
        let next_slice = self.last_call / width + 1;
        let end = move |age: usize| ((next_slice - age as u64) * width - 1).min(self.last_call);
        self.calls.iter().enumerate().filter(|(_, calls)| **calls > 0).map(move |(age, &calls)| (end(age), calls))
    }
}

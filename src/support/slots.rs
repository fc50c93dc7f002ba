//! A count of something that is capped, such as connections.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Default)]
pub struct Slots(Arc<AtomicUsize>);

/// One counted unit, given back on drop.
pub struct Slot(Arc<AtomicUsize>);

impl Slots {
    pub fn take(&self, limit: usize) -> Option<Slot> {
        self.0.fetch_update(Relaxed, Relaxed, |taken| (taken < limit).then_some(taken + 1)).ok()?;
        Some(Slot(self.0.clone()))
    }

    pub fn taken(&self) -> usize {
        self.0.load(Relaxed)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

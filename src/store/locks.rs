//! Named reader-writer locks within this process, granted in order of arrival.
//!
//! A lock takes memory only while it is held or awaited.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::support::fingerprint::Fingerprint;

/// A reader takes one permit, and a writer all of them.
const PERMITS: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Shared,
    Exclusive,
}

#[derive(Clone, Default)]
pub(super) struct Locks(Arc<Mutex<HashMap<Fingerprint, Queue>>>);

struct Queue {
    permits: Arc<Semaphore>,
    members: usize,
}

/// A held lock, released on drop. Until `permit` is set, it only counts its caller as waiting.
pub(super) struct LocalLock {
    locks: Locks,
    name: Fingerprint,
    permit: Option<OwnedSemaphorePermit>,
}

impl Locks {
    pub async fn acquire(&self, name: Fingerprint, access: Access) -> LocalLock {
        let permits = {
            let mut queues = self.0.lock();
            let queue = queues
                .entry(name)
                .or_insert_with(|| Queue { permits: Semaphore::new(PERMITS as usize).into(), members: 0 });
            queue.members += 1;
            Arc::clone(&queue.permits)
        };
        // Made before waiting, so that a cancelled caller leaves the queue too.
        let mut local = LocalLock { locks: self.clone(), name, permit: None };
        local.permit = permits.acquire_many_owned(if access == Access::Shared { 1 } else { PERMITS }).await.ok();
        local
    }

    pub fn members(&self, name: Fingerprint) -> usize {
        self.0.lock().get(&name).map_or(0, |queue| queue.members)
    }

    #[cfg(test)]
    pub fn names(&self) -> usize {
        self.0.lock().len()
    }
}

impl Drop for LocalLock {
    fn drop(&mut self) {
        if let Entry::Occupied(mut queue) = self.locks.0.lock().entry(self.name) {
            queue.get_mut().members -= 1;
            if queue.get().members == 0 {
                queue.remove();
            }
        }
    }
}

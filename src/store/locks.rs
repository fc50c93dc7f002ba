//! Named locks within this process, granted in order of arrival. A name takes memory only while it is wanted.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Mutex as FairMutex, OwnedMutexGuard};

use crate::fingerprint::Fingerprint;

#[derive(Clone, Default)]
pub(super) struct Locks(Arc<Mutex<HashMap<Fingerprint, Queue>>>);

#[derive(Default)]
struct Queue {
    mutex: Arc<FairMutex<()>>,
    members: usize,
}

/// A place in a queue, which is the first one by the time that `turn` returns it.
pub(super) struct Turn {
    locks: Locks,
    name: Fingerprint,
    guard: Option<OwnedMutexGuard<()>>,
}

impl Locks {
    pub async fn turn(&self, name: Fingerprint) -> Turn {
        let mutex = {
            let mut queues = self.0.lock();
            let queue = queues.entry(name).or_default();
            queue.members += 1;
            Arc::clone(&queue.mutex)
        };
        // Made before waiting, so that a cancelled caller leaves the queue too.
        let mut turn = Turn { locks: self.clone(), name, guard: None };
        turn.guard = Some(mutex.lock_owned().await);
        turn
    }

    pub fn members(&self, name: Fingerprint) -> usize {
        self.0.lock().get(&name).map_or(0, |queue| queue.members)
    }

    #[cfg(test)]
    pub fn names(&self) -> usize {
        self.0.lock().len()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if let Entry::Occupied(mut queue) = self.locks.0.lock().entry(self.name) {
            queue.get_mut().members -= 1;
            if queue.get().members == 0 {
                queue.remove();
            }
        }
    }
}

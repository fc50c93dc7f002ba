//! The listeners within this process, one per topic.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::support::fingerprint::Fingerprint;

/// A listener that falls this far behind misses further messages.
const BACKLOG: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Topics(Arc<Mutex<HashMap<Fingerprint, Outlet>>>);

struct Outlet {
    sender: mpsc::Sender<Bytes>,
    /// When it began, by a clock that all replicas share.
    since: u64,
}

pub(super) struct Inbox {
    topics: Topics,
    topic: Fingerprint,
    receiver: mpsc::Receiver<Bytes>,
}

impl Topics {
    pub fn listen(&self, topic: Fingerprint, since: u64) -> Inbox {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        self.0.lock().insert(topic, Outlet { sender, since });
        Inbox { topics: self.clone(), topic, receiver }
    }

    pub fn deliver(&self, topic: Fingerprint, message: Bytes) -> bool {
        self.0.lock().get(&topic).is_some_and(|outlet| outlet.sender.try_send(message).is_ok())
    }

    pub fn since(&self, topic: Fingerprint) -> Option<u64> {
        self.0.lock().get(&topic).map(|outlet| outlet.since)
    }

    pub fn end_if_older(&self, topic: Fingerprint, than: u64) {
        self.remove_if(topic, |outlet| outlet.since < than);
    }

    pub fn all(&self) -> Vec<(Fingerprint, u64)> {
        self.0.lock().iter().map(|(topic, outlet)| (*topic, outlet.since)).collect()
    }

    fn remove_if(&self, topic: Fingerprint, condition: impl FnOnce(&Outlet) -> bool) {
        let mut outlets = self.0.lock();
        if outlets.get(&topic).is_some_and(condition) {
            outlets.remove(&topic);
        }
    }
}

impl Inbox {
    pub async fn next(&mut self) -> Option<Bytes> {
        self.receiver.recv().await
    }

    /// Unregisters this listener, unless a newer one has replaced it.
    pub fn close(&mut self) {
        self.receiver.close();
        self.topics.remove_if(self.topic, |outlet| outlet.sender.is_closed());
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.close();
    }
}

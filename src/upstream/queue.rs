//! Caps the requests in flight to a shop, with a bounded queue in front.
//!
//! Addresses are served round-robin, and so are the callers within each, so a burst delays only its sender. When the
//! queue is full, whoever has the most waiting requests loses the newest one to a newcomer.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::FairnessKey;
use super::turns::Turns;

#[derive(Clone, Copy, Debug)]
pub struct QueueSize {
    pub in_flight: usize,
    pub waiting: usize,
}

#[derive(Default)]
pub struct FairQueue {
    state: Mutex<State>,
    /// A moving average of how long the shop takes.
    average_micros: AtomicU64,
}

#[derive(Default)]
struct State {
    /// Taken from each new request, so that a reload can change it.
    max_in_flight: usize,
    in_flight: usize,
    waiters: Turns<oneshot::Sender<Permit>>,
}

pub enum Admission {
    Now(Permit),
    Later(PendingPermit),
}

/// The right to have one request in flight.
pub struct Permit(Option<Arc<FairQueue>>);

/// Resolves to a permit, or to `None` if the request was displaced from a full queue.
pub struct PendingPermit(oneshot::Receiver<Permit>);

impl FairQueue {
    /// `None` when there is no room in the queue.
    pub fn enter(self: &Arc<Self>, fairness_key: FairnessKey, size: QueueSize) -> Option<Admission> {
        let mut state = self.state.lock();
        state.max_in_flight = size.in_flight;
        self.admit_waiters(&mut state);
        if state.in_flight < state.max_in_flight {
            state.in_flight += 1;
            return Some(Admission::Now(Permit(Some(self.clone()))));
        }
        if state.waiters.len() >= size.waiting && !state.make_room(fairness_key, size.waiting) {
            return None;
        }
        let (waiter, pending) = oneshot::channel();
        state.waiters.push(fairness_key, waiter);
        Some(Admission::Later(PendingPermit(pending)))
    }

    pub fn record_latency(&self, time: Duration) {
        let (average, time) = (self.average_micros.load(Relaxed), time.as_micros() as u64);
        self.average_micros.store(if average == 0 { time } else { (average * 7 + time) / 8 }, Relaxed);
    }

    /// How long most requests take, with a margin.
    pub fn typical_latency(&self) -> Duration {
        Duration::from_micros(self.average_micros.load(Relaxed) * 5 / 4)
    }

    pub fn in_flight(&self) -> usize {
        self.state.lock().in_flight
    }

    pub fn queued(&self) -> usize {
        self.state.lock().waiters.len()
    }

    fn admit_waiters(self: &Arc<Self>, state: &mut State) {
        while state.in_flight < state.max_in_flight
            && let Some(waiter) = state.waiters.pop()
        {
            match waiter.send(Permit(Some(self.clone()))) {
                Ok(()) => state.in_flight += 1,
                // The waiter has left. The permit was never counted, so it must not be given back.
                Err(mut unused) => unused.0 = None,
            }
        }
    }
}

impl State {
    fn make_room(&mut self, fairness_key: FairnessKey, queue: usize) -> bool {
        self.waiters.retain(|waiter| !waiter.is_closed());
        self.waiters.len() < queue || self.waiters.displace_for(fairness_key).is_some()
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        if let Some(queue) = self.0.take() {
            let mut state = queue.state.lock();
            state.in_flight -= 1;
            queue.admit_waiters(&mut state);
        }
    }
}

impl Future for PendingPermit {
    type Output = Option<Permit>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Permit>> {
        Pin::new(&mut self.0).poll(context).map(Result::ok)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::support::fingerprint::Fingerprint;
    use crate::support::network::ClientNetwork;

    const SIZE: QueueSize = QueueSize { in_flight: 1, waiting: 3 };

    /// The hundreds of `number` are its address.
    fn caller(number: u128) -> FairnessKey {
        let network = ClientNetwork { key: number / 100, is_shared: false };
        FairnessKey { network, identity: Some(Fingerprint(number)), is_verified: false }
    }

    fn enqueue(queue: &Arc<FairQueue>, number: u128) -> PendingPermit {
        match queue.enter(caller(number), SIZE) {
            Some(Admission::Later(pending)) => pending,
            _ => panic!("expected to be queued"),
        }
    }

    #[test]
    fn a_newcomer_displaces_and_overtakes_a_burst() {
        let queue = Arc::<FairQueue>::default();
        let running = queue.enter(caller(1), SIZE);
        let [first, mut second, third] = [(); 3].map(|()| enqueue(&queue, 1));
        assert!(queue.enter(caller(1), SIZE).is_none());

        let newcomer = enqueue(&queue, 2);
        assert!(third.now_or_never().unwrap().is_none());
        drop(running);
        drop(first.now_or_never().unwrap().unwrap());
        let _permit = newcomer.now_or_never().unwrap().unwrap();
        assert!((&mut second).now_or_never().is_none());
        assert_eq!((queue.in_flight(), queue.queued()), (1, 1));
    }

    #[test]
    fn made_up_identities_share_the_turn_of_their_address() {
        let queue = Arc::<FairQueue>::default();
        let running = queue.enter(caller(1), SIZE);
        let [first, _second, third] = [1, 2, 3].map(|number| enqueue(&queue, number));
        assert!(queue.enter(caller(4), SIZE).is_none());

        let other_address = enqueue(&queue, 100);
        assert!(third.now_or_never().unwrap().is_none());
        drop(running);
        drop(first.now_or_never().unwrap().unwrap());
        assert!(other_address.now_or_never().unwrap().is_some());
    }

    #[test]
    fn a_verified_customer_and_the_callers_of_a_shared_address_have_turns_of_their_own() {
        let shared = |number| FairnessKey { network: ClientNetwork { key: 0, is_shared: true }, ..caller(number) };
        for neighbour in [FairnessKey { is_verified: true, ..caller(4) }, shared(4)] {
            let queue = Arc::<FairQueue>::default();
            let _running = queue.enter(caller(1), SIZE);
            let _waiting = [1, 2, 3].map(|number| enqueue(&queue, number));
            assert!(queue.enter(neighbour, SIZE).is_some());
        }
    }

    #[test]
    fn waiters_that_left_hold_neither_queue_nor_permit() {
        let queue = Arc::<FairQueue>::default();
        let running = queue.enter(caller(1), SIZE);
        for _ in 0..10 {
            drop(enqueue(&queue, 1));
        }
        let never_polled = enqueue(&queue, 1);
        drop(running);
        drop(never_polled);
        assert_eq!((queue.in_flight(), queue.queued()), (0, 0));
    }
}

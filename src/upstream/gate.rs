//! Caps the requests in flight to a shop, with a bounded queue in front.
//!
//! Parties take turns, so one agent's burst delays that agent. When the queue is full, whoever holds the most of it
//! gives way to a newcomer.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::fingerprint::Fingerprint;

#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub places: usize,
    pub queue: usize,
}

#[derive(Default)]
pub struct Gate {
    state: Mutex<State>,
    /// A moving average of how long the shop takes.
    usual_micros: AtomicU64,
}

#[derive(Default)]
struct State {
    /// From the latest entrant, which is how a reload changes it.
    places: usize,
    in_flight: usize,
    /// The parties in the order of their turns. No line is empty.
    lines: VecDeque<Line>,
}

struct Line {
    party: Fingerprint,
    waiters: VecDeque<oneshot::Sender<Place>>,
}

pub enum Entry {
    Now(Place),
    Later(Turn),
}

/// The right to have one request in flight.
pub struct Place(Option<Arc<Gate>>);

/// Resolves to a place, or to nothing if it had to give way.
pub struct Turn(oneshot::Receiver<Place>);

impl Gate {
    /// `None` when there is no room in the queue.
    pub fn enter(self: &Arc<Self>, party: Fingerprint, size: Size) -> Option<Entry> {
        let mut state = self.state.lock();
        state.places = size.places;
        self.admit_waiters(&mut state);
        if state.in_flight < state.places {
            state.in_flight += 1;
            return Some(Entry::Now(Place(Some(self.clone()))));
        }
        if state.queued() >= size.queue && !state.make_room(party, size.queue) {
            return None;
        }
        let (waiter, turn) = oneshot::channel();
        match state.lines.iter_mut().find(|line| line.party == party) {
            Some(line) => line.waiters.push_back(waiter),
            None => state.lines.push_back(Line { party, waiters: [waiter].into() }),
        }
        Some(Entry::Later(Turn(turn)))
    }

    pub fn note_time(&self, time: Duration) {
        let (usual, time) = (self.usual_micros.load(Relaxed), time.as_micros() as u64);
        self.usual_micros.store(if usual == 0 { time } else { (usual * 7 + time) / 8 }, Relaxed);
    }

    /// How long most requests take, with a margin.
    pub fn usual_time(&self) -> Duration {
        Duration::from_micros(self.usual_micros.load(Relaxed) * 5 / 4)
    }

    pub fn in_flight(&self) -> usize {
        self.state.lock().in_flight
    }

    pub fn queued(&self) -> usize {
        self.state.lock().queued()
    }

    fn admit_waiters(self: &Arc<Self>, state: &mut State) {
        while state.in_flight < state.places
            && let Some(mut line) = state.lines.pop_front()
        {
            match line.waiters.pop_front().map(|waiter| waiter.send(Place(Some(self.clone())))) {
                Some(Ok(())) => state.in_flight += 1,
                // The waiter has left. The place was never counted, so it must not be given back.
                Some(Err(mut unused)) => unused.0 = None,
                None => {}
            }
            if !line.waiters.is_empty() {
                state.lines.push_back(line);
            }
        }
    }
}

impl State {
    fn queued(&self) -> usize {
        self.lines.iter().map(|line| line.waiters.len()).sum()
    }

    fn make_room(&mut self, party: Fingerprint, queue: usize) -> bool {
        self.lines.retain_mut(|line| {
            line.waiters.retain(|waiter| !waiter.is_closed());
            !line.waiters.is_empty()
        });
        if self.queued() < queue {
            return true;
        }
        let own = self.lines.iter().find(|line| line.party == party).map_or(0, |line| line.waiters.len());
        let longest = self.lines.iter_mut().max_by_key(|line| line.waiters.len());
        longest.filter(|line| line.waiters.len() > own + 1).and_then(|line| line.waiters.pop_back()).is_some()
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let Some(gate) = self.0.take() {
            let mut state = gate.state.lock();
            state.in_flight -= 1;
            gate.admit_waiters(&mut state);
        }
    }
}

impl Future for Turn {
    type Output = Option<Place>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Place>> {
        Pin::new(&mut self.0).poll(context).map(Result::ok)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const SIZE: Size = Size { places: 1, queue: 3 };

    fn queue(gate: &Arc<Gate>, party: u128) -> Turn {
        match gate.enter(Fingerprint(party), SIZE) {
            Some(Entry::Later(turn)) => turn,
            _ => panic!("expected to be queued"),
        }
    }

    #[test]
    fn a_newcomer_displaces_and_overtakes_a_burst() {
        let gate = Arc::<Gate>::default();
        let running = gate.enter(Fingerprint(1), SIZE);
        let [first, mut second, third] = [(); 3].map(|()| queue(&gate, 1));
        assert!(gate.enter(Fingerprint(1), SIZE).is_none());

        let newcomer = queue(&gate, 2);
        assert!(third.now_or_never().unwrap().is_none());
        drop(running);
        drop(first.now_or_never().unwrap().unwrap());
        let _place = newcomer.now_or_never().unwrap().unwrap();
        assert!((&mut second).now_or_never().is_none());
        assert_eq!((gate.in_flight(), gate.queued()), (1, 1));
    }

    #[test]
    fn waiters_that_left_hold_neither_queue_nor_place() {
        let gate = Arc::<Gate>::default();
        let running = gate.enter(Fingerprint(1), SIZE);
        for _ in 0..10 {
            drop(queue(&gate, 1));
        }
        let never_polled = queue(&gate, 1);
        drop(running);
        drop(never_polled);
        assert_eq!((gate.in_flight(), gate.queued()), (0, 0));
    }
}

//! One request's or connection's part of `limits.memory`. Each cost is booked before it is spent.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::time::{Instant, sleep};

use super::network::ClientNetwork;
use super::pool::{Pool, Reservation, Terms};
use super::process;

/// An open connection with its buffers, as measured between two requests.
pub const CONNECTION_BYTES: usize = 15 << 10;
/// What a request's body comes to with its copies: unescaped, converted, and encoded for the shop.
pub const REQUEST_FACTOR: usize = 8;
/// The same for an answer, which a result holds twice, once with escapes.
pub const ANSWER_FACTOR: usize = 4;

/// Ordinary calls stay below this. They may use the room that larger ones have to leave.
const SMALL_BYTES: usize = 256 << 10;
const SMALL: Terms = Terms { leeway: 8, spared_eighths: 0 };
const LARGE: Terms = Terms { leeway: 1, spared_eighths: 1 };
/// Work on this much takes several milliseconds.
const HEAVY_BYTES: usize = 6 << 20;
/// The allocator keeps what is freed until a thread happens to tidy up, so bursts of different kinds would add up beyond
/// the budget. It is made to return that whenever the bookings have fallen by this much, which small calls seldom cause.
const PURGE_BYTES: usize = 8 << 20;

/// Short, since calls that each hold a part may be waiting for one another.
const PATIENCE: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub struct Memory(Reservation);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoRoom;

impl Memory {
    pub fn new(pool: &Pool, network: ClientNetwork) -> Arc<Self> {
        Arc::new(Self(pool.open(network)))
    }

    pub fn bytes(&self) -> usize {
        self.0.amount()
    }

    pub fn try_take(&self, bytes: usize) -> Result<(), NoRoom> {
        if bytes == 0 || self.0.try_add(bytes, self.terms(bytes)) { Ok(()) } else { Err(NoRoom) }
    }

    /// Waits a little for room, unless there could never be enough.
    pub async fn take(&self, bytes: usize) -> Result<(), NoRoom> {
        if self.try_take(bytes).is_ok() { Ok(()) } else { Box::pin(self.wait_for(bytes)).await }
    }

    /// Polls, since waking every waiter whenever a small call ends would slow those calls down.
    async fn wait_for(&self, bytes: usize) -> Result<(), NoRoom> {
        let (give_up, mut pause) = (Instant::now() + PATIENCE, FIRST_PAUSE);
        while self.0.could_add(bytes, self.terms(bytes)) && Instant::now() < give_up {
            sleep(pause).await;
            if self.try_take(bytes).is_ok() {
                return Ok(());
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        Err(NoRoom)
    }

    /// For what is spent already, or must not be refused.
    pub fn force(&self, bytes: usize) {
        self.0.add(bytes);
    }

    /// `body`, booked until the client has read it or has gone.
    pub fn keep(self: Arc<Self>, body: Vec<u8>) -> Bytes {
        self.force(body.capacity());
        Bytes::from_owner(Booked { body, _memory: self })
    }

    /// Runs `work`. While it holds much memory, its thread's other tasks move to another, so that they stay quick.
    pub async fn run<F: Future>(&self, mut work: Pin<&mut F>) -> F::Output {
        let can_move = || Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread;
        std::future::poll_fn(|context| match self.bytes() >= HEAVY_BYTES && can_move() {
            true => tokio::task::block_in_place(|| work.as_mut().poll(context)),
            false => work.as_mut().poll(context),
        })
        .await
    }

    fn terms(&self, more: usize) -> Terms {
        if self.bytes().saturating_add(more) <= SMALL_BYTES { SMALL } else { LARGE }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // Memory that was returned has to be faulted in again, so a process that is still small keeps it.
        let is_large = |limit: usize| process::resident_bytes().is_none_or(|bytes| bytes > limit as f64 * 2.0 / 3.0);
        if self.0.give_back(PURGE_BYTES) && is_large(self.0.limit()) {
            mimalloc::collect(true);
        }
    }
}

struct Booked {
    body: Vec<u8>,
    _memory: Arc<Memory>,
}

impl AsRef<[u8]> for Booked {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::sync::mpsc;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn a_small_task_runs_while_heavy_work_holds_its_thread() {
        let heavy = tokio::spawn(async {
            let (memory, (sender, receiver)) = (Memory::new(&Pool::default(), <_>::default()), mpsc::channel());
            memory.force(HEAVY_BYTES);
            let work = async move {
                tokio::spawn(async move { sender.send(()) });
                receiver.recv_timeout(Duration::from_secs(15))
            };
            memory.run(pin!(work)).await
        });
        assert_eq!(heavy.await.unwrap(), Ok(()));
    }
}

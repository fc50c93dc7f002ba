//! Sends a call's requests. Once a write is on its way it runs to its end, whatever becomes of its caller.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use http::header::{CONTENT_TYPE, ETAG, IF_MATCH};
use http::{Method, StatusCode};
use tokio::time::{Instant, timeout_at};

use super::{Call, Era, Failure, shape};
use crate::fingerprint::Fingerprint;
use crate::store::Lock;
use crate::upstream::cache::Key;
use crate::upstream::{Answer, Request, SendError, Terms, Wait};

/// How much longer than a write its lease lasts.
const LEASE_MARGIN: Duration = Duration::from_secs(5);
/// A 504 that comes sooner means that PHP was not reached.
const SHORTEST_PROXY_TIMEOUT: Duration = Duration::from_secs(1);
/// Even with no queue for the shop, a shopper's few parallel writes wait for each other.
const MIN_LOCK_QUEUE: usize = 16;

/// The shop's web server has given up on PHP, which goes on regardless.
fn may_still_be_writing(answer: &Answer, began: Instant) -> bool {
    answer.status == StatusCode::GATEWAY_TIMEOUT && began.elapsed() >= SHORTEST_PROXY_TIMEOUT
}

impl Call {
    /// When the caller has to be answered.
    pub fn deadline(&self) -> Instant {
        self.started + self.endpoint.upstream.timeout
    }

    /// The deadline, or for work that has begun to write, the longer cap.
    pub(super) fn limit_in_time(&self) -> Instant {
        self.tally.first_write().map_or(self.deadline(), |sent| sent + self.endpoint.upstream.write_timeout)
    }

    /// One request within the upstream's limits.
    pub async fn send(&self, request: &Request, is_write: bool) -> Result<Answer, Failure> {
        match self.signed_in_for(request) {
            Some(signed_in) => Box::pin(self.send_as_customer(signed_in, request, is_write)).await,
            None => self.send_once(request, is_write).await,
        }
    }

    pub(super) async fn send_once(&self, request: &Request, is_write: bool) -> Result<Answer, Failure> {
        let sent = self.endpoint.upstream.send(request, self.terms(is_write)).await;
        sent.map_err(|error| Failure::Send { error, is_write })
    }

    fn terms(&self, is_write: bool) -> Terms<'_> {
        Terms {
            party: self.caller.identity.unwrap_or(Fingerprint(self.caller.network())),
            is_write,
            start_by: self.limit_in_time(),
            provenance: &self.provenance,
            tally: &self.tally,
        }
    }

    /// A read that follows the shop's rotation of the caller's context.
    pub(super) async fn read(self: &Arc<Self>, request: Request) -> Result<Answer, Failure> {
        let sent_token = self.token_in(&request);
        let answer = self.fetch(request).await?;
        self.follow_read(sent_token, &answer).await;
        Ok(answer)
    }

    /// A read. Once sent, it keeps its place in the shop even if its caller has hung up or has been answered.
    pub async fn fetch(self: &Arc<Self>, request: Request) -> Result<Answer, Failure> {
        let call = self.clone();
        let read = async move { call.send(&request, false).await };
        self.in_time(Detachable::new(self, |call| call.tally.is_awaiting_answer(), read)).await
    }

    async fn in_time(
        &self,
        mut read: impl Future<Output = Result<Answer, Failure>> + Unpin,
    ) -> Result<Answer, Failure> {
        timeout_at(self.limit_in_time(), &mut read).await.unwrap_or_else(|_| {
            let error = if self.tally.is_awaiting_answer() { SendError::TimedOut } else { SendError::NoTurn };
            Err(Failure::Send { error, is_write: false })
        })
    }

    /// A read through the cache. An answer that `interpret` finds fault with is not reused, nor is a customer's.
    pub async fn read_cached<T>(
        self: &Arc<Self>,
        request: Request,
        lifetime: Duration,
        interpret: impl Fn(Answer) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if self.signed_in_for(&request).is_some() {
            return interpret(self.fetch(request).await?);
        }
        let (cache, key) = (&self.gateway.cache, Key::new(&self.endpoint.upstream, &request, lifetime));
        match cache.get(key, &self.tally).await.map(&interpret) {
            Some(Ok(known)) => return Ok(known),
            // A 2xx can report a failure, which only shows here.
            Some(Err(_)) => cache.forget(key).await,
            None => {}
        }
        let (call, sent_token) = (self.clone(), self.token_in(&request));
        let load = async move {
            let loaded = call.gateway.cache.load(key, &call.endpoint.upstream, &request, call.terms(false)).await;
            loaded.map_err(|error| Failure::Send { error, is_write: false })
        };
        let answer = self.in_time(Detachable::new(self, |_| true, load)).await?;
        self.follow_read(sent_token, &answer).await;
        interpret(answer)
    }

    /// One write, alone in its shop context.
    pub(super) async fn write(self: &Arc<Self>, mut request: Request, needs_etag: bool) -> Result<Answer, Failure> {
        let call = self.clone();
        self.to_the_end(async move {
            let locks = [call.lock_context(&mut request).await?, call.lock_shared_context(&request).await?];
            if needs_etag && request.header(&IF_MATCH).is_none() {
                let current = call.send(&read_of(&request), false).await.map_err(Failure::before_write)?;
                shape::check_status(&current, &call.endpoint.upstream, false).map_err(Failure::before_write)?;
                request.headers.extend(current.headers.get(ETAG).map(|etag| (IF_MATCH, etag.clone())));
            }
            let began = Instant::now();
            let answer = call.send(&request, true).await?;
            if may_still_be_writing(&answer, began) {
                call.hold_to_the_cap(locks);
            } else {
                call.follow_write(call.token_in(&request), &answer, locks).await;
            }
            Ok(answer)
        })
        .await
    }

    /// One of several writes under a lock. While the shop may still be at it, nothing follows and the lock stays.
    pub(super) async fn send_settled(&self, request: &Request) -> Result<Answer, Failure> {
        let began = Instant::now();
        let answer = self.send(request, true).await?;
        if may_still_be_writing(&answer, began) {
            tokio::time::sleep_until(self.limit_in_time()).await;
            return Err(Failure::Send { error: SendError::TimedOut, is_write: true });
        }
        Ok(answer)
    }

    fn hold_to_the_cap(&self, locks: [Option<Lock>; 2]) {
        let cap = self.limit_in_time();
        self.gateway.tasks.spawn(async move {
            tokio::time::sleep_until(cap).await;
            drop(locks);
        });
    }

    /// Runs `work`, which writes. The caller is answered by the deadline; work that has sent a write by then goes on.
    pub async fn to_the_end<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Result<T, Failure> {
        // Only in the modern era does hanging up cancel what has not been sent yet.
        let goes_on =
            |call: &Call| call.tally.has_written() || (call.era == Era::Legacy && Instant::now() < call.deadline());
        timeout_at(self.deadline(), Detachable::new(self, goes_on, work)).await.unwrap_or_else(|_| {
            let error = if self.tally.has_written() { SendError::TimedOut } else { SendError::NoTurn };
            Err(Failure::Send { error, is_write: true })
        })
    }

    /// Waits until no other call, on any replica, holds `name`.
    pub async fn lock(&self, name: Fingerprint) -> Result<Lock, Failure> {
        if self.gateway.store.wanting(name) > self.endpoint.upstream.gate_size.queue.max(MIN_LOCK_QUEUE) {
            return Err(Failure::Send { error: SendError::Overloaded, is_write: true });
        }
        let _queued = self.tally.wait(Wait::Queue);
        let lease = self.endpoint.upstream.write_timeout + LEASE_MARGIN;
        let lock = timeout_at(self.limit_in_time(), self.gateway.store.lock(name, lease)).await;
        Ok(lock.map_err(|_| Failure::Send { error: SendError::NoTurn, is_write: true })??)
    }
}

/// The GET that tells the current `ETag` of what `write` changes.
fn read_of(write: &Request) -> Request {
    let mut read = Request::new(Method::GET, write.target.split('?').next().unwrap_or_default());
    read.headers.extend(write.headers.iter().filter(|(name, _)| name != CONTENT_TYPE).cloned());
    read
}

/// Work that is polled in place, and moves to a task of its own only if it is dropped unfinished.
struct Detachable<'a, F: Future<Output: Send> + Send + 'static> {
    call: &'a Call,
    goes_on: fn(&Call) -> bool,
    work: Option<Pin<Box<F>>>,
}

impl<'a, F: Future<Output: Send> + Send + 'static> Detachable<'a, F> {
    fn new(call: &'a Call, goes_on: fn(&Call) -> bool, work: F) -> Self {
        Self { call, goes_on, work: Some(Box::pin(work)) }
    }
}

impl<F: Future<Output: Send> + Send + 'static> Future for Detachable<'_, F> {
    type Output = F::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let Some(work) = &mut self.work else { return Poll::Pending };
        let output = ready!(work.as_mut().poll(context));
        self.work = None;
        Poll::Ready(output)
    }
}

impl<F: Future<Output: Send> + Send + 'static> Drop for Detachable<'_, F> {
    fn drop(&mut self) {
        if let Some(work) = self.work.take().filter(|_| (self.goes_on)(self.call) && !std::thread::panicking())
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            self.call.gateway.tasks.spawn_on(work, &runtime);
        }
    }
}

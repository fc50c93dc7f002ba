//! Sends a call's requests. Once a write is on its way it runs to its end, whatever becomes of its caller.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use http::Method;
use http::header::{CONTENT_TYPE, ETAG, IF_MATCH};
use tokio::time::{Instant, timeout_at};

use super::{Call, Era, Failure};
use crate::fingerprint::Fingerprint;
use crate::store::Lock;
use crate::upstream::cache::Key;
use crate::upstream::{Answer, Request, SendError, Terms, Wait};

/// How much longer than a write its lease lasts.
const LEASE_MARGIN: Duration = Duration::from_secs(5);

impl Call {
    /// When the caller has to be answered.
    pub fn deadline(&self) -> Instant {
        self.started + self.endpoint.upstream.timeout
    }

    /// One request within the upstream's limits. Work that has begun to write is no longer bound by the deadline.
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

    pub(super) fn terms(&self, is_write: bool) -> Terms<'_> {
        let (has_written, cap) = (self.tally.has_written(), self.started + self.endpoint.upstream.write_timeout);
        Terms {
            party: self.caller.identity.unwrap_or(Fingerprint(self.caller.network())),
            is_write,
            start_by: if has_written { cap } else { self.deadline() },
            finish_by: if has_written || is_write { cap } else { self.deadline() },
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

    /// A read. If the client hangs up it keeps its place until the shop answers, since PHP works on.
    pub async fn fetch(self: &Arc<Self>, request: Request) -> Result<Answer, Failure> {
        let call = self.clone();
        Detachable::new(self, |call| call.tally.is_awaiting_answer(), async move { call.send(&request, false).await })
            .await
    }

    /// A read through the cache. An answer that `interpret` finds fault with is not kept, nor is a customer's.
    pub async fn read_cached<T>(
        self: &Arc<Self>,
        request: Request,
        lifetime: Duration,
        interpret: impl FnOnce(Answer) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if self.signed_in_for(&request).is_some() {
            return interpret(self.fetch(request).await?);
        }
        let (call, key, sent_token) =
            (self.clone(), Key::new(&self.endpoint.upstream, &request, lifetime), self.token_in(&request));
        let read =
            async move { call.gateway.cache.read(key, &call.endpoint.upstream, &request, call.terms(false)).await };
        let answer =
            Detachable::new(self, |_| true, read).await.map_err(|error| Failure::Send { error, is_write: false })?;
        self.follow_read(sent_token, &answer).await;
        let outcome = interpret(answer);
        if outcome.is_err() {
            self.gateway.cache.forget(key).await;
        }
        outcome
    }

    /// One write, alone in its shop context.
    pub(super) async fn write(self: &Arc<Self>, mut request: Request, needs_etag: bool) -> Result<Answer, Failure> {
        let call = self.clone();
        self.to_the_end(async move {
            let _lock = call.lock_context(&mut request).await?;
            let _shared = call.lock_shared_context(&request).await?;
            if needs_etag && request.header(&IF_MATCH).is_none() {
                let current = call.send(&read_of(&request), false).await.map_err(Failure::before_write)?;
                if !current.status.is_success() {
                    return Ok(current);
                }
                request.headers.extend(current.headers.get(ETAG).map(|etag| (IF_MATCH, etag.clone())));
            }
            let answer = call.send(&request, true).await?;
            call.follow_write(call.token_in(&request), &answer).await;
            Ok(answer)
        })
        .await
    }

    /// Runs `work`, which writes. The caller is answered by the deadline; if `work` has sent a write by then, it goes on.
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
        let _queued = self.tally.wait(Wait::Queue);
        let lease = self.endpoint.upstream.write_timeout + LEASE_MARGIN;
        let lock = timeout_at(self.terms(true).start_by, self.gateway.store.lock(name, lease)).await;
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

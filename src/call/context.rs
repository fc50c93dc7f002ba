//! The caller's context in the shop: which lock guards it, and how its token is followed when the shop rotates it.

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderName, HeaderValue};
use tokio::time::Instant;

use super::arguments::Arguments;
use super::{Call, Failure, Session, ToolResult, shape};
use crate::catalog::Tool;
use crate::catalog::route::Route;
use crate::fingerprint::Fingerprint;
use crate::store::Lock;
use crate::upstream::{Answer, Request};

const PAUSE: Duration = Duration::from_millis(250);

impl Call {
    pub(super) fn token_header(&self) -> Option<&'static HeaderName> {
        Some(self.endpoint.upstream.platform.contexts()?.token_header())
    }

    /// The session's token, unless the caller brought its own or has signed in.
    pub(super) fn session_token(&self) -> Option<(&'static HeaderName, &HeaderValue)> {
        let token = self.caller.session.as_ref().filter(|_| self.caller.customer.is_none())?.token.as_ref()?;
        self.token_header().filter(|name| self.caller.header(name.as_str()).is_none()).map(|name| (name, token))
    }

    pub(super) fn has_context(&self) -> bool {
        self.caller.customer.is_some()
            || self.session_token().is_some()
            || self.token_header().is_some_and(|name| self.caller.header(name.as_str()).is_some())
    }

    pub(super) fn token_in(&self, request: &Request) -> Option<HeaderValue> {
        request.header(self.token_header()?).cloned()
    }

    /// The lock of a shop context. Every endpoint and every kind of caller must arrive at the same one.
    pub fn context_lock(&self, kind: &str, name: &[u8]) -> Fingerprint {
        Fingerprint::of("lock", &[self.endpoint.upstream.platform.name().as_bytes(), kind.as_bytes(), name])
    }

    /// The lock of the context that a token or a guest id selects.
    pub fn guest_lock(&self, token: &[u8]) -> Fingerprint {
        self.context_lock("guest", &token.to_ascii_lowercase())
    }

    /// For a customer's write, the lock under which callers without sign-in write to the same context: the one of
    /// Shopware's shared token, or of a guest cart on Glue. It is taken after the customer's own.
    pub(super) async fn lock_shared_context(&self, request: &Request) -> Result<Option<Lock>, Failure> {
        let header = self.endpoint.upstream.platform.guest_header().filter(|_| self.caller.customer.is_some());
        match request.headers.iter().rfind(|(name, _)| Some(name.as_str()) == header) {
            Some((_, token)) => Box::pin(self.lock(self.guest_lock(token.as_bytes()))).await.map(Some),
            None => Ok(None),
        }
    }

    /// Locks the context that `request` writes to. A login that ran meanwhile may have moved it to another token.
    pub(super) async fn lock_context(&self, request: &mut Request) -> Result<Option<Lock>, Failure> {
        let (Some((header, token)), Some(session)) = (self.session_token(), &self.caller.session) else {
            let Some((kind, name)) = self.caller.own_context(&self.endpoint.upstream) else { return Ok(None) };
            return self.lock(self.context_lock(kind, &name)).await.map(Some);
        };
        let mut token = token.clone();
        loop {
            let lock = self.lock(self.guest_lock(token.as_bytes())).await?;
            match session.reread(&self.gateway.store).await?.token {
                Some(current) if current != token => token = current,
                _ => {
                    request.headers.push((header.clone(), token));
                    return Ok(Some(lock));
                }
            }
        }
    }

    /// The locks are kept until the session has the new token, so that the next write finds it.
    pub(super) async fn follow_write(
        self: &Arc<Self>,
        sent: Option<HeaderValue>,
        answer: &Answer,
        locks: [Option<Lock>; 2],
    ) {
        let Some((old, new)) = self.rotation(sent, answer) else { return };
        let call = self.clone();
        self.briefly_await(async move {
            call.rotate(old, new).await;
            drop(locks);
        })
        .await;
    }

    /// An expired token is replaced anew in each answer. The lock lets a write under way keep the one it landed on.
    pub(super) async fn follow_read(self: &Arc<Self>, sent: Option<HeaderValue>, answer: &Answer) {
        let Some((old, new)) = self.rotation(sent, answer) else { return };
        let call = self.clone();
        Box::pin(self.briefly_await(async move {
            if let Ok(_lock) = call.lock(call.guest_lock(old.as_bytes())).await {
                call.rotate(old, new).await;
            }
        }))
        .await;
    }

    /// The caller's next call should find `work` done, but an answer is not held up by a lock or an outage.
    async fn briefly_await(&self, work: impl Future<Output = ()> + Send + 'static) {
        let _ = tokio::time::timeout(PAUSE, self.gateway.tasks.spawn(work)).await;
    }

    /// The session's old and new token. A caller without one is told the shop's token instead, if it is theirs.
    fn rotation(&self, sent: Option<HeaderValue>, answer: &Answer) -> Option<(HeaderValue, HeaderValue)> {
        let header = self.token_header().filter(|_| self.caller.customer.is_none())?;
        let answered = answer.headers.get(header).filter(|token| !token.is_empty())?;
        if self.session_token().is_none() {
            if sent.as_ref() == self.caller.header(header.as_str()) {
                self.notices.lock().context_token = Some((header.clone(), answered.clone()));
            }
            return None;
        }
        sent.filter(|sent| sent != answered).map(|sent| (sent, answered.clone()))
    }

    async fn rotate(&self, old: HeaderValue, new: HeaderValue) {
        let Some(session) = &self.caller.session else { return };
        let replace = |session: &mut Session| {
            if session.token.as_ref() == Some(&old) {
                session.token = Some(new.clone());
            }
        };
        // The new token is known nowhere else, so an outage of the store is waited out.
        while let Err(Failure::Store(error)) = session.update(&self.gateway.store, replace).await {
            if Instant::now() >= self.limit_in_time() {
                return tracing::warn!(%error, "a session could not follow the shop's new context token");
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    pub(super) async fn report_context(
        self: &Arc<Self>,
        tool: &Tool,
        route: &Route,
        arguments: &Arguments<'_>,
    ) -> Result<ToolResult, Failure> {
        let upstream = &self.endpoint.upstream;
        let answer = self.read(self.prepare(tool, route, arguments)?).await?;
        shape::check_status(&answer, upstream, false)?;
        let contexts = upstream.platform.contexts();
        match contexts.and_then(|contexts| contexts.describe_context(answer.json()?)) {
            Some(mut data) => {
                if let Some(token) = data.get_mut("token").filter(|_| self.caller.customer.is_some()) {
                    token.take();
                }
                Ok(ToolResult::envelope(data.to_string(), None))
            }
            None => Err(Failure::Declined(contexts.map_or("", |contexts| contexts.no_context_message()).into())),
        }
    }
}

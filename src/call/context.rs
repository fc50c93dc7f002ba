//! The context token of a caller who has not signed in, followed when the shop replaces it.

use std::sync::Arc;
use std::time::Duration;

use http::HeaderValue;
use tokio::time::Instant;

use super::arguments::Arguments;
use super::{Failure, Scope, ToolResult, forward, shape};
use crate::caller::{Rejection, Session};
use crate::catalog::Tool;
use crate::catalog::route::Route;
use crate::client::Context;
use crate::store::Access;
use crate::upstream::{Answer, Request};
use crate::write::Guard;

const PAUSE: Duration = Duration::from_millis(250);

pub fn token_in(scope: &Scope, request: &Request) -> Option<HeaderValue> {
    request.header(scope.endpoint.upstream.conventions.token_header?).cloned()
}

/// Locks the context that `request` writes to. A login that ran meanwhile may have moved a session to another token.
pub async fn lock(scope: &Scope, request: &mut Request) -> Result<Guard, Failure> {
    let (caller, failed) = (&scope.caller, |error| forward::failed_write(scope, error));
    let (Some((header, token)), Some(session)) = (caller.session_token(), &caller.session) else {
        return Guard::acquire(&scope.client, caller.own_context()).await.map_err(failed);
    };
    let mut token = token.clone();
    loop {
        let guard = Guard::acquire(&scope.client, Some(Context::Cart(token.as_bytes()))).await.map_err(failed)?;
        match session.reread(&scope.gateway.store).await?.token {
            Some(current) if current != token => token = current,
            _ => {
                request.headers.push((header.clone(), token));
                return Ok(guard);
            }
        }
    }
}

/// The guard is kept until the session has the new token, so that the next write finds it.
pub async fn follow_write(scope: &Arc<Scope>, sent: Option<HeaderValue>, answer: &Answer, guard: Guard) {
    let Some((old, new)) = rotation(scope, sent, answer) else { return };
    let own = scope.clone();
    briefly_await(scope, async move {
        rotate(&own, old, new).await;
        drop(guard);
    })
    .await;
}

/// An expired token is replaced anew in each answer. The lock lets a write under way keep the one that it landed on.
pub async fn follow_read(scope: &Arc<Scope>, sent: Option<HeaderValue>, answer: &Answer) {
    let Some((old, new)) = rotation(scope, sent, answer) else { return };
    let own = scope.clone();
    Box::pin(briefly_await(scope, async move {
        let name = own.client.lock_name(Context::Cart(old.as_bytes()));
        if let Ok(_lock) = own.client.lock(name, Access::Exclusive).await {
            rotate(&own, old, new).await;
        }
    }))
    .await;
}

/// The caller's next call should find `work` done, but an answer is not held up by a lock or an outage.
async fn briefly_await(scope: &Scope, work: impl Future<Output = ()> + Send + 'static) {
    let _ = tokio::time::timeout(PAUSE, scope.gateway.tasks.spawn(work)).await;
}

/// The session's old and new token. A caller without a session is told the shop's token instead, if it is theirs.
fn rotation(scope: &Scope, sent: Option<HeaderValue>, answer: &Answer) -> Option<(HeaderValue, HeaderValue)> {
    let caller = &scope.caller;
    let header = scope.endpoint.upstream.conventions.token_header.filter(|_| caller.signed_in.is_none())?;
    let answered = answer.headers.get(header).filter(|token| !token.is_empty())?;
    if caller.session_token().is_none() {
        if sent.as_ref() == caller.header(header) {
            scope.side_effects.lock().context_token = Some((header.clone(), answered.clone()));
        }
        return None;
    }
    sent.filter(|sent| sent != answered).map(|sent| (sent, answered.clone()))
}

async fn rotate(scope: &Scope, old: HeaderValue, new: HeaderValue) {
    let Some(session) = &scope.caller.session else { return };
    let replace = |session: &mut Session| {
        if session.token.as_ref() == Some(&old) {
            session.token = Some(new.clone());
        }
    };
    // The new token is known nowhere else, so an outage of the store is waited out.
    while let Err(Rejection::Store(error)) = session.update(&scope.gateway.store, replace).await {
        if Instant::now() >= scope.client.effective_deadline() {
            return tracing::warn!(%error, "a session could not follow the shop's new context token");
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// The built-in tool that reports the caller's context.
pub async fn report(
    scope: &Arc<Scope>,
    tool: &Tool,
    route: &Route,
    arguments: &Arguments<'_>,
) -> Result<ToolResult, Failure> {
    let answer = forward::read(scope, forward::prepare(scope, tool, route, arguments)?, None).await?;
    shape::check_status(&answer, &scope.endpoint)?;
    let contexts = scope.endpoint.platform.contexts();
    let Some(mut data) = contexts.and_then(|contexts| contexts.describe_context(answer.json()?)) else {
        return Err(Failure::Declined(contexts.map_or("", |contexts| contexts.no_context_message()).into()));
    };
    if let Some(token) = data.get_mut("token").filter(|_| scope.caller.signed_in.is_some()) {
        token.take();
    }
    Ok(ToolResult::envelope(data.to_string(), None))
}

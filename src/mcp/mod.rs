//! MCP over Streamable HTTP, both eras on one URL.

mod exchange;
mod headers;
mod library;
mod message;
mod methods;
pub mod reply;
mod stream;

use http::StatusCode;
use http::header::ACCEPT;
use tokio::time::Instant;

use crate::call::{Call, Era, Failure, Visit};
use crate::config::Limits;
use crate::json::{self, Json};
use exchange::Exchange;
pub use exchange::SERVER_TIMING;
pub use message::VERSIONS;
use message::{Message, Request};
use reply::{Reply, Response};

pub async fn post(visit: Visit<'_>, body: &[u8], limits: &Limits) -> Result<Response, Failure> {
    let started = Instant::now();
    if json::is_deeper_than(body, limits.json_depth.get()) {
        return Err(Failure::InvalidRequest(format!("The JSON is nested deeper than {} levels.", limits.json_depth)));
    }
    let text = simdutf8::basic::from_utf8(body).map_err(|_| Failure::NotJson("it is not UTF-8".into()))?;
    let body = Json::parse(text.trim_start_matches('\u{feff}')).map_err(|error| Failure::NotJson(error.to_string()))?;
    let reply = if body.is_list() {
        Box::pin(answer_batch(visit, body, limits)).await?
    } else {
        answer(visit, body, Delivery::Alone(limits), started).await
    };
    Ok(reply.into_response())
}

/// The stream of a legacy client.
pub async fn get(visit: Visit<'_>, limits: &Limits) -> Result<Response, Failure> {
    let call = open_legacy(visit).await?;
    call.limit().await?;
    if call.has_own_access_key() {
        call.check_access_key().await?;
    }
    stream::for_session(&call, limits).await
}

pub async fn delete(visit: Visit<'_>) -> Result<Response, Failure> {
    let call = open_legacy(visit).await?;
    let Some(session) = &call.caller.session else {
        return Err(Failure::InvalidRequest("Name the session to end in `Mcp-Session-Id`.".into()));
    };
    session.end(&call.gateway.store).await?;
    stream::close(&call.gateway.store, session).await;
    Ok(reply::empty(StatusCode::OK))
}

async fn open_legacy(visit: Visit<'_>) -> Result<std::sync::Arc<Call>, Failure> {
    let call = Call::open(visit, Era::Legacy, true, &visit.gateway.telemetry.trace(None), Instant::now()).await?;
    headers::legacy_version(visit.headers)?;
    Ok(call)
}

#[derive(Clone, Copy)]
enum Delivery<'a> {
    Alone(&'a Limits),
    InBatch,
}

async fn answer(visit: Visit<'_>, message: Json<'_>, delivery: Delivery<'_>, started: Instant) -> Reply {
    match message::read(message) {
        Ok(Message::Request(request)) => answer_request(visit, &request, delivery, started).await,
        Ok(Message::NeedsNoAnswer) => Box::pin(acknowledge(visit, started)).await,
        Err((id, failure)) => reply::refused(visit.gateway, Some(visit.endpoint), id, *failure),
    }
}

async fn answer_request(visit: Visit<'_>, request: &Request<'_>, delivery: Delivery<'_>, started: Instant) -> Reply {
    let mut exchange = Exchange::new(visit, request, started);
    let outcome = methods::dispatch(&mut exchange, delivery).await;
    let (mut reply, label, status) = reply::to(&exchange, outcome);
    if let Some(call) = &exchange.call {
        let notices = call.take_notices();
        reply.headers.extend(notices.context_token);
        if notices.tools_changed {
            let mut accept = visit.headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok());
            let can_stream =
                matches!(delivery, Delivery::Alone(_)) && accept.any(|it| it.contains("text/event-stream"));
            Box::pin(stream::announce_new_tools(call, &mut reply, can_stream)).await;
        }
    }
    exchange.finish(&mut reply, label, status);
    reply
}

/// Notifications and responses ask for nothing, but their sender must still be someone who may call.
async fn acknowledge(visit: Visit<'_>, started: Instant) -> Reply {
    let is_modern = visit.headers.get(&headers::PROTOCOL_VERSION).is_some_and(|version| version == VERSIONS[0]);
    let era = if is_modern { Era::Modern } else { Era::Legacy };
    match Call::open(visit, era, true, &visit.gateway.telemetry.trace(None), started).await {
        Ok(_) => Reply::accepted(),
        Err(failure) => reply::refused(visit.gateway, Some(visit.endpoint), None, failure),
    }
}

/// In a task of its own, since hanging up cancels nothing in the revision that has batches.
async fn answer_batch(visit: Visit<'_>, batch: Json<'_>, limits: &Limits) -> Result<Reply, Failure> {
    if headers::legacy_version(visit.headers).ok() != Some(message::BATCH_VERSION) {
        return Err(Failure::InvalidRequest(format!("Only protocol version {} has batches.", message::BATCH_VERSION)));
    }
    let limit = limits.batch_entries.get();
    let messages: Vec<_> = batch.items().take(limit + 1).map(|message| message.text().to_owned()).collect();
    if !(1..=limit).contains(&messages.len()) {
        return Err(Failure::InvalidRequest(format!("A batch holds from 1 to {limit} messages.")));
    }
    let (gateway, endpoint, address) = (visit.gateway.clone(), visit.endpoint.clone(), visit.address);
    let (mut headers, query) = (visit.headers.clone(), visit.query.map(str::to_owned));
    let in_order = async move {
        let mut replies = Vec::new();
        for message in &messages {
            let visit =
                Visit { gateway: &gateway, endpoint: &endpoint, headers: &headers, query: query.as_deref(), address };
            let reply = answer(visit, Json::trusted(message), Delivery::InBatch, Instant::now()).await;
            // The caller cannot follow a rotation of its token between two entries, so that is done for it.
            if let Some(name) = endpoint.upstream.platform.contexts().map(|contexts| contexts.token_header())
                && let Some((sent, rotated)) =
                    headers.get_mut(name).filter(|it| !it.is_empty()).zip(reply.headers.get(name))
            {
                sent.clone_from(rotated);
            }
            replies.push(reply);
        }
        Reply::join(replies)
    };
    visit.gateway.tasks.spawn(in_order).await.map_err(|_| Failure::Stopping)
}

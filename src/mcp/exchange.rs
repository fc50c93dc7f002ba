//! One request on its way to its answer. It is recorded however it ends, also when the client hangs up first.

use std::sync::Arc;

use http::{HeaderName, HeaderValue};
use tokio::time::Instant;

use super::message::Request;
use super::reply::Reply;
use crate::call::{Call, REQUEST_ID, TRACEPARENT, Visit};
use crate::catalog::Tool;
use crate::json::Json;
use crate::telemetry::outcome::{SHOP_BLOCKED, WRONG_KEY};
use crate::telemetry::{Event, Trace};

pub static SERVER_TIMING: HeaderName = HeaderName::from_static("server-timing");
/// nginx's status for a client that has closed its request.
const HUNG_UP: u16 = 499;

pub struct Exchange<'a> {
    pub visit: Visit<'a>,
    pub request: &'a Request<'a>,
    pub trace: Trace,
    pub started: Instant,
    // These are filled in as far as the request gets.
    pub is_modern: bool,
    pub version: &'static str,
    pub call: Option<Arc<Call>>,
    pub tool: Option<&'a Tool>,
    is_recorded: bool,
}

impl<'a> Exchange<'a> {
    pub fn new(visit: Visit<'a>, request: &'a Request<'a>, started: Instant) -> Self {
        let in_meta = request.meta.traceparent.and_then(Json::as_str);
        let in_header = || visit.headers.get(&TRACEPARENT).map(HeaderValue::as_bytes);
        let trace = visit.gateway.telemetry.trace(in_meta.as_deref().map(str::as_bytes).or_else(in_header));
        Self {
            visit,
            request,
            trace,
            started,
            is_modern: false,
            version: "",
            call: None,
            tool: None,
            is_recorded: false,
        }
    }

    pub fn finish(mut self, reply: &mut Reply, outcome: &'static str, status: u16) {
        self.is_recorded = true;
        let timing = self.record(outcome, status, reply.size()).server_timing();
        reply.headers.extend(timing.map(|timing| (SERVER_TIMING.clone(), timing)));
        reply.headers.insert(&REQUEST_ID, self.trace.request_id.clone());
    }

    fn record(&self, outcome: &'static str, status: u16, response_bytes: usize) -> Event<'_> {
        // A caller who brought no key cannot help it if the shop has forgotten the configured one.
        let is_stale_key = outcome == WRONG_KEY && self.call.as_ref().is_some_and(|call| !call.has_own_access_key());
        let outcome = if is_stale_key { SHOP_BLOCKED } else { outcome };
        let event = Event {
            endpoint: &self.visit.endpoint.path,
            upstream: &self.visit.endpoint.upstream.name,
            method: self.request.method.name(),
            protocol_version: self.version,
            tool: self.tool.map(|tool| (tool.name.as_str(), &tool.meters)),
            outcome,
            status,
            elapsed: self.started.elapsed(),
            shop: self.call.as_ref().map(|call| call.tally.totals()).unwrap_or_default(),
            request_bytes: self.request.size,
            response_bytes,
            trace: &self.trace,
        };
        self.visit.gateway.telemetry.record(&event);
        event
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        if !self.is_recorded {
            self.record("hung_up", HUNG_UP, 0);
        }
    }
}

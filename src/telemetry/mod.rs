//! What operators see of each request.

pub mod logs;
mod trace;

use std::time::Duration;

use http::HeaderValue;

use crate::config::Config;
use crate::upstream::Totals;
pub use trace::Trace;

pub struct Telemetry;

/// A tool's own series, kept with the tool so that a call looks nothing up.
#[derive(Default)]
pub struct ToolMeters {}

/// One JSON-RPC request, once its answer is written out. No field holds a caller's text.
pub struct Event<'a> {
    pub endpoint: &'a str,
    pub upstream: &'a str,
    /// The MCP method, or `other`.
    pub method: &'static str,
    pub protocol_version: &'static str,
    pub tool: Option<(&'a str, &'a ToolMeters)>,
    /// `ok`, or the kind of failure.
    pub outcome: &'static str,
    /// The `statusCode` of a failed result, or else the HTTP status.
    pub status: u16,
    pub elapsed: Duration,
    pub shop: Totals,
    pub request_bytes: usize,
    pub response_bytes: usize,
    pub trace: &'a Trace,
}

impl Event<'_> {
    /// The time that was spent neither on the shop nor in line for it.
    pub fn gateway_time(&self) -> Duration {
        self.elapsed.saturating_sub(self.shop.upstream + self.shop.queue)
    }

    pub fn server_timing(&self) -> Option<HeaderValue> {
        let mut header = String::with_capacity(72);
        let queue = Some(("queue", self.shop.queue)).filter(|(_, time)| !time.is_zero());
        for (name, time) in
            [("gateway", self.gateway_time()), ("upstream", self.shop.upstream)].into_iter().chain(queue)
        {
            let (separator, micros) = (if header.is_empty() { "" } else { ", " }, time.as_micros() as u64);
            header.extend([separator, name, ";dur=", itoa::Buffer::new().format(micros / 1000), "."]);
            header.push_str(&itoa::Buffer::new().format(1000 + micros % 1000)[1..]);
        }
        header.try_into().ok()
    }
}

impl Telemetry {
    pub fn new(_: &Config) -> Self {
        Self
    }

    pub fn record(&self, event: &Event<'_>) {
        tracing::info!(
            endpoint = event.endpoint,
            method = event.method,
            tool = event.tool.map(|(name, _)| name),
            outcome = event.outcome,
            status = event.status,
            gateway_us = event.gateway_time().as_micros() as u64,
            upstream_us = event.shop.upstream.as_micros() as u64,
            request_id = event.trace.request_id.to_str().ok(),
            "call"
        );
    }

    /// A request that was turned away before it could be read as JSON-RPC.
    pub fn record_refusal(&self, outcome: &'static str) {
        tracing::debug!(outcome, "refused");
    }

    /// Sends what is still waiting to be exported.
    pub async fn flush(&self) {}
}

//! A request as a server span by MCP's semantic conventions, in the messages of `opentelemetry.proto.trace.v1`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use prost::Message;

use crate::telemetry::outcome::Fault;
use crate::telemetry::trace::SpanIds;
use crate::telemetry::{Event, milliseconds};

const KIND_SERVER: i32 = 2;
const STATUS_ERROR: i32 = 2;

#[derive(Message)]
struct ExportRequest {
    #[prost(message, required, tag = "1")]
    resource_spans: ResourceSpans,
}

#[derive(Message)]
struct ResourceSpans {
    #[prost(message, required, tag = "1")]
    resource: Resource,
    #[prost(message, required, tag = "2")]
    scope_spans: ScopeSpans,
}

#[derive(Message)]
struct Resource {
    #[prost(message, repeated, tag = "1")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
struct ScopeSpans {
    #[prost(message, required, tag = "1")]
    scope: Scope,
    #[prost(message, repeated, tag = "2")]
    spans: Vec<Span>,
}

#[derive(Message)]
struct Scope {
    #[prost(string, tag = "1")]
    name: String,
}

#[derive(Message)]
pub struct Span {
    #[prost(bytes, tag = "1")]
    trace_id: Vec<u8>,
    #[prost(bytes, tag = "2")]
    span_id: Vec<u8>,
    #[prost(bytes, tag = "4")]
    parent_span_id: Vec<u8>,
    #[prost(string, tag = "5")]
    name: String,
    #[prost(int32, tag = "6")]
    kind: i32,
    #[prost(fixed64, tag = "7")]
    start_time_unix_nano: u64,
    #[prost(fixed64, tag = "8")]
    end_time_unix_nano: u64,
    #[prost(message, repeated, tag = "9")]
    attributes: Vec<Attribute>,
    #[prost(message, optional, tag = "15")]
    status: Option<Status>,
}

#[derive(Message)]
struct Status {
    #[prost(string, tag = "2")]
    message: String,
    #[prost(int32, tag = "3")]
    code: i32,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(message, required, tag = "2")]
    value: Value,
}

/// One of the three is set.
#[derive(Message)]
struct Value {
    #[prost(string, optional, tag = "1")]
    text: Option<String>,
    #[prost(int64, optional, tag = "3")]
    integer: Option<i64>,
    #[prost(double, optional, tag = "4")]
    number: Option<f64>,
}

impl Span {
    pub fn of(event: &Event<'_>, ids: SpanIds) -> Self {
        let end = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let error_type = error_type(event);
        Self {
            trace_id: ids.trace.to_be_bytes().into(),
            span_id: ids.own.get().to_be_bytes().into(),
            parent_span_id: ids.parent.map(|id| id.get().to_be_bytes().into()).unwrap_or_default(),
            name: event.tool_name().map_or(event.method.into(), |tool| format!("{} {tool}", event.method)),
            kind: KIND_SERVER,
            start_time_unix_nano: end.saturating_sub(event.elapsed).as_nanos() as u64,
            end_time_unix_nano: end.as_nanos() as u64,
            attributes: attributes(event, error_type),
            status: error_type.map(|_| Status { message: event.outcome.name().into(), code: STATUS_ERROR }),
        }
    }
}

/// A server's span does not fail because a caller was refused.
fn error_type(event: &Event<'_>) -> Option<&'static str> {
    match event.outcome.fault() {
        _ if event.tool.is_some() && event.outcome.is_tool_error() => Some("tool_error"),
        Fault::Gateway | Fault::Shop => Some(event.outcome.name()),
        Fault::None | Fault::Caller => None,
    }
}

fn attributes(event: &Event<'_>, error_type: Option<&str>) -> Vec<Attribute> {
    let texts = [
        ("mcp.method.name", Some(event.method)),
        ("mcp.protocol.version", Some(event.protocol_version).filter(|version| !version.is_empty())),
        ("gen_ai.operation.name", event.tool.map(|_| "execute_tool")),
        ("gen_ai.tool.name", event.tool_name()),
        ("error.type", error_type),
        ("network.transport", Some("tcp")),
        ("network.protocol.name", Some("http")),
        ("shopmcp.endpoint", Some(event.endpoint)),
        ("shopmcp.upstream", Some(event.upstream)),
        ("shopmcp.outcome", Some(event.outcome.name())),
        ("shopmcp.request_id", event.trace.request_id.to_str().ok()),
    ];
    let times = [
        ("shopmcp.gateway_ms", event.gateway_time()),
        ("shopmcp.upstream_ms", event.shop.upstream),
        ("shopmcp.queue_ms", event.shop.queue),
    ];
    let texts = texts.into_iter().filter_map(|(key, value)| Some(text(key, value?)));
    let times = times.map(|(key, time)| attribute(key, Value { number: Some(milliseconds(time)), ..Value::default() }));
    let status = event.shop.status.map(|status| Value { integer: Some(status.as_u16().into()), ..Value::default() });
    texts.chain(times).chain(status.map(|value| attribute("shopmcp.upstream_status", value))).collect()
}

fn attribute(key: &str, value: Value) -> Attribute {
    Attribute { key: key.into(), value }
}

fn text(key: &str, value: &str) -> Attribute {
    attribute(key, Value { text: Some(value.into()), ..Value::default() })
}

pub fn encode(resource: &BTreeMap<String, String>, spans: Vec<Span>) -> Vec<u8> {
    let resource = Resource { attributes: resource.iter().map(|(key, value)| text(key, value)).collect() };
    let scope_spans = ScopeSpans { scope: Scope { name: "shopmcp".into() }, spans };
    ExportRequest { resource_spans: ResourceSpans { resource, scope_spans } }.encode_to_vec()
}

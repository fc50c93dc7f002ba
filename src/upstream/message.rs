//! What goes to a shop, what comes back, and why nothing may come back.

use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};

use crate::json::Json;
use crate::platform::{Meaning, Platform};

/// Everything that the shop's answer may depend on, besides the upstream's own headers.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    /// Path and query below the base URL, already encoded.
    pub target: String,
    /// Of two with the same name, the later one counts.
    pub headers: Vec<(HeaderName, HeaderValue)>,
    pub body: Option<Bytes>,
}

impl Request {
    pub fn new(method: Method, target: impl Into<String>) -> Self {
        Self { method, target: target.into(), headers: Vec::new(), body: None }
    }

    pub fn set_json(&mut self, media_type: &'static str, body: &serde_json::Value) {
        self.headers.push((CONTENT_TYPE, HeaderValue::from_static(media_type)));
        self.body = Some(body.to_string().into());
    }

    pub fn header(&self, name: &HeaderName) -> Option<&HeaderValue> {
        self.headers.iter().rfind(|(known, _)| known == name).map(|(_, value)| value)
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// The status may have arrived although the body did not; a write has then still happened.
    pub body: Result<Bytes, SendError>,
}

impl Answer {
    pub fn content_type(&self) -> &str {
        self.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// The body, if it is JSON in UTF-8.
    pub fn json(&self) -> Option<Json<'_>> {
        let text = simdutf8::basic::from_utf8(self.body.as_ref().ok()?).ok()?;
        Json::parse(text.trim_start_matches('\u{feff}')).ok()
    }

    /// What the platform makes of the first error's code.
    pub fn meaning(&self, platform: &dyn Platform) -> Option<Meaning> {
        let code = self.json()?.get("errors")?.items().next()?.get("code")?;
        platform.meaning(self.status, &code.to_plain())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendError {
    /// The queue is full. Never sent.
    Overloaded,
    /// Time ran out while it waited for its turn. Never sent.
    NoTurn,
    /// The breaker is open for this much longer. Never sent.
    Down(Duration),
    /// No connection could be made. Never sent.
    Unreachable(Obstacle),
    /// The connection ended early, or what came back was not HTTP.
    Broken,
    TimedOut,
    /// The answer has more than this many bytes.
    TooLarge(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Connection,
    Name,
    Certificate,
    Handshake,
}

impl SendError {
    pub fn may_have_arrived(self) -> bool {
        matches!(self, Self::Broken | Self::TimedOut | Self::TooLarge(_))
    }
}

//! Requests and responses as plain values, read the way PHP reads them.

use std::time::Instant;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode, header::CONTENT_TYPE};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

pub type Response = http::Response<Bytes>;

/// A request as the shop received it.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    /// Still percent-encoded.
    pub path: String,
    /// Still percent-encoded, without the `?`.
    pub query: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub arrived: Instant,
    /// When the web server answered or hung up. After [`Failure::Late`](super::Failure::Late), PHP works on.
    pub answered: Option<Instant>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The body, or null if it is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The query as PHP's `$_GET` would hold it.
    pub fn parameters(&self) -> Value {
        php_form(self.query.as_bytes())
    }

    /// Symfony decodes the path before it routes, so `%2F` separates segments too.
    pub(super) fn decoded_path(&self) -> String {
        percent_decode_str(&self.path).decode_utf8_lossy().into_owned()
    }
}

/// Brackets nest, `[]` appends, and of repeated plain keys only the last is kept.
pub fn php_form(encoded: &[u8]) -> Value {
    const MAX_NESTING: usize = 64;
    let mut form = Value::Object(Map::new());
    for (name, value) in form_urlencoded::parse(encoded) {
        let mut slot = &mut form;
        for key in name.split('[').take(MAX_NESTING).map(|key| key.trim_end_matches(']')) {
            let next_index = slot.as_object().map(Map::len).unwrap_or_else(|| {
                *slot = Value::Object(Map::new());
                0
            });
            slot = &mut slot[if key.is_empty() { next_index.to_string() } else { key.to_owned() }];
        }
        *slot = value.into();
    }
    restore_lists(form)
}

fn restore_lists(value: Value) -> Value {
    let Value::Object(map) = value else { return value };
    if !map.is_empty() && map.keys().enumerate().all(|(index, key)| *key == index.to_string()) {
        map.into_iter().map(|(_, value)| restore_lists(value)).collect()
    } else {
        map.into_iter().map(|(key, value)| (key, restore_lists(value))).collect()
    }
}

/// PHP writes an empty map as `[]`.
pub fn php_map(map: Map<String, Value>) -> Value {
    if map.is_empty() { Value::Array(Vec::new()) } else { Value::Object(map) }
}

/// A list's entries; any other value counts as a list of one, and null as none.
pub fn entries(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(entries) => entries,
        single => std::slice::from_ref(single),
    }
}

/// A number, also when it is written as a string.
pub fn numeric(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok().filter(|number: &f64| number.is_finite()))
}

/// A whole number that is not negative, also when it is written as a string.
pub fn natural(value: &Value) -> Option<u32> {
    value.as_str().map_or_else(|| value.as_u64()?.try_into().ok(), |text| text.parse().ok())
}

/// PHP's idea of a switched-on flag.
pub fn truthy(value: &Value) -> bool {
    *value == true || *value == 1 || *value == "1" || *value == "true"
}

/// A string that is not blank.
pub fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

pub fn is_email(text: &str) -> bool {
    text.split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains('.') && !text.contains(' '))
}

/// One object with the members of both.
pub fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(members), Value::Object(more)) = (object.as_object_mut(), more) {
        members.extend(more);
    }
    object
}

/// An object whose members, named in a space-separated list, are all null.
pub fn nulls(names: &str) -> Value {
    names.split_whitespace().map(|name| (name, Value::Null)).collect()
}

pub fn respond(status: u16, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub fn no_content() -> Response {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::NO_CONTENT;
    response
}

pub fn redirect(url: &str) -> Response {
    with_header(respond(302, "text/html; charset=UTF-8", ""), "location", url)
}

pub fn with_header(mut response: Response, name: &'static str, value: &str) -> Response {
    if let Ok(value) = HeaderValue::from_str(value) {
        response.headers_mut().append(name, value);
    }
    response
}

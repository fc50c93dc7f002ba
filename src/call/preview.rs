//! The request that a call would make, as text and with its secrets masked.

use std::fmt::Write;

use serde_json::Value;

use super::{Call, Failure, arguments};
use crate::catalog::Tool;
use crate::json::Json;

const MASK: &str = "****";

/// Any header that is not known to be harmless may be a credential.
const HARMLESS_HEADERS: [&str; 11] = [
    "accept",
    "accept-language",
    "content-length",
    "content-type",
    "store",
    "sw-currency-id",
    "sw-language-id",
    "traceparent",
    "user-agent",
    "x-forwarded-for",
    "x-request-id",
];

impl Call {
    /// Goes as far as planning. `None` for a tool that is not one request to the shop.
    pub fn preview(&self, tool: &Tool, arguments: Json<'_>) -> Result<Option<String>, Failure> {
        self.authorise(tool)?;
        let arguments = arguments::validate(&tool.inputs, arguments)?;
        let (Some(route), upstream) = (tool.route(), &self.endpoint.upstream) else { return Ok(None) };
        let request = self.prepare(tool, route, &arguments)?;

        let (path, query) = request.target.split_at(request.target.find('?').map_or(request.target.len(), |at| at + 1));
        let mut text = format!("{} {}{path}{}\n", request.method, upstream.base_url, mask_pairs(query));
        for (name, value) in &upstream.headers_for(&request, &self.provenance) {
            let is_argument = !upstream.sets_header(name) && !is_secret(name.as_str());
            let is_shown = is_argument || HARMLESS_HEADERS.contains(&name.as_str());
            let _ = writeln!(
                text,
                "{name}: {}",
                if is_shown { String::from_utf8_lossy(value.as_bytes()) } else { MASK.into() }
            );
        }
        if let Some(body) = request.body.as_deref().map(String::from_utf8_lossy) {
            let masked = Json::parse(&body).map_or_else(|_| mask_pairs(&body), mask_json);
            let _ = writeln!(text, "\n{masked}");
        }
        Ok(Some(text))
    }
}

fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['-', '_'], "");
    name == "key"
        || ["password", "secret", "token", "apikey", "accesskey", "signature"].iter().any(|word| name.contains(word))
}

fn mask_pairs(pairs: &str) -> String {
    let masked = pairs.split('&').map(|pair| match pair.split_once('=') {
        Some((name, _)) if is_secret(name) => format!("{name}={MASK}"),
        _ => pair.to_owned(),
    });
    masked.collect::<Vec<_>>().join("&")
}

fn mask_json(value: Json<'_>) -> String {
    let member = |key: &str, value| if is_secret(key) { Value::from(MASK).to_string() } else { mask_json(value) };
    match value {
        _ if value.is_object() => {
            crate::json::object(value.members().map(|(key, value)| (key.clone(), member(&key, value))))
        }
        _ if value.is_list() => crate::json::list(value.items().map(mask_json)),
        _ => value.text().to_owned(),
    }
}

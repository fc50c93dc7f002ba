//! Which revision a request speaks, and the modern rule that headers repeat what the body says.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderMap, HeaderName};

use super::message::{BATCH_VERSION, Method, Request, VERSIONS};
use crate::call::{Era, Failure};
use crate::catalog::Tool;
use crate::support::json::Json;

pub static PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
static METHOD: HeaderName = HeaderName::from_static("mcp-method");
static NAME: HeaderName = HeaderName::from_static("mcp-name");

const MODERN: &str = VERSIONS[0];

pub fn negotiate(headers: &HeaderMap, request: &Request<'_>) -> Result<(Era, &'static str), Failure> {
    if request.meta.version.is_none() {
        if request.method == Method::Initialize {
            let asked = request.params.get("protocolVersion").and_then(Json::as_str);
            let offered = VERSIONS[1..].iter().find(|version| asked.as_deref() == Some(version));
            return Ok((Era::Legacy, offered.unwrap_or(&VERSIONS[1])));
        }
        if headers.get(&PROTOCOL_VERSION).is_none_or(|version| version != MODERN) {
            return Ok((Era::Legacy, legacy_version(headers)?));
        }
    }
    let version = request.meta.version.and_then(Json::as_str);
    let version =
        version.ok_or(Failure::InvalidMeta("`params._meta` needs `io.modelcontextprotocol/protocolVersion`."))?;
    if !request.meta.capabilities.is_some_and(Json::is_object) {
        return Err(Failure::InvalidMeta(
            "`params._meta` needs the object `io.modelcontextprotocol/clientCapabilities`.",
        ));
    }
    expect(&PROTOCOL_VERSION, only(headers, &PROTOCOL_VERSION)?.as_deref(), Some(&version))?;
    if version != MODERN {
        return Ok((Era::Legacy, legacy_version(headers)?));
    }
    expect(&METHOD, only(headers, &METHOD)?.as_deref(), Some(&request.method_name))?;
    let subject = match request.method {
        Method::CallTool | Method::GetPrompt => request.name,
        Method::ReadResource => request.uri,
        _ => None,
    };
    if let Some(subject) = subject.and_then(Json::as_str) {
        expect(&NAME, decoded(headers, &NAME)?.as_deref(), Some(&subject))?;
    }
    Ok((Era::Modern, MODERN))
}

pub fn legacy_version(headers: &HeaderMap) -> Result<&'static str, Failure> {
    let Some(given) = headers.get(&PROTOCOL_VERSION) else { return Ok(BATCH_VERSION) };
    VERSIONS[1..].iter().copied().find(|version| given == version).ok_or_else(|| Failure::UnsupportedVersion {
        requested: String::from_utf8_lossy(given.as_bytes()).into_owned(),
        supported: &VERSIONS,
    })
}

/// Checks the `Mcp-Param-…` headers of arguments that are marked `x-mcp-header`.
pub fn check_mirrors(headers: &HeaderMap, tool: &Tool, arguments: Json<'_>) -> Result<(), Failure> {
    for (input, header) in tool.inputs.offered().filter_map(|input| Some((input, input.mirror.as_ref()?))) {
        let (sent, value) = (decoded(headers, header)?, arguments.get(&input.argument));
        let number = |text: &str| text.parse::<f64>().ok();
        let in_body = value.and_then(|value| number(value.text()));
        if in_body.is_none() || in_body != sent.as_deref().and_then(number) {
            expect(header, sent.as_deref(), value.map(Json::to_plain).as_deref())?;
        }
    }
    Ok(())
}

fn expect(header: &HeaderName, sent: Option<&str>, in_body: Option<&str>) -> Result<(), Failure> {
    match sent {
        _ if sent == in_body => Ok(()),
        Some(_) => Err(Failure::HeaderMismatch(format!("The header `{header}` differs from the body."))),
        None => Err(Failure::HeaderMismatch(format!("The header `{header}` is missing."))),
    }
}

fn only<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Result<Option<Cow<'a, str>>, Failure> {
    let mut values = headers.get_all(name).iter();
    match (values.next().map(|value| value.to_str()), values.next()) {
        (None, _) => Ok(None),
        (Some(Ok(value)), None) => Ok(Some(value.into())),
        _ => Err(Failure::HeaderMismatch(format!("The header `{name}` must occur once, in visible ASCII."))),
    }
}

fn decoded<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Result<Option<Cow<'a, str>>, Failure> {
    let value = only(headers, name)?;
    let Some(encoded) = value.as_deref().and_then(|value| value.strip_prefix("=?base64?")?.strip_suffix("?=")) else {
        return Ok(value);
    };
    let text = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.map(|text| Some(text.into()))
        .ok_or_else(|| Failure::HeaderMismatch(format!("The header `{name}` is not valid base64.")))
}

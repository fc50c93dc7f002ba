//! From the shop's answer to a result. JSON that is passed on or only unwrapped is checked, never parsed into a tree.

use std::borrow::Cow;

use bytes::Bytes;
use http::StatusCode;
use serde_json::value::RawValue;

use super::failure::GARBLED;
use super::result::{Content, ToolError, ToolResult};
use super::{Failure, error_body, headers};
use crate::catalog::Endpoint;
use crate::catalog::route::Shape;
use crate::client::ShopError;
use crate::platform::{NotJsonApi, flatten_resource};
use crate::support::json::path::{self, JsonPath};
use crate::support::json::truncate::truncate;
use crate::support::json::{self, Json};
use crate::upstream::media_type::{Garbled, MediaType};
use crate::upstream::reported::{self, Reported};
use crate::upstream::{Answer, php};

const ACCEPTED_UNREAD: &str = "The shop accepted the request, but its answer could not be read. Do not repeat it.";
const PARTLY_DONE: &str = "The shop may have carried out a part of the request, so check before you repeat it.";
/// Shaping ends before its thread does anything else, so the little that such an answer needs is not booked.
const SMALL_ANSWER_BYTES: usize = 64 << 10;

pub fn check_status(answer: &Answer, endpoint: &Endpoint) -> Result<(), Failure> {
    if answer.status.is_success() { Ok(()) } else { Err(error_body::failure(answer.status, answer, endpoint)) }
}

/// What shaping `answer` takes beyond the copies that every answer is booked for.
pub fn extra_bytes(answer: &Answer, shape: &Shape) -> usize {
    let body = answer.body.as_deref().unwrap_or_default();
    let paths = shape.select.iter().map(|(_, path)| path).chain(&shape.status_from);
    match body.len() {
        ..SMALL_ANSWER_BYTES => 0,
        _ if paths.into_iter().any(JsonPath::builds_tree) => json::tree_bytes(body),
        // Flattening indexes the resources and their relationships, and leaves attributes as text.
        length if shape.resource.is_some() => 2 * length,
        _ => 0,
    }
}

/// The answer to a write is the application's own: the guard has ruled out a web page or a crash.
pub fn shape(answer: &Answer, shape: &Shape, endpoint: &Endpoint, is_write: bool) -> Result<ToolResult, Failure> {
    check_status(answer, endpoint)?;
    let fail = |error| Err(Failure::of_shop(error, endpoint, None));
    let shaper =
        Shaper { answer, shape, endpoint, is_write, headers: headers::shown(answer, shape, &endpoint.upstream) };
    let body = match &answer.body {
        Ok(body) => body,
        Err(_) if is_write => return Ok(shaper.text(ACCEPTED_UNREAD.into(), "")),
        Err(error) => return fail((*error).into()),
    };
    let media_type = answer.media_type();
    if media_type.is_binary() && !body.is_empty() {
        return Ok(binary(body, &media_type, shape).into());
    }
    let text = match answer.text() {
        Ok(text) => text,
        Err(garbled) => return shaper.garbled(&garbled),
    };
    // PHP sends the byte order mark of each file that it includes.
    let trimmed = text.trim_start_matches('\u{feff}').trim_ascii();
    if trimmed.is_empty() {
        return shaper.empty();
    }
    // PHP labels everything text/html unless told otherwise, so the body has a say too.
    if (media_type.is_json() || trimmed.starts_with(['{', '[']))
        && let Some(object) = shaper.object(trimmed)?
    {
        let zero_copy = matches!((&text, &object), (Cow::Borrowed(_), Cow::Borrowed(_)));
        let bytes = if zero_copy { body.slice_ref(object.as_bytes()) } else { object.into_owned().into() };
        return Ok(Content::Json(bytes).into());
    }
    if let Some(object) = php::json_among_notices(trimmed).map(|json| shaper.object(json.text())).transpose()?.flatten()
    {
        return Ok(Content::Json(object.into_owned().into()).into());
    }
    if php::has_fatal_error(trimmed) {
        return fail(ShopError::Crashed);
    }
    if shape.expects_json && media_type.is_web_page(trimmed) {
        return fail(ShopError::WebPage);
    }
    // What was not selected is not meant to be seen, and a broken document is no item.
    let needs_json = !shape.select.is_empty() || (shape.resource.is_some() && media_type.is_json() && !is_write);
    if needs_json || json::is_cut_off(trimmed) {
        let invalid = Failure::Shop(ToolError::new(502, "The shop's answer is not valid JSON."));
        return if is_write { Ok(shaper.text(ACCEPTED_UNREAD.into(), "")) } else { Err(invalid) };
    }
    Ok(shaper.text(cut_text(text.into_owned(), shape), &media_type.essence.to_ascii_lowercase()))
}

struct Shaper<'a> {
    answer: &'a Answer,
    shape: &'a Shape,
    endpoint: &'a Endpoint,
    is_write: bool,
    /// As a JSON object.
    headers: Option<String>,
}

impl Shaper<'_> {
    /// The result's JSON object, or `None` if `text` is not JSON.
    fn object<'t>(&self, text: &'t str) -> Result<Option<Cow<'t, str>>, Failure> {
        if let Some(selected) = self.select_at_once(text) {
            return Ok(Some(self.cut(selected.into(), &self.shape.advice)));
        }
        // Flattening checks the JSON as it goes, which saves a pass.
        let flattened = self.shape.resource.as_ref().map(|resource| flatten_resource(text, resource));
        // Nearly every answer of JSON:API starts this way, and is spared a second pass.
        let has_data = || text.starts_with(r#"{"data":{"#) || text.starts_with(r#"{"data":["#);
        let parsed = match flattened {
            Some(Err(NotJsonApi::InvalidJson)) => None,
            Some(_) if has_data() => Some((Json::trusted(text), None)),
            _ => reported::parse(text),
        };
        let Some((body, reported)) = parsed else { return Ok(None) };
        if let Some(status) = self.failed_with(body, reported) {
            return Err(self.failure(status, reported.map(|_| body)));
        }
        let object = match flattened {
            Some(Ok(Some(flat))) => flat.into(),
            Some(Ok(None)) if self.is_write => "{}".into(),
            Some(Ok(None)) => return Err(not_found()),
            _ if body.is_object() => body.text().into(),
            _ => json::object([(if body.is_list() { "items" } else { "value" }, body.text())]).into(),
        };
        Ok(Some(self.cut(self.select(self.with_headers(object)), &self.shape.advice)))
    }

    /// The status of the failure that a 2xx reports, by `statusFrom` or by itself.
    fn failed_with(&self, body: Json<'_>, reported: Option<Reported>) -> Option<StatusCode> {
        let found = self.shape.status_from.as_ref().map(|path| path.matches(body));
        let worst =
            found.and_then(|list| Json::trusted(&list).items().filter_map(|it| it.to_plain().parse().ok()).max());
        worst.filter(|status: &StatusCode| status.as_u16() >= 400).or(reported.map(|reported| match reported {
            Reported::Errors(status) => status,
            Reported::NoSuccess => self.answer.status,
        }))
    }

    fn failure(&self, status: StatusCode, body: Option<Json<'_>>) -> Failure {
        // A client answers a challenge to sign in by repeating the call, of which a part may have been carried out.
        let mut failure = if self.is_write {
            Failure::Shop(error_body::read(status, self.answer, &self.endpoint.upstream))
        } else {
            error_body::failure(status, self.answer, self.endpoint)
        };
        if let Failure::Shop(error) = &mut failure {
            let body = body.map(|body| self.cut(self.select(body.text().into()), ""));
            error.body = body.and_then(|body| RawValue::from_string(body.into_owned()).ok());
            if self.is_write {
                error.add(PARTLY_DONE);
            }
        }
        failure
    }

    fn garbled(&self, Garbled(text): &Garbled<'_>) -> Result<ToolResult, Failure> {
        let json = php::json_among_notices(text).and_then(|json| reported::parse(json.text()));
        match json.and_then(|(body, reported)| self.failed_with(body, reported)) {
            Some(status) => Err(self.failure(status, None)),
            None if self.is_write => Ok(self.text(format!("{ACCEPTED_UNREAD} {GARBLED}"), "")),
            None => Err(Failure::of_shop(ShopError::Garbled, self.endpoint, None)),
        }
    }

    fn empty(&self) -> Result<ToolResult, Failure> {
        let object = match self.shape.resource.as_ref().filter(|_| !self.is_write) {
            Some(resource) if resource.collection => r#"{"items":[]}"#,
            Some(_) => return Err(not_found()),
            None => "{}",
        };
        Ok(Content::Json(self.with_headers(object.into()).into_owned().into()).into())
    }

    fn text(&self, mut text: String, media_type: &str) -> ToolResult {
        text.extend(self.headers.iter().map(|headers| format!("\n[Headers: {headers}]")));
        Content::text(text, media_type).into()
    }

    fn with_headers<'t>(&self, object: Cow<'t, str>) -> Cow<'t, str> {
        let Some(headers) = &self.headers else { return object };
        let open = object[..object.len() - 1].trim_ascii_end();
        format!(r#"{open}{}"_headers":{headers}}}"#, if open == "{" { "" } else { "," }).into()
    }

    fn select<'t>(&self, object: Cow<'t, str>) -> Cow<'t, str> {
        if self.shape.select.is_empty() {
            return object;
        }
        let paths = Vec::from_iter(self.shape.select.iter().map(|(_, path)| path));
        self.named(path::select(&paths, Json::trusted(&object)).unwrap_or_default()).into()
    }

    /// Checks and selects in one pass. `None` unless `text` is an object that needs nothing else and shows no failure.
    fn select_at_once(&self, text: &str) -> Option<String> {
        let Shape { select, resource: None, status_from: None, .. } = self.shape else { return None };
        let needs_tree = select.iter().any(|(_, path)| path.builds_tree());
        if select.is_empty() || needs_tree || self.headers.is_some() || !text.starts_with('{') {
            return None;
        }
        let paths = Vec::from_iter(select.iter().map(|(_, path)| path).chain(reported::SIGNS.iter()));
        let values = path::select(&paths, Json::trusted(text))?;
        let is_harmless = |sign: &String| matches!(sign.as_str(), "null" | "true" | "[]");
        values[select.len()..].iter().all(is_harmless).then(|| self.named(values))
    }

    fn named(&self, values: Vec<String>) -> String {
        json::object(self.shape.select.iter().map(|(field, _)| field).zip(values))
    }

    fn cut<'t>(&self, object: Cow<'t, str>, advice: &str) -> Cow<'t, str> {
        match self.shape.max_bytes {
            Some(limit) if object.len() > limit => truncate(Json::trusted(&object), limit, advice).into(),
            _ => object,
        }
    }
}

fn not_found() -> Failure {
    Failure::Shop(ToolError::new(404, "Not Found"))
}

fn binary(body: &Bytes, media_type: &MediaType<'_>, shape: &Shape) -> Content {
    let essence = media_type.essence.to_ascii_lowercase();
    // Clients scale an image down themselves; any other file would fill the model's context.
    if !essence.starts_with("image/") && shape.max_bytes.is_some_and(|limit| body.len() > limit) {
        let note = format!("The shop answered with a file of {} bytes, which is too large to pass on.", body.len());
        return Content::text(note, "text/plain");
    }
    Content::Binary { media_type: essence, bytes: body.clone() }
}

fn cut_text(mut text: String, shape: &Shape) -> String {
    if let Some(limit) = shape.max_bytes.filter(|&limit| text.len() > limit) {
        let note = format!("\n[Cut from {} bytes to fit {limit}. {}]", text.len(), shape.advice);
        text.truncate(text.floor_char_boundary(limit.saturating_sub(note.len())));
        text.push_str(&note);
    }
    text
}

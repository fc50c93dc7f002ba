//! Who asks a shop, and how requests reach it. No token that is sent can come back in an error.

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderName, HeaderValue, Method};
use serde_json::Value;

use super::{Fault, Pending};
use crate::fingerprint::Fingerprint;
use crate::store::{Lock, Store};
use crate::upstream::{Answer, Request, Upstream};

/// For currencies, countries and the like.
const REFERENCE_LIFETIME: Duration = Duration::from_secs(60);
/// Shorter header values are no secrets, and could be part of any text.
const MIN_SECRET_BYTES: usize = 16;
const MAX_REASON_BYTES: usize = 300;

/// The pipeline, as the shopper tools use it.
pub trait Link: Send + Sync {
    fn upstream(&self) -> &Upstream;

    fn store(&self) -> &Store;

    fn send(&self, request: Request, effect: Effect) -> Pending<'_, Answer>;

    /// The lock that raw tools take for a `guest` token or a `customer` id.
    fn lock<'a>(&'a self, kind: &'a str, name: &'a str) -> Pending<'a, Lock>;

    /// Counts the call against a cart or checkout.
    fn limit(&self, shopper: Fingerprint) -> Pending<'_, ()>;

    /// A shop token that only the gateway can compute, under each secret. The current one comes first.
    fn derive_tokens(&self, purpose: &str, input: &[u8]) -> Vec<String>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// A read whose answer every visitor may share for this long.
    Shared(Duration),
    Write,
}

impl Effect {
    pub const REFERENCE: Self = Self::Shared(REFERENCE_LIFETIME);
}

#[derive(Clone)]
pub struct Account {
    pub id: String,
    pub credential: (HeaderName, HeaderValue),
    /// Names the gateway's sign-in that the credential came from, if it did.
    pub sign_in: Option<String>,
}

#[derive(Clone)]
pub struct Visitor {
    pub link: Arc<dyn Link>,
    /// Those that select a sales channel or store. None says who is asking.
    pub headers: Vec<(HeaderName, HeaderValue)>,
    pub customer: Option<Account>,
    pub language: Option<String>,
    pub currency: Option<String>,
    /// Without a trailing slash.
    pub storefront_url: Option<String>,
    pub catalog_cache: Option<Duration>,
}

impl Visitor {
    /// A customer's prices are never shared.
    pub fn catalog_effect(&self) -> Effect {
        self.catalog_cache.filter(|_| self.customer.is_none()).map_or(Effect::Read, Effect::Shared)
    }

    /// `body` is null for none.
    pub async fn send(
        &self,
        (method, target): (Method, &str),
        headers: Vec<(HeaderName, HeaderValue)>,
        body: &Value,
        effect: Effect,
    ) -> Result<Reply, Fault> {
        let platform = self.link.upstream().platform;
        let mut secrets: Vec<_> = headers.iter().filter_map(|(_, it)| it.to_str().ok()).map(str::to_owned).collect();
        secrets.extend(body["token"].filled());
        let mut request = Request::new(method, target);
        request.headers = [self.headers.clone(), headers].concat();
        if !body.is_null() {
            request.set_json(platform.media_type(), body);
        }
        let mut answer = self.link.send(request, effect).await?;
        if let Some(status) = answer.json().and_then(|body| platform.status_in_body(body)) {
            answer.status = status;
        }
        if !answer.status.is_success() {
            let answered = platform.guest_header().and_then(|name| answer.headers.get(name)?.to_str().ok());
            secrets.extend(answered.map(str::to_owned));
            answer.body = answer.body.map(|body| without(&secrets, &body).into());
        }
        let body = answer.json().and_then(|body| serde_json::from_str(body.text()).ok()).unwrap_or_default();
        Ok(Reply { answer, body, is_write: effect == Effect::Write })
    }
}

fn without(secrets: &[String], body: &[u8]) -> String {
    let secrets = secrets.iter().map(|secret| secret.trim_start_matches("Bearer "));
    let secrets = secrets.filter(|secret| secret.len() >= MIN_SECRET_BYTES);
    secrets.fold(String::from_utf8_lossy(body).into_owned(), |text, secret| text.replace(secret, "[hidden]"))
}

pub struct Reply {
    pub answer: Answer,
    /// Null when it is not JSON.
    pub body: Value,
    is_write: bool,
}

impl Reply {
    pub fn status(&self) -> u16 {
        self.answer.status.as_u16()
    }

    /// The body of a success.
    pub fn ok(self) -> Result<Value, Fault> {
        let is_write = self.is_write;
        match &self.answer.body {
            _ if !self.answer.status.is_success() => Err(Fault::Refused { answer: Box::new(self.answer), is_write }),
            Err(error) => Err(Fault::Send { error: *error, is_write }),
            Ok(bytes) if self.body.is_null() && !bytes.is_empty() => Err(Fault::Unreadable),
            Ok(_) => Ok(self.body),
        }
    }

    pub fn errors(&self) -> &[Value] {
        self.body["errors"].list()
    }

    pub fn has_code(&self, code: &str) -> bool {
        self.errors().iter().any(|error| error["code"].text() == code)
    }

    /// Whether the shop itself, and not a server before it, has turned the request down.
    pub fn is_refusal(&self) -> bool {
        self.answer.status.is_client_error() && !self.errors().is_empty()
    }

    pub fn reason(&self) -> String {
        let mut reason = Vec::from_iter(self.errors().iter().map(|error| error["detail"].text())).join(" ");
        reason.truncate(reason.floor_char_boundary(MAX_REASON_BYTES));
        reason
    }

    /// `None` when a write was sent and nobody knows what became of it.
    pub fn if_known(sent: Result<Self, Fault>) -> Result<Option<Self>, Fault> {
        match sent {
            Err(Fault::Send { error, .. }) if error.may_have_arrived() => Ok(None),
            sent => sent.map(Some),
        }
    }
}

/// Reads PHP's JSON, in which numbers may be text and an empty map is a list.
pub trait Loose {
    /// Empty unless it is text or a number.
    fn text(&self) -> String;

    fn filled(&self) -> Option<String> {
        Some(self.text()).filter(|text| !text.trim().is_empty())
    }

    fn number(&self) -> Option<f64>;

    fn whole(&self) -> Option<i64> {
        self.number().map(|number| number.round() as i64)
    }

    /// Below zero counts as zero.
    fn count(&self) -> Option<u32> {
        self.number().map(|number| number as u32)
    }

    fn list(&self) -> &[Value];

    /// The items of a list, or the values of a map.
    fn each(&self) -> impl Iterator<Item = &Value>;
}

impl Loose for Value {
    fn text(&self) -> String {
        match self {
            Self::String(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            _ => String::new(),
        }
    }

    fn number(&self) -> Option<f64> {
        self.as_f64().or_else(|| self.as_str()?.parse().ok())
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn each(&self) -> impl Iterator<Item = &Value> {
        self.list().iter().chain(self.as_object().into_iter().flat_map(|map| map.values()))
    }
}

/// `text` in its encoded form, if a browser may be sent there.
pub fn web_url(text: &str) -> Option<String> {
    url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(String::from)
}

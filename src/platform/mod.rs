//! What is particular to each kind of shop. The rest of the gateway knows a shop only through [`Platform`].

pub mod login;
pub mod shopware;
pub mod spryker;
pub mod storefront;

use http::{HeaderName, StatusCode};
use serde_json::Value;

use crate::config::PlatformName;
use crate::json::Json;
use crate::operation::Operation;
use login::Login;
use storefront::Storefront;

pub fn by_name(name: PlatformName) -> &'static dyn Platform {
    match name {
        PlatformName::Spryker => &spryker::Spryker,
        PlatformName::Shopware => &shopware::Shopware,
        PlatformName::Rest => &Rest,
    }
}

/// The defaults describe a plain HTTP API.
pub trait Platform: Sync {
    /// As written in `gateway.yaml`, and the prefix of the gateway's own tools.
    fn name(&self) -> &'static str;

    /// Whether PHP's rules for queries and paths always apply, and results are cut by default.
    fn is_php_shop(&self) -> bool {
        false
    }

    /// The path of the API, from the one in `url`. Neither ends in a slash.
    fn base_path(&self, configured: &str) -> String {
        configured.to_owned()
    }

    fn media_type(&self) -> &'static str {
        "application/json"
    }

    /// The caller's headers that reach the shop.
    fn forwarded_headers(&self) -> &'static [&'static str] {
        &["accept-language"]
    }

    /// The header that names one guest's cart, besides a bearer token.
    fn guest_header(&self) -> Option<&'static str> {
        None
    }

    /// Where the shop serves its OpenAPI document.
    fn document_path(&self) -> &'static str {
        "/openapi.json"
    }

    /// A cheap read that any such shop answers with JSON.
    fn probe_path(&self) -> Option<&'static str> {
        None
    }

    fn correct_document(&self, _document: &mut Value) {}

    /// Applied to operations from a document and to declared requests.
    fn correct_operation(&self, _operation: &mut Operation) {}

    /// The JSON:API `type` that a declared request to `path` wraps its body in.
    fn resource_type(&self, _path: &str) -> Option<String> {
        None
    }

    /// The error status that a 2xx answer reports in its body.
    fn status_in_body(&self, _body: Json<'_>) -> Option<StatusCode> {
        None
    }

    /// What an error means beyond its status. `code` is the shop's own.
    fn meaning(&self, _status: StatusCode, _code: &str) -> Option<Meaning> {
        None
    }

    fn storefront(&self) -> Option<&'static dyn Storefront> {
        None
    }

    fn login(&self) -> Option<&'static dyn Login> {
        None
    }

    fn contexts(&self) -> Option<&'static dyn Contexts> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The caller has to sign in.
    Unauthenticated,
    /// The caller is signed in and lacks the right.
    Forbidden,
    /// The access key belongs to no sales channel.
    WrongKey,
    /// One sales channel is closed, while the shop itself is up.
    ChannelClosed,
}

/// A shop that admits callers by an access key and keeps each one's state under a token that it may rotate.
pub trait Contexts: Sync {
    fn key_header(&self) -> &'static HeaderName;

    fn token_header(&self) -> &'static HeaderName;

    /// A token that the shop takes as a new anonymous context.
    fn new_token(&self) -> String;

    /// Whether a write to `path` changes only what its token can reach.
    fn is_context_write(&self, path: &str) -> bool;

    /// The built-in tool that reports the context. Its first tag is its toolset.
    fn context_tool(&self) -> Operation;

    /// That tool's data, from the shop's answer.
    fn describe_context(&self, answer: Json<'_>) -> Option<Value>;

    /// What a model should know about contexts.
    fn instructions(&self) -> &'static str;

    /// The error text of that tool when there is no context.
    fn no_context_message(&self) -> &'static str;

    /// The endpoint's entry in the AI catalog.
    fn catalog_entry(&self, host: &str, url: &str) -> Value;
}

struct Rest;

impl Platform for Rest {
    fn name(&self) -> &'static str {
        "rest"
    }
}

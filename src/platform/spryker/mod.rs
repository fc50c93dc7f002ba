//! Spryker.

pub mod corrections;
pub mod flatten;
mod login;
mod storefront;

use http::StatusCode;

use super::login::Login;
use super::storefront::Storefront;
use super::{Meaning, Platform};
use crate::json::Json;
use crate::operation::Operation;

pub const GUEST_HEADER: &str = "x-anonymous-customer-unique-id";

pub struct Spryker;

impl Platform for Spryker {
    fn name(&self) -> &'static str {
        "spryker"
    }

    fn is_php_shop(&self) -> bool {
        true
    }

    fn media_type(&self) -> &'static str {
        "application/vnd.api+json"
    }

    fn forwarded_headers(&self) -> &'static [&'static str] {
        &["authorization", GUEST_HEADER, "store", "accept-language", "x-mfa-code"]
    }

    fn guest_header(&self) -> Option<&'static str> {
        Some(GUEST_HEADER)
    }

    fn document_path(&self) -> &'static str {
        "/docs.jsonopenapi"
    }

    fn probe_path(&self) -> Option<&'static str> {
        Some("/stores")
    }

    fn correct_operation(&self, operation: &mut Operation) {
        corrections::correct_operation(operation);
    }

    fn resource_type(&self, path: &str) -> Option<String> {
        path.rsplit('/').find(|segment| !segment.is_empty() && !segment.contains('{')).map(str::to_owned)
    }

    fn status_in_body(&self, body: Json<'_>) -> Option<StatusCode> {
        // Nearly every answer starts this way, and is spared a second pass.
        if body.text().starts_with(r#"{"data":{"#) || body.text().starts_with(r#"{"data":["#) {
            return None;
        }
        let [data, errors] = body.pick(["data", "errors"]).ok()?;
        let errors = errors.filter(|_| data.is_none_or(Json::is_null))?;
        let statuses = errors.items().filter_map(|error| error.get("status")?.to_plain().parse::<StatusCode>().ok());
        statuses.filter(|status| status.as_u16() >= 400).max()
    }

    fn storefront(&self) -> Option<&'static dyn Storefront> {
        Some(&Spryker)
    }

    fn login(&self) -> Option<&'static dyn Login> {
        Some(&Spryker)
    }

    fn meaning(&self, status: StatusCode, code: &str) -> Option<Meaning> {
        match (status.as_u16(), code) {
            // Glue answers a missing token with 403.
            (401, "001") | (403, "002") => Some(Meaning::Unauthenticated),
            (403, "802") => Some(Meaning::Forbidden),
            _ => None,
        }
    }
}

//! Glue's error documents.

use serde_json::{Value, json};

use super::document::JSON_API;
use crate::demo::shop::wire::{Response, respond};

pub type Result<T = Response> = std::result::Result<T, Error>;

/// Becomes one entry of `errors` per detail.
#[derive(Debug)]
pub struct Error {
    status: u16,
    code: Option<&'static str>,
    details: Vec<String>,
}

impl Error {
    pub fn new(status: u16, code: &'static str, detail: impl Into<String>) -> Self {
        Self { status, code: Some(code), details: vec![detail.into()] }
    }

    pub fn without_code(status: u16, detail: &str) -> Self {
        Self { status, code: None, details: vec![detail.to_owned()] }
    }

    pub fn no_route() -> Self {
        Self::without_code(404, "Not Found")
    }

    /// A 403, although 401 would be usual.
    pub fn missing_token() -> Self {
        Self::new(403, "002", "Missing access token.")
    }

    /// Fails with all of `details`, if there are any.
    pub fn unprocessable(code: &'static str, details: Vec<String>) -> Result<()> {
        if details.is_empty() { Ok(()) } else { Err(Self { status: 422, code: Some(code), details }) }
    }

    pub fn into_response(self) -> Response {
        let entry = |detail| match self.code {
            Some(code) => json!({"code": code, "status": self.status, "detail": detail}),
            None => json!({"status": self.status, "detail": detail}),
        };
        let errors: Value = self.details.iter().map(entry).collect();
        respond(self.status, JSON_API, json!({"errors": errors}).to_string())
    }
}

/// One violation for each of these dotted paths that is missing or blank.
pub fn blank_fields(attributes: &Value, paths: &[&str]) -> Vec<String> {
    let is_blank = |path: &&&str| {
        let value = path.split('.').fold(attributes, |value, key| &value[key]);
        value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
    };
    paths.iter().filter(is_blank).map(|path| format!("{path} => This value should not be blank.")).collect()
}

pub fn require(attributes: &Value, paths: &[&str]) -> Result<()> {
    Error::unprocessable("901", blank_fields(attributes, paths))
}

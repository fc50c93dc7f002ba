//! The Store API's error documents.

use http::StatusCode;
use serde_json::{Value, json};

use super::encode;
use crate::demo::shop::wire::{Response, filled};

pub type Result<T = Response> = std::result::Result<T, Error>;

const NOT_LOGGED_IN: &str = "CHECKOUT__CUSTOMER_NOT_LOGGED_IN";

#[derive(Debug)]
pub struct Error {
    status: u16,
    entries: Vec<Value>,
}

impl Error {
    pub fn new(status: u16, code: &str, detail: impl AsRef<str>) -> Self {
        Self::framework(status, detail.as_ref()).set("code", code.into()).with(json!([]))
    }

    /// Has the code `"0"` and no `meta`.
    pub fn framework(status: u16, detail: &str) -> Self {
        let title = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        Self {
            status,
            entries: vec![json!({"status": status.to_string(), "code": "0", "title": title, "detail": detail})],
        }
    }

    pub fn violation(code: &str, pointer: &str, detail: &str) -> Self {
        Self::new(400, &format!("VIOLATION::{code}"), detail)
            .set("title", "Constraint violation error".into())
            .at(pointer)
    }

    /// A violation that repeats the rejected input.
    pub fn invalid(code: &str, pointer: &str, detail: &str, value: &Value) -> Self {
        Self::violation(code, pointer, detail).with(json!({"{{ value }}": value.to_string()}))
    }

    /// A violation if this field is missing or blank.
    pub fn blank(object: &Value, field: &str) -> Option<Self> {
        let detail = "This value should not be blank.";
        filled(&object[field])
            .is_none()
            .then(|| Self::invalid("IS_BLANK_ERROR", &format!("/{field}"), detail, &object[field]))
    }

    pub fn no_entity(entity: &str, id: &str, pointer: &str) -> Self {
        let detail = format!("The \"{entity}\" entity with id \"{id}\" does not exist.");
        let parameters = json!({
            "{{ primaryProperty }}": "id", "{{ id }}": format!("\"{id}\""),
            "{{ entity }}": format!("\"{entity}\""),
        });
        Self::violation("ENTITY_DOES_NOT_EXISTS", pointer, &detail).with(parameters)
    }

    pub fn missing_parameter(name: &str) -> Self {
        Self::new(400, "FRAMEWORK__MISSING_REQUEST_PARAMETER", format!("Parameter \"{name}\" is missing."))
            .with(json!({"parameterName": name, "path": ""}))
    }

    pub fn not_logged_in() -> Self {
        Self::new(403, NOT_LOGGED_IN, "Customer is not logged in.")
    }

    pub fn is_not_logged_in(&self) -> bool {
        self.entries.iter().any(|entry| entry["code"] == NOT_LOGGED_IN)
    }

    /// Fails with all of `errors` in one answer, if there are any.
    pub fn all(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let joined = errors.into_iter().reduce(|mut all, next| {
            all.entries.extend(next.entries);
            all
        });
        joined.map_or(Ok(()), Err)
    }

    pub fn with(self, parameters: Value) -> Self {
        self.set("meta", json!({"parameters": parameters}))
    }

    pub fn at(self, pointer: &str) -> Self {
        self.set("source", json!({"pointer": pointer}))
    }

    pub fn set(mut self, key: &str, value: Value) -> Self {
        self.entries.iter_mut().for_each(|entry| entry[key] = value.clone());
        self
    }

    pub fn into_response(self) -> Response {
        encode::response(self.status, &json!({"errors": self.entries}))
    }
}

pub fn is_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Ids are 32 hex digits, without dashes.
pub fn valid_id(text: &str) -> Result<&str> {
    let error = || Error::new(400, "FRAMEWORK__INVALID_UUID", format!("Value is not a valid UUID: {text}"));
    if is_id(text) { Ok(text) } else { Err(error().with(json!({"input": text}))) }
}

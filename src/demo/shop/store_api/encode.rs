//! The last step of an answer: trimming by `includes`, and PHP's escapes.

use serde_json::{Map, Value};

use crate::demo::shop::wire::{Response, entries, php_map, respond};

pub fn response(status: u16, body: &Value) -> Response {
    let plain = body.to_string();
    let mut escaped = String::with_capacity(plain.len());
    let mut after_backslash = false;
    for character in plain.chars() {
        match character {
            '"' if after_backslash => escaped.push_str("u0022"),
            '/' => escaped.push_str(r"\/"),
            '<' => escaped.push_str(r"\u003C"),
            '>' => escaped.push_str(r"\u003E"),
            '&' => escaped.push_str(r"\u0026"),
            other => escaped.push(other),
        }
        after_backslash = character == '\\' && !after_backslash;
    }
    respond(status, "application/json", escaped)
}

/// `includes` is keyed by each object's `apiAlias`; any other key trims nothing.
pub fn trim(value: &mut Value, includes: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| trim(item, includes)),
        Value::Object(object) => {
            if let Some(fields) = object.get("apiAlias").and_then(|alias| includes.get(alias.as_str()?)) {
                keep(object, &entries(fields).iter().filter_map(Value::as_str).collect::<Vec<_>>());
            }
            object.values_mut().for_each(|member| trim(member, includes));
        }
        _ => {}
    }
}

/// `translated` keeps the same plain names as its object, so `translated.name` alone leaves it empty.
fn keep(object: &mut Map<String, Value>, fields: &[&str]) {
    object.retain(|key, _| key == "apiAlias" || fields.iter().any(|field| field.split('.').next() == Some(key)));
    if let Some(translated) = object.get_mut("translated")
        && let Value::Object(texts) = translated
    {
        texts.retain(|key, _| fields.contains(&key.as_str()));
        *translated = php_map(std::mem::take(texts));
    }
}

//! The keywords that hold no subschema, merged over all the parts of an `allOf`.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Number, Value, json};

use super::patterns::Patterns;
use super::{annotate, is_quotable, types};
use crate::source::openapi::{is_set, items, text};

/// OpenAPI's own formats, such as `int32`, upset some clients.
const FORMATS: [&str; 10] =
    ["date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];
const COUNTS: [(&str, Side); 6] = [
    ("minLength", Side::Lower),
    ("maxLength", Side::Upper),
    ("minItems", Side::Lower),
    ("maxItems", Side::Upper),
    ("minProperties", Side::Lower),
    ("maxProperties", Side::Upper),
];
const BOUNDS: [(&str, &str, Side); 2] =
    [("minimum", "exclusiveMinimum", Side::Lower), ("maximum", "exclusiveMaximum", Side::Upper)];

#[derive(Clone, Copy)]
enum Side {
    Lower,
    Upper,
}

/// `parts` come most specific first. Keywords with a value of the wrong kind are passed over.
pub(super) fn merge(parts: &[&Value], patterns: &mut Patterns) -> Value {
    let first_text = |keyword: &str| parts.iter().find_map(|part| text(&part[keyword]));
    let mut schema = json!({});
    let mut kinds = types::common(parts);
    let allowed = allowed_values(parts, &kinds);
    if kinds.is_empty() {
        kinds = allowed.iter().map(types::of_value).collect();
    }
    types::set(&mut schema, kinds);
    let sample = parts.iter().find(|part| part.get("example").or(part.get("examples")).is_some());
    let description = first_text("description").or_else(|| first_text("title"));
    annotate(&mut schema, description, sample.copied().unwrap_or(&Value::Null));
    if !allowed.is_empty() {
        schema["enum"] = allowed.into();
    }
    if let Some(format) = first_text("format").filter(|format| FORMATS.contains(format)) {
        schema["format"] = format.into();
    }
    if let Some(pattern) = parts.iter().find_map(|part| patterns.usable(part["pattern"].as_str()?)) {
        schema["pattern"] = pattern.into();
    }
    for part in parts {
        add_limits(&mut schema, part);
    }
    let default = parts.iter().find_map(|part| part.get("default"));
    if let Some(default) = default.filter(|default| is_quotable(default))
        && types::may_be(&schema, types::of_value(default))
    {
        schema["default"] = default.clone();
    }
    schema
}

/// What every `enum` and `const` allows. Empty when nothing sensible is listed.
fn allowed_values(parts: &[&Value], kinds: &types::Kinds) -> Vec<Value> {
    let lists = parts.iter().map(|part| part.get("const").map_or(items(&part["enum"]), std::slice::from_ref));
    let mut lists = lists.filter(|list| !list.is_empty());
    let first = lists.next().unwrap_or_default();
    let mut common: IndexMap<String, &Value> = first.iter().map(|value| (value.to_string(), value)).collect();
    for list in lists {
        let listed: HashSet<String> = list.iter().map(Value::to_string).collect();
        common.retain(|value, _| listed.contains(value));
    }
    let fitting = |value: &Value| match value {
        _ if kinds.is_empty() || types::covers(kinds, types::of_value(value)) => Some(value.clone()),
        // The schema wants a string, but the YAML value lacks its quotes.
        Value::Number(_) | Value::Bool(_) if kinds.contains("string") => Some(value.to_string().into()),
        // The reverse: a number or boolean that was put in quotes.
        Value::String(text) => serde_json::from_str(text).ok().filter(|it| types::covers(kinds, types::of_value(it))),
        _ => None,
    };
    common.into_values().filter_map(fitting).collect()
}

fn add_limits(schema: &mut Value, part: &Value) {
    for (keyword, side) in COUNTS {
        tighten(schema, keyword, number(&part[keyword]).filter(Number::is_u64), side);
    }
    for (inclusive, exclusive, side) in BOUNDS {
        // Before OpenAPI 3.1, the exclusive keyword was a flag on the inclusive one.
        let keyword = if is_set(&part[exclusive]) { exclusive } else { inclusive };
        tighten(schema, keyword, number(&part[inclusive]), side);
        tighten(schema, exclusive, number(&part[exclusive]), side);
    }
    if let Some(step) = number(&part["multipleOf"]).filter(|step| step.as_f64() > Some(0.0)) {
        schema["multipleOf"] = step.into();
    }
    if is_set(&part["uniqueItems"]) {
        schema["uniqueItems"] = true.into();
    }
}

fn tighten(schema: &mut Value, keyword: &str, limit: Option<Number>, side: Side) {
    let Some(limit) = limit else { return };
    let is_tighter = schema.get(keyword).is_none_or(|known| match side {
        Side::Lower => limit.as_f64() > known.as_f64(),
        Side::Upper => limit.as_f64() < known.as_f64(),
    });
    if is_tighter {
        schema[keyword] = limit.into();
    }
}

/// A number, also when it is quoted.
fn number(value: &Value) -> Option<Number> {
    value.as_number().cloned().or_else(|| value.as_str()?.parse().ok())
}

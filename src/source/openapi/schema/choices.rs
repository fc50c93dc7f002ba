//! `anyOf`: simplifying it inside a schema, and merging its branches at the root of a body.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::types;
use crate::source::openapi::{entries, items, strings};

const PROSE: [&str; 3] = ["description", "examples", "default"];

/// Makes `schema` also demand one of `branches`.
pub(super) fn add(schema: &mut Value, branches: Vec<Value>) {
    let distinct: IndexMap<String, Value> = branches.into_iter().map(|branch| (branch.to_string(), branch)).collect();
    let mut branches: Vec<Value> = distinct.into_values().collect();
    if branches.is_empty() || branches.iter().any(|branch| says_only(branch, &[])) {
        return;
    }
    if says_only(schema, &[])
        && let Some(single) = as_single(&mut branches)
    {
        let prose = std::mem::replace(schema, single);
        entries(&prose).for_each(|(keyword, value)| schema[keyword] = value.clone());
    } else if schema.get("anyOf").is_none() {
        schema["anyOf"] = branches.into();
    } else {
        let earlier = items(&schema["allOf"]).iter().cloned();
        schema["allOf"] = earlier.chain([json!({"anyOf": branches})]).collect();
    }
}

/// Stops `schema` and its branches from requiring `names`.
pub(super) fn make_optional(schema: &mut Value, names: &[&str]) {
    make_own_optional(schema, names);
    for keyword in ["anyOf", "allOf"] {
        let branches = schema.get_mut(keyword).and_then(Value::as_array_mut);
        branches.into_iter().flatten().for_each(|branch| make_optional(branch, names));
    }
}

pub(super) fn make_own_optional(schema: &mut Value, names: &[&str]) {
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name.as_str().is_none_or(|name| !names.contains(&name)));
    }
}

/// Whether `schema` has nothing but prose and `keywords`.
fn says_only(schema: &Value, keywords: &[&str]) -> bool {
    entries(schema).all(|(keyword, _)| PROSE.contains(&keyword) || keywords.contains(&keyword))
}

/// One schema for a choice that is only "this or null", or between listed values.
fn as_single(branches: &mut [Value]) -> Option<Value> {
    let is_null = |branch: &Value| branch["type"] == "null";
    let has_null = branches.iter().any(is_null);
    let mut others: Vec<_> = branches.iter_mut().filter(|branch| !is_null(branch)).collect();
    let is_listing = |branch: &Value| branch["enum"].is_array() && says_only(branch, &["type", "enum"]);
    let mut single = match others.as_mut_slice() {
        [] => json!({"type": "null"}),
        [only] => only.take(),
        several if several.iter().all(|branch| is_listing(branch)) => {
            let values = several.iter().flat_map(|branch| items(&branch["enum"]));
            let values: IndexMap<_, _> = values.map(|value| (value.to_string(), value)).collect();
            let mut listing = json!({});
            types::set(&mut listing, values.values().map(|value| types::of_value(value)).collect());
            listing["enum"] = values.into_values().cloned().collect();
            listing
        }
        _ => return None,
    };
    if has_null {
        types::allow_null(&mut single);
    }
    Some(single)
}

/// A body that is always an object, as one list of properties: those of all its branches, required
/// where every branch requires them. Any other body is returned as it is.
pub(in crate::source) fn flatten(schema: Value) -> Value {
    as_flat_object(&schema).filter(|flat| flat.get("properties").is_some()).unwrap_or_else(|| {
        // The body need not be an object, so it is wrapped: `properties` at the root would become arguments.
        if schema.get("properties").is_some() { json!({"anyOf": [schema]}) } else { schema }
    })
}

fn as_flat_object(schema: &Value) -> Option<Value> {
    if !types::may_be(schema, "object")
        || types::declared(schema).iter().any(|kind| !matches!(*kind, "object" | "null"))
    {
        return None;
    }
    let mut properties: IndexMap<String, Value> =
        entries(&schema["properties"]).map(|(name, property)| (name.to_owned(), property.clone())).collect();
    let mut required: IndexSet<String> = strings(&schema["required"]).map(str::to_owned).collect();
    let mut others = schema.get("additionalProperties").cloned();
    for choice in std::iter::once(schema).chain(items(&schema["allOf"])) {
        let branches = items(&choice["anyOf"]).iter().filter(|branch| branch["type"] != "null");
        let branches: Vec<Value> = branches.map(as_flat_object).collect::<Option<_>>()?;
        for (name, property) in joined_properties(&branches) {
            properties.entry(name.to_owned()).or_insert(property);
        }
        let mut demands: IndexMap<&str, usize> = IndexMap::new();
        for name in branches.iter().flat_map(|branch| strings(&branch["required"])) {
            *demands.entry(name).or_default() += 1;
        }
        demands.retain(|_, count| *count == branches.len());
        required.extend(demands.into_keys().map(str::to_owned));
        if branches.iter().any(is_open) {
            others = Some(true.into());
        }
    }
    let mut flat = json!({"type": "object"});
    if schema.get("properties").is_some() || !properties.is_empty() {
        // Every required name needs a property, or no argument could supply it.
        for name in &required {
            properties.entry(name.clone()).or_insert_with(|| joined(Vec::new()));
        }
        flat["properties"] = properties.into_iter().collect();
    }
    flat["required"] = required.into_iter().collect();
    if let Some(others) = others {
        flat["additionalProperties"] = others;
    }
    Some(flat)
}

/// Whether a flattened branch accepts members that it does not list.
fn is_open(branch: &Value) -> bool {
    match branch.get("additionalProperties") {
        Some(others) => *others != false,
        None => branch.get("properties").is_none() && items(&branch["required"]).is_empty(),
    }
}

fn joined_properties(branches: &[Value]) -> impl Iterator<Item = (&str, Value)> {
    let mut variants: IndexMap<&str, Vec<Value>> = IndexMap::new();
    for (name, property) in branches.iter().flat_map(|branch| entries(&branch["properties"])) {
        variants.entry(name).or_default().push(property.clone());
    }
    variants.into_iter().map(|(name, variants)| (name, joined(variants)))
}

pub(super) fn joined(variants: Vec<Value>) -> Value {
    let description = variants.iter().find_map(|variant| variant.get("description"));
    let mut property = description.map_or_else(|| json!({}), |text| json!({"description": text}));
    add(&mut property, variants);
    types::ensure_type(&mut property);
    property
}

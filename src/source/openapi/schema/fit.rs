//! Keeping a tool's definition under 32 KB. Each cut makes its schemas accept more, never less.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{MAX_DEPTH, types};
use crate::operation::Operation;
use crate::source::openapi::{entries, items, prose, strings};

/// Leaves room for the name, the annotations and prefixes on clashing arguments.
const MAX_BYTES: usize = 30_000;
const SHORT_DESCRIPTION_BYTES: usize = 120;
const SHORT_LIST: usize = 50;
const STRUCTURE: [&str; 7] =
    ["properties", "required", "additionalProperties", "prefixItems", "items", "anyOf", "allOf"];

/// Levels count from an argument, which is level 0.
#[derive(Clone, Copy)]
enum Cut {
    LongLists,
    LongProse,
    ProseFrom(usize),
    StructureFrom(usize),
    AllButTypes,
}

/// Cuts the schemas, least useful detail first, until the operation fits.
pub(in crate::source::openapi) fn fit(operation: &mut Operation) -> Result<(), String> {
    let cuts = [Cut::ProseFrom(3), Cut::LongProse]
        .into_iter()
        .chain((3..MAX_DEPTH).rev().map(Cut::StructureFrom))
        .chain([Cut::LongLists, Cut::ProseFrom(2), Cut::StructureFrom(2), Cut::ProseFrom(1)])
        .chain([Cut::StructureFrom(1), Cut::StructureFrom(0), Cut::ProseFrom(0), Cut::AllButTypes]);
    for cut in cuts {
        if size(operation) <= MAX_BYTES {
            return Ok(());
        }
        arguments(operation).for_each(|argument| apply(cut, argument, 0));
    }
    let excess = size(operation).saturating_sub(MAX_BYTES);
    if let Some(body) = operation.body.as_mut().filter(|_| excess > 0) {
        unlist_optional_fields(&mut body.schema, excess);
    }
    if size(operation) <= MAX_BYTES {
        Ok(())
    } else {
        Err("it has more arguments than fit into a tool of 32 KB".to_owned())
    }
}

fn size(operation: &Operation) -> usize {
    let parameters = operation.parameters.iter().map(|parameter| {
        let mentions = 1 + usize::from(parameter.required);
        (parameter.name.len() + 4) * mentions + parameter.schema.to_string().len()
    });
    let body = operation.body.iter().map(|body| body.schema.to_string().len());
    json!(operation.description).to_string().len() + parameters.chain(body).sum::<usize>()
}

fn arguments(operation: &mut Operation) -> impl Iterator<Item = &mut Value> {
    let fields = operation.body.iter_mut().flat_map(|body| {
        if body.schema.get("properties").is_some() {
            children(&mut body.schema).map(|(field, _)| field).collect()
        } else {
            vec![&mut body.schema]
        }
    });
    operation.parameters.iter_mut().map(|parameter| &mut parameter.schema).chain(fields)
}

/// The subschemas, each with the number of levels that it lies deeper.
fn children(schema: &mut Value) -> impl Iterator<Item = (&mut Value, usize)> {
    schema.as_object_mut().into_iter().flatten().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties", Value::Object(members)) => members.values_mut().map(|member| (member, 1)).collect(),
        ("prefixItems", Value::Array(tuple)) => tuple.iter_mut().map(|item| (item, 1)).collect(),
        ("anyOf" | "allOf", Value::Array(branches)) => branches.iter_mut().map(|branch| (branch, 0)).collect(),
        ("items" | "additionalProperties", child @ Value::Object(_)) => vec![(child, 1)],
        _ => Vec::new(),
    })
}

fn apply(cut: Cut, schema: &mut Value, level: usize) {
    match cut {
        Cut::LongLists if items(&schema["enum"]).len() > SHORT_LIST => retain(schema, |keyword| keyword != "enum"),
        Cut::LongProse => {
            if let Some(Value::String(description)) = schema.get_mut("description") {
                *description = prose::shorten(description, SHORT_DESCRIPTION_BYTES);
            }
        }
        Cut::ProseFrom(from) if level >= from => {
            retain(schema, |keyword| !matches!(keyword, "description" | "examples" | "default"));
        }
        Cut::StructureFrom(from) if level >= from => {
            if schema.get("type").is_none() {
                let kinds = types::of_branches(items(&schema["anyOf"]));
                types::set(schema, kinds);
            }
            retain(schema, |keyword| !STRUCTURE.contains(&keyword));
        }
        Cut::AllButTypes => retain(schema, |keyword| keyword == "type"),
        _ => {}
    }
    children(schema).for_each(|(child, deeper)| apply(cut, child, level + deeper));
    types::ensure_items(schema);
}

fn retain(schema: &mut Value, keep: impl Fn(&str) -> bool) {
    if let Value::Object(keywords) = schema {
        keywords.retain(|keyword, _| keep(keyword));
    }
}

/// The last resort: drops a body's last optional fields from the schema, and allows additional properties instead.
fn unlist_optional_fields(schema: &mut Value, excess: usize) {
    let required: HashSet<&str> = strings(&schema["required"]).collect();
    let optional: Vec<_> = entries(&schema["properties"]).filter(|(name, _)| !required.contains(name)).collect();
    let mut unlisted = HashSet::new();
    let mut missing = excess + r#","additionalProperties":true"#.len();
    for (name, field) in optional.into_iter().rev() {
        if missing == 0 {
            break;
        }
        missing = missing.saturating_sub(name.len() + field.to_string().len());
        unlisted.insert(name.to_owned());
    }
    if !unlisted.is_empty() {
        retain(&mut schema["properties"], |name| !unlisted.contains(name));
        schema["additionalProperties"] = true.into();
    }
}

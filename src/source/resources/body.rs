//! The body of a write, from the writable properties and the `*.validation.yml` rules.
//!
//! A rule is taken over only where the shop is sure to apply it. The rest is left to the shop.

use http::Method;
use serde_json::{Value, json};

use super::flag;
use super::merge::Resource;
use super::properties::{self, Direction, add_enum, allows, wire_name};
use crate::operation::{Body, Encoding, Operation, path_variables};
use crate::support::yaml::{Kind, Node};

pub fn of(resource: &Resource, declared: &Node, operation: &Operation) -> Option<Body> {
    if ![Method::POST, Method::PATCH, Method::PUT].contains(&operation.method) {
        return None;
    }
    let is_in_path = |name: &str| path_variables(&operation.path).any(|variable| variable == name);
    // An operation with validation groups of its own is checked by other rules.
    let rules = (resource.rules.get(&operation.method.as_str().to_lowercase()))
        .filter(|_| declared.get("validationGroups").is_none());

    let mut fields = properties::schemas(&resource.properties, Direction::Write);
    let knows_fields = !fields.is_empty();
    for (name, property) in resource.identifiers() {
        if is_in_path(name) && rules.and_then(|rules| rules.get(name)).is_none() {
            fields.shift_remove(wire_name(name, property));
        }
    }
    let mut required = Vec::new();
    let undeclared = Node::default();
    for (name, constraints) in rules.into_iter().flat_map(Node::entries) {
        let property = resource.properties.get(name).unwrap_or(&undeclared);
        if flag(property, "writable") == Some(false) {
            continue;
        }
        // The shop validates the whole object, in which the stored item, the path or a default may supply the field.
        let is_ours_to_fill =
            operation.method == Method::POST && !is_in_path(name) && property.get("default").is_none();
        let name = wire_name(name, property);
        if constrain(fields.entry(name).or_insert(json!({})), constraints, is_ours_to_fill) {
            required.push(name);
        }
    }

    let mut schema = json!({"type": "object", "properties": fields, "additionalProperties": !knows_fields});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    Some(Body {
        media_type: "application/vnd.api+json".to_owned(),
        encoding: Encoding::JsonApi { resource_type: resource.short_name().to_owned() },
        required: true,
        schema,
    })
}

/// Adds a field's constraints to its schema, and says whether the field must be given.
fn constrain(schema: &mut Value, constraints: &Node, may_require: bool) -> bool {
    let bare = Node::default();
    let named = constraints
        .items()
        .iter()
        .filter_map(|constraint| constraint.as_str().map(|name| (name, &bare)).or_else(|| constraint.entries().next()));
    let named: Vec<_> = named.filter(|(_, options)| options.get("groups").is_none()).collect();
    let is_required = may_require
        && named.iter().all(|(name, _)| *name != "Optional")
        && named
            .iter()
            .any(|(name, options)| matches!(*name, "NotBlank" | "NotNull") && flag(options, "allowNull") != Some(true));
    if is_required && let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|kind| kind != "null");
        if let [only] = &types[..] {
            schema["type"] = only.clone();
        }
    }
    named.iter().for_each(|(name, options)| apply(schema, name, options));
    is_required
}

fn apply(schema: &mut Value, constraint: &str, options: &Node) {
    // A constraint's main option may stand in place of the map of options.
    let main = |key| options.get(key).unwrap_or(options);
    let mut bound = |keyword: &str, limit: Option<&Node>| {
        if let Some(Kind::Number(limit)) = limit.map(|limit| &limit.kind)
            && (limit.is_u64() || !keyword.ends_with("Length"))
        {
            schema[keyword] = limit.clone().into();
        }
    };
    match constraint {
        "GreaterThan" => bound("exclusiveMinimum", Some(main("value"))),
        "GreaterThanOrEqual" => bound("minimum", Some(main("value"))),
        "LessThan" => bound("exclusiveMaximum", Some(main("value"))),
        "LessThanOrEqual" => bound("maximum", Some(main("value"))),
        "Range" => {
            bound("minimum", options.get("min"));
            bound("maximum", options.get("max"));
        }
        "Length" if options.get("normalizer").is_none() => bound("maxLength", options.get("max")),
        "Positive" => schema["exclusiveMinimum"] = 0.into(),
        "PositiveOrZero" => schema["minimum"] = 0.into(),
        "Choice" if flag(options, "multiple") != Some(true) && flag(options, "match") != Some(false) => {
            add_enum(schema, main("choices"));
        }
        "Optional" => {
            constrain(schema, main("constraints"), false);
        }
        "All" if allows(schema, "array") => {
            constrain(part(schema, "items"), main("constraints"), false);
        }
        "Collection" if allows(schema, "object") => collection(schema, options),
        _ => {}
    }
}

fn collection(schema: &mut Value, options: &Node) {
    let may_require = flag(options, "allowMissingFields") != Some(true);
    let mut required = Vec::new();
    for (name, constraints) in options.get("fields").into_iter().flat_map(Node::entries) {
        if constrain(part(part(schema, "properties"), name), constraints, may_require) {
            required.push(name);
        }
    }
    if !required.is_empty() {
        schema["required"] = required.into();
    }
}

/// The object under `key`, made if need be.
fn part<'a>(schema: &'a mut Value, key: &str) -> &'a mut Value {
    if !schema[key].is_object() {
        schema[key] = json!({});
    }
    &mut schema[key]
}

//! A resource's properties as JSON Schema, loose enough for what PHP really sends and takes.

use serde_json::{Map, Value, json};

use super::merge::Resource;
use super::{flag, text};
use crate::support::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Read,
    Write,
}

pub fn wire_name<'a>(name: &'a str, property: &'a Node) -> &'a str {
    text(property, "serializedName").unwrap_or(name)
}

/// The schemas of the properties that can be read, or written. Each allows null.
pub fn schemas(properties: &Node, direction: Direction) -> Map<String, Value> {
    let permission = if direction == Direction::Read { "readable" } else { "writable" };
    (properties.entries())
        .filter(|(_, property)| flag(property, permission) != Some(false))
        .map(|(name, property)| (wire_name(name, property).to_owned(), schema(property, direction)))
        .collect()
}

fn schema(property: &Node, direction: Direction) -> Value {
    let kind = text(property, "type").unwrap_or_default().to_ascii_lowercase();
    let types: &[&str] = match kind.as_str() {
        "string" | "str" => &["string"],
        "integer" | "int" => &["integer"],
        "number" | "float" | "double" => &["number"],
        "boolean" | "bool" => &["boolean"],
        // A PHP array is a list or a map, and an empty map arrives as `[]`.
        "array" | "arr" => &["array", "object"],
        "map" | "object" => &["object", "array"],
        // `mixed`, or a class.
        _ => &[],
    };
    let mut schema = json!({});
    if !types.is_empty() {
        schema["type"] = types.iter().copied().chain(["null"]).collect();
    }
    if types.contains(&"array") {
        let items = property.get("items");
        schema["items"] = items.map_or_else(|| json!({}), |items| self::schema(items, direction));
    }
    if let Some(nested) = property.get("properties") {
        schema["properties"] = schemas(nested, direction).into();
    }
    add_help(&mut schema, property);
    if direction == Direction::Read
        && let Some(keywords) = schema.as_object_mut()
    {
        keywords.shift_remove("examples");
    }
    schema
}

/// Must hold for every flattened result, so nothing is required and further members are allowed.
pub fn output_schema(resource: &Resource, collection: bool) -> Value {
    let mut members = schemas(&resource.properties, Direction::Read);
    // An identifier that is restored from `id` is a string, whatever its own type.
    let identifier = resource.readable_identifier().and_then(|name| members.get_mut(&name));
    if let Some(Value::Array(types)) = identifier.and_then(|schema| schema.get_mut("type"))
        && !types.contains(&json!("string"))
    {
        types.push(json!("string"));
    }
    let includes = resource.keys.get("includes").map_or(&[][..], Node::items);
    for name in includes.iter().filter_map(|include| text(include, "relationshipName")) {
        if let Some(shared) = members.get_mut(name) {
            *shared = json!({});
        }
    }
    let item = json!({"type": "object", "properties": members});
    if !collection {
        return item;
    }
    let pagination =
        json!({"type": "object", "description": "`next` holds the arguments for the next page, if it is in reach."});
    json!({
        "type": "object",
        "properties": {"items": {"type": "array", "items": item}, "pagination": pagination},
        "required": ["items"],
    })
}

/// Takes over a description and an example, unless the schema has them.
pub fn add_help(schema: &mut Value, source: &Node) {
    if let (None, Some(description)) = (schema.get("description"), text(source, "description")) {
        schema["description"] = description.into();
    }
    let example = source.get("example").or_else(|| source.get("openapiContext")?.get("example"));
    if let (None, Some(example)) = (schema.get("examples"), example)
        && let Some(example) = as_type_of(schema, example.to_json())
    {
        schema["examples"] = json!([example]);
    }
}

/// Limits a schema to `choices`, unless one of them is not of its type.
pub fn add_enum(schema: &mut Value, choices: &Node) {
    let choices = choices.items().iter().map(|choice| as_type_of(schema, choice.to_json()));
    if let Some(mut choices) = choices.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) {
        if allows(schema, "null") && !choices.contains(&Value::Null) {
            choices.push(Value::Null);
        }
        schema["enum"] = choices.into();
    }
}

pub fn allows(schema: &Value, kind: &str) -> bool {
    match &schema["type"] {
        Value::Array(types) => types.iter().any(|allowed| allowed == kind),
        Value::String(only) => only == kind,
        _ => true,
    }
}

/// `value` if the schema's type allows it. An unquoted number counts as a string too.
fn as_type_of(schema: &Value, value: Value) -> Option<Value> {
    let kind = match &value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) if allows(schema, "number") => "number",
        Value::Number(number) if allows(schema, "string") => {
            return Some(number.to_string().into());
        }
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    allows(schema, kind).then_some(value)
}

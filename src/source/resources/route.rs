//! An operation's path, and the parameters in its path and query.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::merge::{Declared, Resource};
use super::names::split_at_capitals;
use super::properties::{add_enum, add_help};
use super::{flag, text};
use crate::operation::{Parameter, Place, path_variables};
use crate::support::problem::Problems;
use crate::support::yaml::Node;

const PLACES: [&str; 4] = ["query", "path", "header", "cookie"];
const SCALARS: [&str; 4] = ["string", "integer", "number", "boolean"];

/// The `uriTemplate`, or else the path that API Platform makes up.
pub fn path(resource: &Resource, operation: &Node, is_item: bool) -> String {
    if let Some(template) = text(operation, "uriTemplate") {
        let template = template.replace("{._format}", "").replace(".{_format}", "");
        return format!("/{}", template.trim_start_matches('/'));
    }
    let base = format!("/{}", plural(&split_at_capitals(resource.short_name(), '_')));
    if !is_item {
        return base;
    }
    let declared = operation.get("uriVariables").into_iter().flat_map(Node::entries);
    let segments: String = declared.map(|(name, _)| format!("/{{{name}}}")).collect();
    if !segments.is_empty() {
        return base + &segments;
    }
    let identifiers: Vec<&str> = resource.identifiers().map(|(name, _)| name).collect();
    match identifiers[..] {
        [] => format!("{base}/{{id}}"),
        [name] => format!("{base}/{{{name}}}"),
        _ => {
            let parts: Vec<_> = identifiers.iter().map(|name| format!("{name}={{{name}}}")).collect();
            format!("{base}/{}", parts.join(";"))
        }
    }
}

/// Regular English plurals. A word that is one already stays.
fn plural(word: &str) -> String {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ends_in(&["ss", "status", "x", "ch", "sh"]) => format!("{word}es"),
        _ if ends_in(&["s", "data"]) => word.to_owned(),
        _ => format!("{word}s"),
    }
}

/// The entries of `openapiContext.parameters`.
pub fn listed_parameters(operation: &Node) -> &[Node] {
    operation.get("openapiContext").and_then(|context| context.get("parameters")).map_or(&[], Node::items)
}

fn place_of(parameter: &Node) -> Option<&'static str> {
    let written = text(parameter, "in")?;
    PLACES.into_iter().find(|place| place.eq_ignore_ascii_case(written))
}

pub fn warn_of_unusable_parameters(declared: &Declared, problems: &mut Problems) {
    for parameter in listed_parameters(&declared.node) {
        let cause = match (text(parameter, "name"), place_of(parameter)) {
            (Some(_), Some(_)) => continue,
            (Some(name), None) => format!("the parameter `{name}` has no usable `in` and is left out"),
            (None, _) => "a parameter without a `name` is left out".to_owned(),
        };
        problems.warning(declared.origin.at(parameter.line), cause, "Write it like `{ name: q, in: query }`.");
    }
}

pub fn parameters(resource: &Resource, operation: &Node, path: &str) -> Vec<Parameter> {
    let listed_in = |place: &'static str| {
        let entries = listed_parameters(operation).iter().filter(move |entry| place_of(entry) == Some(place));
        entries.filter_map(|entry| Some((text(entry, "name")?, entry))).collect::<IndexMap<_, _>>()
    };

    let documented = listed_in("path");
    let in_path = path_variables(path).collect::<IndexSet<_>>().into_iter().map(|name| {
        let variable = |owner| Node::get(owner, "uriVariables")?.get(name);
        let helps = [
            documented.get(name).copied(),
            variable(operation),
            variable(&resource.keys),
            resource.properties.get(name),
        ];
        let mut schema = json!({"type": "string"});
        helps.into_iter().flatten().for_each(|help| add_help(&mut schema, help));
        Parameter::new(name, Place::Path, schema)
    });
    let in_query = listed_in("query").into_iter().map(|(name, entry)| {
        let mut schema = query_schema(entry.get("schema").unwrap_or(&Node::default()));
        add_help(&mut schema, entry);
        let required = flag(entry, "required") == Some(true);
        Parameter { required, ..Parameter::new(name, Place::Query, schema) }
    });
    in_path.chain(in_query).collect()
}

fn query_schema(declared: &Node) -> Value {
    let kind = text(declared, "type").filter(|kind| *kind == "array" || SCALARS.contains(kind));
    let mut schema = json!({"type": kind.unwrap_or("string")});
    if kind == Some("array") {
        // Some clients refuse a list without `items`.
        let typed = declared.get("items").filter(|items| items.get("type").is_some());
        schema["items"] = typed.map_or_else(|| json!({}), query_schema);
    }
    for bound in ["minimum", "maximum"] {
        if let Some(limit) = declared.get(bound).map(Node::to_json).filter(Value::is_number) {
            schema[bound] = limit;
        }
    }
    if let Some(choices) = declared.get("enum") {
        add_enum(&mut schema, choices);
    }
    add_help(&mut schema, declared);
    schema
}

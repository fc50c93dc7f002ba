//! The entries of a tool's `parameters`. One that names an existing argument changes only what it gives.

use serde_json::{Value, json};

use super::Declaration;
use crate::config::ParameterConfig;
use crate::operation::{Operation, Parameter, Place, Style, path_variables};
use crate::source::words;
use crate::support::problem::Problems;

impl Declaration<'_> {
    pub(super) fn add_parameter(&self, operation: &mut Operation, config: &ParameterConfig, problems: &mut Problems) {
        let given = config.schema.as_ref().map(|schema| self.inlined(schema, "parameters", |it| it, problems));
        let is_whole_body = config.name == "body" && config.place.is_none_or(|place| place == Place::Body);
        if let Some(body) = operation.body.as_mut().filter(|it| is_whole_body && it.schema.get("properties").is_none())
        {
            body.required = config.required.unwrap_or(body.required);
            return amend(&mut body.schema, given, config, Place::Body);
        }
        let Some(mut parameter) =
            existing(operation, config).or_else(|| self.new_parameter(operation, config, problems))
        else {
            return;
        };
        let (place, was_object) = (parameter.place, parameter.schema["type"] == "object");
        amend(&mut parameter.schema, given, config, place);
        parameter.required = place == Place::Path || config.required.unwrap_or(parameter.required);
        parameter.argument = config.argument.clone().or(parameter.argument);
        let became_object = !was_object && parameter.schema["type"] == "object";
        if let Some(style) = config.style {
            parameter.serialization.style = style;
            parameter.serialization.explode = matches!(style, Style::Form | Style::DeepObject);
        } else if self.php && place == Place::Query && config.explode.is_none() && became_object {
            // PHP reads an object only in the form `name[key]=value`.
            parameter.serialization.style = Style::DeepObject;
        }
        parameter.serialization.explode = config.explode.unwrap_or(parameter.serialization.explode);
        if let Some(body) = operation.body.as_mut().filter(|_| place == Place::Body) {
            body.required |= config.required == Some(true);
        }
        match operation.parameters.iter_mut().find(|known| known.place == place && known.name == parameter.name) {
            Some(known) => *known = parameter,
            None => operation.parameters.push(parameter),
        }
    }

    fn new_parameter(
        &self,
        operation: &Operation,
        config: &ParameterConfig,
        problems: &mut Problems,
    ) -> Option<Parameter> {
        let in_path = path_variables(&operation.path).any(|variable| variable == config.name);
        let place = config.place.unwrap_or(match operation.method.as_str() {
            _ if in_path => Place::Path,
            "POST" | "PUT" | "PATCH" => Place::Body,
            _ => Place::Query,
        });
        if place == Place::Path && !in_path {
            let cause = format!("the path `{}` has no variable `{{{}}}`", operation.path, config.name);
            problems.error((self.locate)("parameters"), cause, "Correct the parameter's `name` or its `in`.");
            return None;
        }
        Some(Parameter::new(&config.name, place, json!({ "type": "string" })))
    }
}

/// The parameter or body field of that name on the wire, or else the one that callers know by it.
fn existing(operation: &Operation, config: &ParameterConfig) -> Option<Parameter> {
    let is_same = |it: &Parameter| {
        it.name == config.name || (it.place == Place::Header && it.name.eq_ignore_ascii_case(&config.name))
    };
    let is_renamed_to = |it: &Parameter| {
        it.name.contains(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
            && words(&it.name).concat().eq_ignore_ascii_case(&config.name)
    };
    let all = operation.parameters.iter().cloned().chain(operation.body.iter().flat_map(|body| body.fields()));
    all.filter(|it| config.place.is_none_or(|place| place == it.place) && (is_same(it) || is_renamed_to(it)))
        .min_by_key(|it| (!is_same(it), it.place))
}

fn amend(schema: &mut Value, given: Option<Value>, config: &ParameterConfig, place: Place) {
    let earlier_description = schema.get("description").cloned();
    if let Some(given) = given {
        *schema = given;
    }
    // `true` is a schema too.
    let Some(keywords) = schema.as_object_mut() else { return };
    if keywords.get("type").is_some_and(|it| it == "array") {
        // Some clients refuse a list without `items`.
        let items = if place == Place::Body { json!({}) } else { json!({ "type": "string" }) };
        keywords.entry("items").or_insert(items);
    }
    if let Some(description) = earlier_description {
        keywords.entry("description").or_insert(description);
    }
    keywords.extend(config.description.clone().map(|text| ("description".into(), text.into())));
    keywords.extend(config.example.clone().map(|example| ("examples".into(), json!([example]))));
}

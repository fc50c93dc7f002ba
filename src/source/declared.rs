//! Tools declared under `tools:`, as operations.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::config::{ParameterConfig, RequestLine, ToolConfig};
use crate::operation::{Body, Encoding, Operation, Parameter, Place, Style, path_variables};
use crate::platform::Platform;
use crate::problem::{Location, Problems, closest};

const FORM: &str = "application/x-www-form-urlencoded";

pub struct Declaration<'a> {
    pub name: &'a str,
    pub config: &'a ToolConfig,
    /// The place of a key of this tool.
    pub locate: &'a dyn Fn(&str) -> Location,
    pub platform: &'static dyn Platform,
    pub php: bool,
}

impl Declaration<'_> {
    /// The name of the operation that this tool stands for, unless it has a request of its own.
    pub fn operation_name(&self) -> Option<&str> {
        self.config.request.is_none().then(|| self.config.operation.as_deref().unwrap_or(self.name))
    }

    pub fn read(&self, known: &HashMap<&str, &Operation>, problems: &mut Problems) -> Option<Operation> {
        let config = self.config;
        let mut operation = match (&config.request, &config.operation) {
            (Some(_), Some(_)) => {
                let cause = format!("the tool `{}` has both `operation` and `request`", self.name);
                problems.error((self.locate)("request"), cause, "Remove one of them.");
                return None;
            }
            (Some(request), None) => from_request(self.name, request, self.platform, (self.locate)("")),
            (None, _) => self.find_operation(known, problems)?,
        };
        operation.name = self.name.to_owned();
        operation.origin = (self.locate)("");
        operation.exposed = true;
        operation.title = config.title.clone().or(operation.title);
        operation.description = config.description.clone().unwrap_or(operation.description);
        operation.annotations.apply(&config.annotations);
        operation.needs_etag = config.etag.unwrap_or(operation.needs_etag);
        operation.tags.splice(..0, config.toolset.clone());
        if !config.select.is_empty() {
            operation.output_schema = None;
        }
        for parameter in &config.parameters {
            self.add_parameter(&mut operation, parameter, problems);
        }
        self.set_body(&mut operation, problems);
        Some(operation)
    }

    fn find_operation(&self, known: &HashMap<&str, &Operation>, problems: &mut Problems) -> Option<Operation> {
        let wanted = self.operation_name()?;
        let found = known.get(wanted).map(|&operation| operation.clone());
        if found.is_none() {
            let remedy = match closest(wanted, known.keys().copied()) {
                Some(meant) => format!("Did you mean `{meant}`?"),
                None => "Give `operation` a name from `shopmcp tools`, or describe the route with `request`.".into(),
            };
            problems.error((self.locate)("operation"), format!("there is no operation `{wanted}`"), remedy);
        }
        found
    }

    fn add_parameter(&self, operation: &mut Operation, config: &ParameterConfig, problems: &mut Problems) {
        let in_path = path_variables(&operation.path).any(|variable| variable == config.name);
        let place = config.place.unwrap_or(match operation.method.as_str() {
            _ if in_path => Place::Path,
            "POST" | "PUT" | "PATCH" => Place::Body,
            _ => Place::Query,
        });
        if place == Place::Path && !in_path {
            let cause = format!("the path `{}` has no variable `{{{}}}`", operation.path, config.name);
            return problems.error((self.locate)("parameters"), cause, "Correct the parameter's `name` or its `in`.");
        }
        let mut parameter = Parameter::new(&config.name, place, schema_of(config, place));
        parameter.required |= config.required;
        parameter.argument.clone_from(&config.argument);
        if let Some(style) = config.style {
            parameter.serialization.style = style;
            parameter.serialization.explode = matches!(style, Style::Form | Style::DeepObject);
        } else if self.php && place == Place::Query && config.explode.is_none() && parameter.schema["type"] == "object"
        {
            // PHP is meant to find the object under its name.
            parameter.serialization.style = Style::DeepObject;
        }
        parameter.serialization.explode = config.explode.unwrap_or(parameter.serialization.explode);
        match operation.parameters.iter_mut().find(|known| known.place == place && known.name == config.name) {
            Some(known) => *known = parameter,
            None => operation.parameters.push(parameter),
        }
    }

    fn set_body(&self, operation: &mut Operation, problems: &mut Problems) {
        let config = self.config;
        let has_fields = operation.parameters.iter().any(|parameter| parameter.place == Place::Body);
        if operation.body.is_none() && !has_fields && config.body.is_none() && config.resource_type.is_none() {
            return;
        }
        let body = operation.body.get_or_insert_with(|| Body {
            media_type: self.platform.media_type().to_owned(),
            encoding: self
                .platform
                .resource_type(&operation.path)
                .map_or(Encoding::Json, |resource_type| Encoding::JsonApi { resource_type }),
            required: true,
            schema: json!({ "type": "object", "properties": {} }),
        });
        if let Some(schema) = &config.body {
            (body.schema, body.required) = (Value::Object(schema.clone()), true);
        }
        if let Some(media_type) = &config.content_type {
            let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
            body.media_type.clone_from(media_type);
            match essence.as_str() {
                FORM => body.encoding = Encoding::Form(HashMap::new()),
                "multipart/form-data" => body.encoding = Encoding::Multipart,
                "application/vnd.api+json" if matches!(body.encoding, Encoding::JsonApi { .. }) => {}
                json if json.ends_with("json") => body.encoding = Encoding::Json,
                _ => {
                    let remedy =
                        format!("Use application/json, a type that ends in +json, multipart/form-data or {FORM}.");
                    problems.error(
                        (self.locate)("contentType"),
                        format!("cannot write a body as `{media_type}`"),
                        remedy,
                    );
                }
            }
        }
        if let Some(resource_type) = config.resource_type.clone() {
            body.encoding = Encoding::JsonApi { resource_type };
        }
    }
}

/// An operation whose only inputs are the variables of its path.
pub fn from_request(name: &str, request: &RequestLine, platform: &dyn Platform, origin: Location) -> Operation {
    // Shop teams know their routes with the platform's prefix, which the base URL has already.
    let prefix = platform.base_path("");
    let path = request.path.strip_prefix(&prefix).filter(|rest| rest.starts_with('/')).unwrap_or(&request.path);
    let mut operation = Operation::new(name, request.method.clone(), path, origin);
    for variable in path_variables(path) {
        if operation.parameters.iter().all(|known| known.name != variable) {
            operation.parameters.push(Parameter::new(variable, Place::Path, json!({ "type": "string" })));
        }
    }
    platform.correct_operation(&mut operation);
    operation
}

fn schema_of(config: &ParameterConfig, place: Place) -> Value {
    let mut schema = config.schema.clone().unwrap_or_else(|| Map::from_iter([("type".into(), "string".into())]));
    if schema.get("type").is_some_and(|it| it == "array") {
        // Some clients refuse a list without `items`.
        schema
            .entry("items")
            .or_insert_with(|| if place == Place::Body { json!({}) } else { json!({ "type": "string" }) });
    }
    schema.extend(config.description.clone().map(|text| ("description".into(), text.into())));
    schema.extend(config.example.clone().map(|example| ("examples".into(), json!([example]))));
    Value::Object(schema)
}

//! JSON Schema validation of one argument. The only file that knows the library behind it.

use std::collections::HashMap;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, ValidationError};
use serde_json::Value;

const MAX_FAULTS: usize = 5;

#[derive(Clone)]
pub struct Validator(Arc<jsonschema::Validator>);

/// Compiles each distinct schema once, since most arguments share theirs with others.
#[derive(Default)]
pub struct Validators(HashMap<String, Validator>);

impl Validators {
    pub fn compile(&mut self, schema: &Value) -> Result<Validator, String> {
        let mut schema = schema.clone();
        if let Some(keywords) = schema.as_object_mut() {
            keywords.retain(|keyword, _| !matches!(keyword.as_str(), "description" | "title" | "examples" | "default"));
        }
        let text = schema.to_string();
        if let Some(known) = self.0.get(&text) {
            return Ok(known.clone());
        }
        let options = jsonschema::options().with_draft(Draft::Draft202012).should_validate_formats(false).offline();
        let validator = Validator(Arc::new(options.build(&schema).map_err(|error| error.to_string())?));
        self.0.insert(text, validator.clone());
        Ok(validator)
    }
}

impl Validator {
    /// One sentence per fault of the argument `name`. None repeats the value, which may be a secret.
    pub fn faults(&self, name: &str, value: &Value) -> Vec<String> {
        if self.0.is_valid(value) {
            return Vec::new();
        }
        self.0.iter_errors(value).take(MAX_FAULTS).map(|error| explain(name, &error)).collect()
    }
}

fn explain(name: &str, error: &ValidationError<'_>) -> String {
    let subject = format!("`{name}{}`", error.instance_path());
    match error.kind() {
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            let reasons: Vec<_> = context
                .iter()
                .filter_map(|errors| errors.first())
                .take(MAX_FAULTS)
                .map(|it| explain(name, it))
                .collect();
            format!("{subject} fits none of its forms: {}", reasons.join(" Or: "))
        }
        ValidationErrorKind::Enum { options } => format!("{subject} must be one of {options}."),
        ValidationErrorKind::Required { property } => format!("{subject} needs the member {property}."),
        ValidationErrorKind::AdditionalProperties { .. } => format!("In {subject}: {}.", error.masked()),
        ValidationErrorKind::Type { .. } if error.instance().is_null() => {
            format!("{}, but null. Give it a value, or leave it out.", error.masked_with(subject))
        }
        _ => format!("{}.", error.masked_with(subject)),
    }
}

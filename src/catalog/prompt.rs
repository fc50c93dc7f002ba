//! `prompts:`, compiled.

use serde_json::{Value, json};

use super::resource::Resource;
use crate::config::PromptConfig;
use crate::support::problem::{Location, Problems};

pub struct Prompt {
    pub name: String,
    pub config: PromptConfig,
    /// The entry in `prompts/list`.
    pub definition: Value,
    /// Positions in the endpoint's resources.
    pub attachments: Vec<usize>,
    /// Pieces of text, each followed by an argument or by the end.
    parts: Vec<(String, Option<String>)>,
}

impl Prompt {
    pub fn compile(
        name: &str,
        config: &PromptConfig,
        resources: &[Resource],
        locate: &dyn Fn(&str) -> Location,
        problems: &mut Problems,
    ) -> Self {
        let mut parts = Vec::new();
        let mut rest = config.text.as_str();
        while let Some((before, after)) = rest.split_once("{{")
            && let Some((argument, after)) = after.split_once("}}")
        {
            let argument = argument.trim();
            if config.arguments.iter().all(|known| known.name != argument) {
                let cause = format!("the prompt `{name}` has no argument `{argument}`");
                problems.error(locate("text"), cause, format!("Add `{{ name: {argument} }}` to its `arguments`."));
            }
            parts.push((before.to_owned(), Some(argument.to_owned())));
            rest = after;
        }
        parts.push((rest.to_owned(), None));

        let attachments = config.attach.iter().filter_map(|wanted| {
            let position = resources.iter().position(|resource| resource.name == *wanted && !resource.is_template());
            if position.is_none() {
                let remedy = "Name an entry of `mcpResources` that has no variables.";
                problems.error(locate("attach"), format!("cannot attach `{wanted}`"), remedy);
            }
            position
        });
        let arguments = config.arguments.iter().map(|argument| {
            without_nulls(
                json!({ "name": argument.name, "description": argument.description, "required": argument.required }),
            )
        });
        let definition = json!({
            "name": name,
            "title": config.title,
            "description": config.description,
            "arguments": arguments.collect::<Vec<_>>(),
        });
        let attachments = attachments.collect();
        Self {
            name: name.to_owned(),
            config: config.clone(),
            definition: without_nulls(definition),
            attachments,
            parts,
        }
    }

    /// The text with each argument's value. Values are not searched for further placeholders.
    pub fn render(&self, value_of: impl Fn(&str) -> Option<String>) -> String {
        let pieces = self
            .parts
            .iter()
            .map(|(text, argument)| text.clone() + &argument.as_deref().and_then(&value_of).unwrap_or_default());
        pieces.collect()
    }
}

/// Drops null members, since MCP wants an absent field left out.
pub fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    object
}

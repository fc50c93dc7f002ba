//! `prompts/get` and `resources/read`.

use std::sync::Arc;

use serde_json::json;

use super::message::Request;
use crate::call::{Call, Content, Failure};
use crate::catalog::prompt::without_nulls;
use crate::catalog::resource::{Resource, Source};
use crate::json::{self, Json};
use crate::problem::{did_you_mean, shortened};

pub async fn get_prompt(call: &Arc<Call>, request: &Request<'_>) -> Result<String, Failure> {
    let (name, arguments) = (request.required_name()?, request.argument_object()?);
    let Some(prompt) = call.endpoint.prompts.iter().find(|prompt| prompt.name == name) else {
        return Err(Failure::InvalidParams(format!("Prompt not found: \"{}\".", shortened(&name))));
    };
    let declared = &prompt.config.arguments;
    if let Some(missing) = declared.iter().find(|argument| argument.required && arguments.get(&argument.name).is_none())
    {
        return Err(Failure::InvalidParams(format!("The argument `{}` is required.", missing.name)));
    }
    if let Some((unknown, _)) = arguments.members().find(|(name, _)| declared.iter().all(|it| it.name != *name)) {
        let hint = if declared.is_empty() {
            String::new()
        } else {
            did_you_mean(&unknown, declared.iter().map(|it| it.name.as_str()))
        };
        return Err(Failure::InvalidParams(format!("There is no argument `{}`. {hint}", shortened(&unknown))));
    }
    let mut blocks = Vec::new();
    for resource in prompt.attachments.iter().map(|&position| &call.endpoint.resources[position]) {
        blocks.push(content_of(call, resource, &[]).await?.to_block(&resource.uri));
    }
    blocks.push(
        json!({ "type": "text", "text": prompt.render(|name| Some(arguments.get(name)?.to_plain().into_owned())) }),
    );
    let messages: Vec<_> = blocks.into_iter().map(|content| json!({ "role": "user", "content": content })).collect();
    Ok(without_nulls(json!({ "description": prompt.config.description, "messages": messages })).to_string())
}

pub async fn read_resource(call: &Arc<Call>, request: &Request<'_>) -> Result<String, Failure> {
    let uri = request
        .uri
        .and_then(Json::as_str)
        .ok_or_else(|| Failure::InvalidParams("`params.uri` must be a string.".into()))?;
    let matches = call.endpoint.resources.iter().filter_map(|resource| Some((resource, resource.values_in(&uri)?)));
    let Some((resource, values)) = matches.min_by_key(|(_, values)| values.len()) else {
        return Err(Failure::UnknownResource(uri.into_owned()));
    };
    let mut contents = content_of(call, resource, &values).await?.to_resource(&uri);
    if let Some(media_type) = &resource.media_type {
        contents["mimeType"] = media_type.as_str().into();
    }
    Ok(json!({ "contents": [contents] }).to_string())
}

async fn content_of(call: &Arc<Call>, resource: &Resource, values: &[String]) -> Result<Content, Failure> {
    match &resource.source {
        Source::Fixed(bytes) => Ok(Content::of_file(bytes, resource.media_type.as_deref().unwrap_or_default())),
        Source::Upstream(tool) => {
            let arguments = json::object(
                tool.inputs.all.iter().zip(values).map(|(input, value)| (&input.argument, json::quote(value))),
            );
            Ok(call.run(tool, Json::trusted(&arguments)).await?.content)
        }
    }
}

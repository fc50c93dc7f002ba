//! `resources/read`.

use std::sync::Arc;

use serde_json::json;

use super::message::Request;
use crate::call::{self, Content, Failure, Scope};
use crate::catalog::resource::{Resource, Source};
use crate::support::json::{self, Json};

pub async fn read(scope: &Arc<Scope>, request: &Request<'_>) -> Result<String, Failure> {
    let uri = request
        .uri
        .and_then(Json::as_str)
        .ok_or_else(|| Failure::InvalidParams("`params.uri` must be a string.".into()))?;
    let matches = scope.endpoint.resources.iter().filter_map(|resource| Some((resource, resource.values_in(&uri)?)));
    let Some((resource, values)) = matches.min_by_key(|(_, values)| values.len()) else {
        return Err(Failure::UnknownResource(uri.into_owned()));
    };
    let mut contents = content_of(scope, resource, &values).await?.to_resource(&uri);
    if let Some(media_type) = &resource.media_type {
        contents["mimeType"] = media_type.as_str().into();
    }
    Ok(json!({ "contents": [contents] }).to_string())
}

pub async fn content_of(scope: &Arc<Scope>, resource: &Resource, values: &[String]) -> Result<Content, Failure> {
    match &resource.source {
        Source::Fixed(bytes) => Ok(Content::of_file(bytes, resource.media_type.as_deref().unwrap_or_default())),
        Source::Upstream(tool) => {
            let arguments = json::object(
                tool.inputs.all.iter().zip(values).map(|(input, value)| (&input.argument, json::quote(value))),
            );
            call::read_resource(scope, tool, Json::trusted(&arguments)).await
        }
    }
}

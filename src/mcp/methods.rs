//! What each MCP method does.

use std::sync::Arc;

use http::HeaderValue;
use serde_json::{Value, json};

use super::exchange::Exchange;
use super::message::{Method, Request, VERSIONS};
use super::reply::{Response, server_info};
use super::{Delivery, headers, library, stream};
use crate::call::{Call, Era, Failure, Session, ToolResult};
use crate::catalog::{Action, Endpoint, Tool};
use crate::json;
use crate::problem::shortened;

pub enum Outcome {
    Tool(ToolResult),
    /// A JSON object.
    Result(String),
    /// A JSON object that a modern client may keep for a while.
    Cacheable(String),
    Initialized(String, Option<HeaderValue>),
    Stream(Response),
}

pub async fn dispatch(exchange: &mut Exchange<'_>, delivery: Delivery<'_>) -> Result<Outcome, Failure> {
    let (visit, request) = (exchange.visit, exchange.request);
    let (era, version) = headers::negotiate(visit.headers, request)?;
    (exchange.is_modern, exchange.version) = (era == Era::Modern, version);
    let is_initialize = request.method == Method::Initialize;
    if is_initialize && matches!(delivery, Delivery::InBatch) {
        return Err(Failure::InvalidRequest("`initialize` cannot be part of a batch.".into()));
    }
    if request.method == Method::CallTool {
        exchange.tool = visit.endpoint.tool(&request.required_name()?);
    }
    let needs_all_tools = match exchange.tool {
        Some(tool) => matches!(tool.action, Action::Discovery(_)),
        None => matches!(request.method, Method::CallTool | Method::ListTools),
    };
    if needs_all_tools && !visit.endpoint.is_ready {
        return Err(Failure::NotReady);
    }
    // A stop waits for one call per connection, not for a batch's worth.
    if matches!(delivery, Delivery::InBatch) && visit.gateway.stopping.is_cancelled() {
        return Err(Failure::Stopping);
    }
    // A client that starts again may still send the id of the session that it lost.
    let call = &*exchange.call.insert(Call::open(visit, era, !is_initialize, &exchange.trace, exchange.started).await?);
    call.limit().await?;
    // The shop itself checks the key of a call that reaches it.
    if is_initialize || (exchange.tool.and_then(Tool::route).is_none() && call.has_own_access_key()) {
        Box::pin(call.check_access_key()).await?;
    }
    if request.method != Method::CallTool {
        return Box::pin(other_method(call, request, version, delivery)).await;
    }

    let Some(tool) = exchange.tool else {
        return Err(Failure::InvalidParams(format!("Tool not found: \"{}\".", shortened(&request.required_name()?))));
    };
    let arguments = request.argument_object()?;
    if era == Era::Modern {
        headers::check_mirrors(visit.headers, tool, arguments)?;
    }
    let (tool, arguments) = call.resolve(visit.endpoint, tool, arguments)?;
    exchange.tool = Some(tool);
    call.run(tool, arguments).await.map(Outcome::Tool)
}

async fn other_method(
    call: &Arc<Call>,
    request: &Request<'_>,
    version: &str,
    delivery: Delivery<'_>,
) -> Result<Outcome, Failure> {
    let endpoint = &call.endpoint;
    let resources = |are_templates| endpoint.resources.iter().filter(move |it| it.is_template() == are_templates);
    match (request.method, call.era, delivery) {
        (Method::Initialize, Era::Legacy, _) => {
            let mut result = introduction(endpoint, Era::Legacy);
            result["protocolVersion"] = version.into();
            result["serverInfo"] = server_info(endpoint);
            Ok(Outcome::Initialized(result.to_string(), Session::start(call).await?))
        }
        (Method::Discover, Era::Modern, _) => {
            let mut result = introduction(endpoint, Era::Modern);
            result["supportedVersions"] = json!(VERSIONS);
            Ok(Outcome::Cacheable(result.to_string()))
        }
        (Method::Ping, Era::Legacy, _) => Ok(Outcome::Result("{}".into())),
        (Method::Listen, Era::Modern, Delivery::Alone(limits)) => {
            stream::for_subscription(call, request, limits).map(Outcome::Stream)
        }
        (Method::ListTools, ..) => list(request, "tools", call.listed_tools().into_iter().map(|tool| &tool.definition)),
        (Method::ListPrompts, ..) => {
            list(request, "prompts", endpoint.prompts.iter().map(|it| it.definition.to_string()))
        }
        (Method::ListResources, ..) => list(request, "resources", resources(false).map(|it| it.definition.to_string())),
        (Method::ListResourceTemplates, ..) => {
            list(request, "resourceTemplates", resources(true).map(|it| it.definition.to_string()))
        }
        (Method::GetPrompt, ..) => library::get_prompt(call, request).await.map(Outcome::Result),
        (Method::ReadResource, ..) => library::read_resource(call, request).await.map(Outcome::Cacheable),
        _ => {
            Err(Failure::UnknownMethod { method: request.method_name.to_string(), is_modern: call.era == Era::Modern })
        }
    }
}

/// Always one page, since several clients read no further.
fn list(request: &Request<'_>, key: &str, entries: impl Iterator<Item = impl AsRef<str>>) -> Result<Outcome, Failure> {
    if request.params.get("cursor").is_some() {
        return Err(Failure::InvalidParams(
            "Invalid value for pagination parameter \"cursor\": the list has one page.".into(),
        ));
    }
    Ok(Outcome::Cacheable(json::object([(key, json::list(entries))])))
}

fn introduction(endpoint: &Endpoint, era: Era) -> Value {
    // A legacy client needs a session's stream to be told of changes.
    let changes = json!({ "listChanged": era == Era::Modern || endpoint.session_idle.is_some() });
    let mut result = json!({ "capabilities": { "tools": changes } });
    for (capability, is_used) in
        [("prompts", !endpoint.prompts.is_empty()), ("resources", !endpoint.resources.is_empty())]
    {
        if is_used {
            result["capabilities"][capability] = json!({});
        }
    }
    let about_contexts =
        endpoint.upstream.platform.contexts().filter(|_| endpoint.session_idle.is_some()).map(|it| it.instructions());
    let about_discovery = endpoint.discovery.as_ref().map(|discovery| discovery.names.instructions(era == Era::Modern));
    let instructions: Vec<_> =
        [endpoint.instructions.as_deref(), about_contexts, about_discovery.as_deref()].into_iter().flatten().collect();
    if !instructions.is_empty() {
        result["instructions"] = instructions.join(" ").into();
    }
    result
}

//! `shopmcp call`.

use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::trial::Trial;
use super::{Exit, accept, parse_header, print};
use crate::call::{Content, Mode, ToolResult, Wire};
use crate::catalog::{Catalog, Endpoint, Loader, Tool};
use crate::support::json::{self, Json};
use crate::support::problem::{Severity, closest};

#[derive(clap::Args)]
pub struct Options {
    /// A name from `shopmcp tools`.
    tool: String,
    /// Text for a string argument, JSON for any other.
    #[arg(value_name = "NAME=VALUE")]
    arguments: Vec<String>,
    /// A header of the caller, such as "Store: AT".
    #[arg(short = 'H', long = "header", value_name = "HEADER", value_parser = parse_header)]
    headers: Vec<(HeaderName, HeaderValue)>,
    /// The endpoint's path, if several have this tool.
    #[arg(long, value_name = "PATH")]
    endpoint: Option<String>,
    /// Print the request to the shop, with secrets masked, and send nothing.
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(mut loader: Loader, options: Options) -> Exit {
    let mut loaded = loader.load(None);
    // Fetch documents only if the tool may depend on one, so that another endpoint's shop cannot delay the call.
    if loaded
        .catalog
        .as_ref()
        .is_some_and(|it| !it.is_ready() && !find(it, &options).is_ok_and(|(endpoint, _)| endpoint.is_ready))
    {
        loaded = loader.load_online(Severity::Warning).await;
    }
    let (catalog, _) = accept(loaded)?;
    let trial = Trial::with_shared_records(catalog)?;
    let catalog = trial.gateway.catalog();
    let (endpoint, tool) = find(&catalog, &options)?;
    let arguments = arguments_for(tool, &options.arguments)?;
    let headers = HeaderMap::from_iter(options.headers.iter().cloned());
    let mode = if options.dry_run { Mode::Preview } else { Mode::Send };
    let outcome = match trial.run((endpoint, tool), &headers, &arguments, mode).await {
        Ok(ToolResult { content: Content::Text { text, .. }, .. }) if options.dry_run && text.is_empty() => {
            print("This tool is not a single request to the shop.\n")
        }
        Ok(result) => show(&result),
        Err((_, Wire::Result(error))) => {
            show(&ToolResult::failed(&error, Some(tool))).and(Err("the call failed".into()))
        }
        Err((_, Wire::Refusal(refusal))) => {
            Err(format!("refused with HTTP {}: {}", refusal.status.as_u16(), refusal.message))
        }
    };
    trial.finish().await;
    outcome
}

fn find<'a>(catalog: &'a Catalog, options: &Options) -> Result<(&'a Arc<Endpoint>, &'a Tool), String> {
    let endpoints: Vec<_> = match &options.endpoint {
        Some(path) => vec![catalog.endpoint(path).ok_or_else(|| format!("there is no endpoint `{path}`"))?],
        None => catalog.endpoints.values().collect(),
    };
    let found: Vec<_> =
        endpoints.iter().filter_map(|&endpoint| Some((endpoint, endpoint.tool(&options.tool)?))).collect();
    match found[..] {
        [one] => Ok(one),
        [] => {
            let names = endpoints.iter().flat_map(|endpoint| &endpoint.tools).map(|tool| tool.name.as_str());
            let hint = closest(&options.tool, names)
                .map_or("See `shopmcp tools`.".into(), |meant| format!("Did you mean `{meant}`?"));
            Err(format!("there is no tool `{}`. {hint}", options.tool))
        }
        _ => {
            let paths: Vec<_> = found.iter().map(|(endpoint, _)| endpoint.path.as_str()).collect();
            Err(format!("`{}` is at {}. Choose with --endpoint.", options.tool, paths.join(" and ")))
        }
    }
}

/// A value is text if its argument takes that, so that the SKU `101` needs no quotes.
fn arguments_for(tool: &Tool, pairs: &[String]) -> Result<String, String> {
    let members = pairs.iter().map(|pair| {
        let (name, value) = pair.split_once('=').ok_or_else(|| format!("write the argument `{pair}` as name=value"))?;
        let input = tool.inputs.offered().find(|input| input.argument == name);
        let takes = |value: &Value| input.is_some_and(|input| input.validator.faults(name, value).is_empty());
        let is_json = value.parse::<Value>().is_ok_and(|parsed| takes(&parsed) || !takes(&value.into()));
        Ok((name, if is_json { value.to_owned() } else { json::quote(value) }))
    });
    members.collect::<Result<Vec<_>, String>>().map(json::object)
}

fn show(result: &ToolResult) -> Exit {
    let text = match &result.content {
        Content::Json(object) => indented(Json::trusted(&String::from_utf8_lossy(object)), 0),
        Content::Envelope { text, .. } => indented(Json::trusted(text), 0),
        Content::Text { text, .. } => {
            text.trim_end().replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}")
        }
        Content::Binary { media_type, bytes } => format!("({} bytes of {media_type})", bytes.len()),
    };
    print(&(text + "\n"))
}

/// Pretty-prints without parsing numbers, so that they keep every digit.
fn indented(value: Json<'_>, depth: usize) -> String {
    let members =
        value.members().map(|(key, member)| format!("{}: {}", json::quote(&key), indented(member, depth + 1)));
    let lines: Vec<_> = members.chain(value.items().map(|item| indented(item, depth + 1))).collect();
    if lines.is_empty() {
        return value.text().to_owned();
    }
    let (margin, (open, close)) = ("  ".repeat(depth), if value.is_list() { ('[', ']') } else { ('{', '}') });
    format!("{open}\n{margin}  {}\n{margin}{close}", lines.join(&format!(",\n{margin}  ")))
}

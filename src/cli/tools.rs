//! `shopmcp tools`.

use std::fmt::Write;

use serde_json::{Map, Value};

use super::{Exit, accept, counted, print};
use crate::catalog::{Endpoint, Loader};
use crate::support::problem::{Severity, printable};

#[derive(clap::Args)]
pub struct Options {
    /// Print each endpoint's MCP tool definitions.
    #[arg(long)]
    json: bool,
}

pub async fn run(mut loader: Loader, options: Options) -> Exit {
    let (catalog, _) = accept(loader.load_online(Severity::Warning).await)?;
    let endpoints = catalog.endpoints.values();
    if !options.json {
        return print(&endpoints.map(|endpoint| table(endpoint)).collect::<Vec<_>>().join("\n"));
    }
    let definitions =
        |endpoint: &Endpoint| endpoint.tools.iter().flat_map(|tool| tool.definition.parse::<Value>()).collect();
    let by_path: Map<_, _> = endpoints.map(|endpoint| (endpoint.path.clone(), definitions(endpoint))).collect();
    print(&format!("{:#}\n", Value::Object(by_path)))
}

fn table(endpoint: &Endpoint) -> String {
    let names =
        endpoint.tools.iter().map(|tool| &tool.name).chain(endpoint.unexposed.iter().map(|outline| &outline.name));
    let width = names.map(String::len).max().unwrap_or(0);
    let row = |name: &str, request: &str| format!("  {:width$}  {}\n", printable(name), printable(request));

    let mut text =
        format!("{} ({}): {}\n", endpoint.path, endpoint.upstream.base_url, counted(endpoint.tools.len(), "tool"));
    for tool in &endpoint.tools {
        let request = tool.route().map_or_else(|| "built in".into(), |route| route.label());
        text += &row(&tool.name, &format!("{request}{}", if tool.read_only { "" } else { "  (writes)" }));
    }
    if !endpoint.unexposed.is_empty() {
        let _ = writeln!(text, "\nNot exposed at {}. Add one under `tools:` with `operation: <name>`.", endpoint.path);
        text.extend(endpoint.unexposed.iter().map(|outline| row(&outline.name, &outline.request)));
    }
    text
}

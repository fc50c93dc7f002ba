//! Progressive discovery: toolsets, the search index, and the definitions of the tools that use them.

use std::collections::BTreeMap;

use http::Method;
use serde_json::{Value, json};

use super::names;
use super::search::{Entry, Index, Vocabulary};
use super::tool::{Action, DiscoveryAction, Tool, title_of};
use crate::operation::{Annotations, Operation, Parameter, Place};
use crate::support::problem::Location;

/// For tools without a tag.
const CATCH_ALL: &str = "other";

pub struct Discovery {
    /// Sorted by name.
    pub toolsets: Vec<Toolset>,
    /// Positions in it are those of the endpoint's tools.
    pub index: Index,
    pub names: ToolNames,
}

pub struct Toolset {
    pub name: String,
    /// Positions in the endpoint's tools, sorted by their names.
    pub tools: Vec<usize>,
}

impl Toolset {
    pub fn title(&self) -> String {
        names::title(&self.name) + " tools"
    }
}

pub struct ToolNames {
    pub search: String,
    pub list: String,
    pub enable: String,
    pub call_read: String,
    pub call_write: String,
}

impl Discovery {
    /// `operations` holds the one behind each of `tools`.
    pub fn new(platform: &str, tools: &[Tool], operations: &[Operation], synonyms: &[Vec<String>]) -> Self {
        let labels: Vec<_> = operations.iter().map(|operation| (title_of(operation), toolset_of(operation))).collect();
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for (position, tool) in
            tools.iter().enumerate().filter(|(_, tool)| !matches!(tool.action, Action::Discovery(_)))
        {
            members.entry(labels[position].1.clone()).or_default().push((&tool.name, position));
        }
        let toolsets = members.into_iter().map(|(name, mut members)| {
            members.sort();
            Toolset { name, tools: members.into_iter().map(|(_, position)| position).collect() }
        });
        let entries = tools.iter().zip(operations).zip(&labels).map(|((tool, operation), (title, toolset))| Entry {
            name: &tool.name,
            title,
            description: &operation.description,
            toolset,
            path: if tool.route().is_some() { &operation.path } else { "" },
            parameters: tool.inputs.offered().map(|input| input.argument.as_str()).collect(),
            read_only: tool.read_only,
        });
        Self {
            toolsets: toolsets.collect(),
            index: Index::new(entries, Vocabulary::new(synonyms)),
            names: ToolNames::new(platform),
        }
    }
}

fn toolset_of(operation: &Operation) -> String {
    operation.tags.first().and_then(|tag| names::slug(tag)).unwrap_or_else(|| CATCH_ALL.into())
}

impl ToolNames {
    pub fn new(platform: &str) -> Self {
        Self {
            search: format!("{platform}-tool-search"),
            list: format!("{platform}-toolsets-list"),
            enable: format!("{platform}-toolset-enable"),
            call_read: format!("{platform}-tool-call-read"),
            call_write: format!("{platform}-tool-call-write"),
        }
    }

    pub fn operations(&self) -> [(Operation, DiscoveryAction); 5] {
        let Self { search, list, enable, call_read, call_write } = self;
        let text = |description: &str| json!({ "type": "string", "description": description });
        let by_name = || {
            let arguments =
                json!({ "type": "object", "description": "That tool's arguments, as its inputSchema describes them." });
            vec![required("name", text("The tool's name, from a search.")), optional("arguments", arguments)]
        };
        let how_many =
            json!({ "type": "integer", "default": 3, "description": "How many tools to return, from 1 to 20." });
        let search_tool = built_in(
            search,
            "Tool Search",
            "Finds this server's tools for a task, including those that are not listed. Gives their full definitions, \
             best first.",
            vec![
                required("query", text("The task in a few words, such as \"add to cart\".")),
                optional("maxResults", how_many),
            ],
        );
        let list_tool = built_in(
            list,
            "List Toolsets",
            "Lists the toolsets, the tools in each, and whether it is enabled.",
            Vec::new(),
        );
        let enable_tool = built_in(
            enable,
            "Enable Toolset",
            "Adds the tools of one toolset to this session's tool list. Changes nothing in the shop.",
            vec![required("toolset", text(&format!("A name from {list}.")))],
        );
        let read_tool = built_in(
            call_read,
            "Call Read Tool",
            &format!("Calls a tool from {search} whose readOnlyHint is true."),
            by_name(),
        );
        let write_tool = Operation {
            annotations: Annotations::WRITE,
            ..built_in(
                call_write,
                "Call Write Tool",
                &format!("Calls a tool from {search} whose readOnlyHint is false."),
                by_name(),
            )
        };
        [
            (search_tool, DiscoveryAction::Search),
            (list_tool, DiscoveryAction::ListToolsets),
            (enable_tool, DiscoveryAction::EnableToolset),
            (read_tool, DiscoveryAction::CallRead),
            (write_tool, DiscoveryAction::CallWrite),
        ]
    }

    /// Server instructions that tell a model to search, since the tool list is incomplete.
    pub fn instructions(&self, is_stateless: bool) -> String {
        let (search, usage) = (&self.search, self.usage(is_stateless));
        format!(
            "The tool list is not the full catalogue. Before you decide that something cannot be done, call {search}. \
             {usage}"
        )
    }

    /// How to call a tool that is not listed.
    pub fn usage(&self, is_stateless: bool) -> String {
        let Self { list, enable, call_read, call_write, .. } = self;
        if is_stateless {
            format!(
                "Run a tool that is not listed with {call_read} or {call_write}, or connect with ?toolsets=a,b to \
                 list it."
            )
        } else {
            format!(
                "Call a tool by its name. If your client can only call listed tools, find its toolset with {list} and \
                 add it with {enable}."
            )
        }
    }
}

fn built_in(name: &str, title: &str, description: &str, parameters: Vec<Parameter>) -> Operation {
    Operation {
        title: Some(title.into()),
        description: description.into(),
        tags: vec!["discovery".into()],
        parameters,
        ..Operation::new(name, Method::GET, "/", Location::file("built-in tools"))
    }
}

fn optional(name: &str, schema: Value) -> Parameter {
    Parameter::new(name, Place::Query, schema)
}

fn required(name: &str, schema: Value) -> Parameter {
    Parameter { required: true, ..optional(name, schema) }
}

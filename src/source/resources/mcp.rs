//! The `mcp` key of an operation, checked as strictly as Spryker checks it.

use crate::operation::AnnotationOverrides;
use crate::support::problem::{Location, Problems, did_you_mean};
use crate::support::yaml::{Kind, Node};

const KEYS: [&str; 5] = ["name", "title", "description", "structuredContent", "annotations"];
const ANNOTATIONS: [&str; 5] = ["title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

#[derive(Default)]
pub struct Tool {
    pub name: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub structured_content: bool,
    pub annotations: AnnotationOverrides,
}

/// `None` for `mcp: false`, and for a value that is neither a boolean nor a map.
pub fn read(mcp: &Node, file: &Location, problems: &mut Problems) -> Option<Tool> {
    let mut checker = Checker { file, problems };
    if let Some(enabled) = mcp.as_bool() {
        return enabled.then(Tool::default);
    }
    if !is_map(mcp) {
        checker.wrong("mcp", mcp, "`true`, `false` or a map");
        return None;
    }
    let mut tool = Tool::default();
    for (key, value) in mcp.entries() {
        match key {
            "name" => tool.name = checker.name(value),
            "title" => tool.title = checker.text(key, value),
            "description" => tool.description = checker.text(key, value),
            "structuredContent" => tool.structured_content = checker.flag(key, value) == Some(true),
            "annotations" => tool.annotations = checker.annotations(value),
            _ => checker.unknown("`mcp` key", key, value, KEYS),
        }
    }
    Some(tool)
}

/// To PHP, `[]` is an empty map.
fn is_map(node: &Node) -> bool {
    matches!(node.kind, Kind::Map(_)) || node.kind == Kind::List(Vec::new())
}

struct Checker<'a> {
    file: &'a Location,
    problems: &'a mut Problems,
}

impl Checker<'_> {
    fn annotations(&mut self, node: &Node) -> AnnotationOverrides {
        if !is_map(node) {
            self.wrong("annotations", node, "a map, such as `{ readOnlyHint: true }`");
        }
        let mut given = AnnotationOverrides::default();
        for (key, value) in node.entries() {
            match key {
                "title" => given.title = self.text(key, value),
                "readOnlyHint" => given.read_only_hint = self.flag(key, value),
                "destructiveHint" => given.destructive_hint = self.flag(key, value),
                "idempotentHint" => given.idempotent_hint = self.flag(key, value),
                "openWorldHint" => given.open_world_hint = self.flag(key, value),
                _ => self.unknown("annotation", key, value, ANNOTATIONS),
            }
        }
        given
    }

    fn name(&mut self, node: &Node) -> Option<String> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        let name = (node.as_str()).filter(|name| (1..=128).contains(&name.len()) && name.bytes().all(is_allowed));
        if name.is_none() {
            self.wrong("name", node, "text of 1 to 128 letters, digits, `_`, `-` and `.`");
        }
        name.map(str::to_owned)
    }

    fn text(&mut self, key: &str, node: &Node) -> Option<String> {
        if node.as_str().is_none() {
            self.wrong(key, node, "text in quotes");
        }
        node.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn flag(&mut self, key: &str, node: &Node) -> Option<bool> {
        if node.as_bool().is_none() {
            self.wrong(key, node, "`true` or `false`");
        }
        node.as_bool()
    }

    /// A key without a value counts as absent.
    fn wrong(&mut self, key: &str, node: &Node, expected: &str) {
        if node.kind != Kind::Null {
            let cause = format!("`{key}` cannot be {}", node.to_json());
            self.problems.error(self.file.at(node.line), cause, format!("Write {expected}."));
        }
    }

    fn unknown(&mut self, what: &str, key: &str, node: &Node, known: [&str; 5]) {
        let cause = format!("unknown {what} `{key}`");
        self.problems.error(self.file.at(node.line), cause, did_you_mean(key, known));
    }
}

//! Files of one name, merged layer by layer into one resource, as Spryker's generator does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::discovery::{FileKind, classify, is_vendored, slashed};
use super::properties::wire_name;
use super::route::listed_parameters;
use super::{flag, text};
use crate::support::problem::{Location, Problems};
use crate::support::yaml::{self, Kind, Node};

#[derive(Default)]
pub struct Resource {
    /// Without `.resource.yml`.
    pub file_name: String,
    /// The keys under `resource:`, except `properties` and `operations`.
    pub keys: Node,
    pub properties: Node,
    pub operations: IndexMap<String, Declared>,
    /// Validation constraints by method, then by field.
    pub rules: Node,
}

/// An operation, from the last file that declares it.
pub struct Declared {
    pub node: Node,
    pub origin: Location,
}

impl Declared {
    /// Whether it is worth warning about: the shop's team cannot change a vendor's operation that has no `mcp`.
    pub fn is_project_owned(&self) -> bool {
        !is_vendored(&self.origin.file) || self.node.get("mcp").is_some()
    }
}

/// A resource that is left out, since one of its files is broken.
pub struct Unread {
    pub file_name: String,
    /// The short names that it may have, judged by its file name and its readable files.
    pub short_names: Vec<String>,
}

#[derive(Default)]
pub struct Merged {
    pub resources: Vec<Resource>,
    pub unread: Vec<Unread>,
    pub code_buckets: BTreeSet<String>,
}

impl Resource {
    /// The JSON:API type.
    pub fn short_name(&self) -> &str {
        text(&self.keys, "shortName").or(text(&self.keys, "name")).unwrap_or(&self.file_name)
    }

    pub fn identifiers(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.properties.entries().filter(|(_, property)| flag(property, "identifier") == Some(true))
    }

    /// The attribute that a JSON:API `id` stands for. Parts of a composite one are not restored.
    pub fn readable_identifier(&self) -> Option<String> {
        let [(name, property)] = self.identifiers().collect::<Vec<_>>()[..] else { return None };
        (flag(property, "readable") != Some(false)).then(|| wire_name(name, property).to_owned())
    }

    fn add(&mut self, schema: &Node, file: &Location, problems: &mut Problems) {
        warn_of_misplaced_mcp(schema, file, problems);
        for (key, value) in schema.entries() {
            match key {
                "operations" => self.add_operations(value, file, problems),
                "properties" => merge_properties(&mut self.properties, value),
                "mcp" => problems.warning(
                    file.at(value.line),
                    "`mcp` on a resource has no effect",
                    "Move it to a Get or GetCollection operation.",
                ),
                _ => merge_value(slot(&mut self.keys, key), value),
            }
        }
    }

    fn add_operations(&mut self, operations: &Node, file: &Location, problems: &mut Problems) {
        let listed = operations.items().iter().map(|node| (node.as_str(), node));
        for (map_key, node) in listed.chain(operations.entries().map(|(key, node)| (Some(key), node))) {
            let origin = file.at(node.line);
            warn_of_misplaced_mcp(node, file, problems);
            let Some(key) = text(node, "name").or(map_key).or(text(node, "type")) else {
                let (cause, remedy) = ("the operation has no `type`", "Add one, such as `type: Get`.");
                if node.get("mcp").is_some() {
                    problems.error(origin, cause, remedy);
                } else {
                    problems.warning(origin, cause, remedy);
                }
                continue;
            };
            let mut declared = Declared { node: node.clone(), origin };
            if node.get("type").is_none() {
                slot(&mut declared.node, "type").kind = Kind::Text(map_key.unwrap_or(key).to_owned());
            }
            if let Some(earlier) = self.operations.get(key) {
                warn_of_losses(key, earlier, &declared, problems);
            }
            self.operations.insert(key.to_owned(), declared);
        }
    }
}

fn warn_of_misplaced_mcp(owner: &Node, file: &Location, problems: &mut Problems) {
    if let Some(mcp) = owner.get("openapiContext").and_then(|context| context.get("mcp")) {
        let remedy = "Move it beside the `type` of a Get or GetCollection operation.";
        problems.warning(file.at(mcp.line), "`mcp` under `openapiContext` has no effect", remedy);
    }
}

fn is_set(operation: &Node, key: &str) -> bool {
    operation.get(key).is_some_and(|value| value.as_bool() != Some(false))
}

fn warn_of_losses(key: &str, earlier: &Declared, later: &Declared, problems: &mut Problems) {
    if earlier.origin.file == later.origin.file && is_set(&earlier.node, "mcp") {
        let cause = format!("`{key}` stands twice in this file, so the tool at {} is lost", earlier.origin);
        return problems.warning(later.origin.clone(), cause, "Give each of the two operations a `name` of its own.");
    }
    if !later.is_project_owned() {
        return;
    }
    let is_lost = |key: &&str| is_set(&earlier.node, key) && later.node.get(key).is_none();
    let loses_parameters = !listed_parameters(&earlier.node).is_empty()
        && later.node.get("openapiContext").and_then(|context| context.get("parameters")).is_none();
    let lost_keys = ["security", "uriTemplate", "mcp"].into_iter().filter(is_lost);
    for lost in lost_keys.chain(loses_parameters.then_some("openapiContext.parameters")) {
        problems.warning(
            later.origin.clone(),
            format!("`{key}` replaces the operation at {} and loses its `{lost}`", earlier.origin),
            format!("Operations are replaced whole: repeat `{lost}` here, or give this one a `name` of its own."),
        );
    }
}

/// Every resource, by file name.
pub fn resources(files: &[PathBuf], bucket: Option<&str>, problems: &mut Problems) -> Merged {
    let mut groups = BTreeMap::<&str, Vec<File>>::new();
    for path in files {
        if let Some((kind, name)) = classify(path) {
            groups.entry(name).or_default().push(File::read(path, kind));
        }
    }
    let mut merged = Merged::default();
    for (name, files) in groups {
        let values = |key| files.iter().filter_map(move |file| text(file.content.as_ref()?, key)).map(str::to_owned);
        merged.code_buckets.extend(values("codeBucket"));
        match merge(name, &files, bucket, problems) {
            Some(resource) => merged.resources.push(resource),
            None => {
                let short_names = values("shortName").chain([name.to_owned()]).collect();
                merged.unread.push(Unread { file_name: name.to_owned(), short_names });
            }
        }
    }
    merged
}

fn merge(name: &str, files: &[File], bucket: Option<&str>, problems: &mut Problems) -> Option<Resource> {
    let holds_tools = files.iter().any(|file| file.mentions_mcp);
    files.iter().for_each(|file| file.report(name, holds_tools, problems));
    // A partly read resource could have wrong routes or lack its `security`, so it is left out. If it has tools, the
    // load has failed already, and merging goes on only to report further problems.
    if !holds_tools && files.iter().any(|file| file.kind == FileKind::Resource && file.content.is_none()) {
        return None;
    }

    // A validation file belongs to the code bucket of the schema beside it.
    let bucket_of = |file: &File| {
        let is_beside = |other: &&File| other.path.parent() == file.path.parent();
        let schema = match file.kind {
            FileKind::Resource => Some(file),
            FileKind::Validation => files.iter().filter(is_beside).find(|other| other.kind == FileKind::Resource),
        };
        text(schema?.content.as_ref()?, "codeBucket").map(str::to_owned)
    };
    let mut layers: Vec<_> = files.iter().map(|file| (bucket_of(file), file)).collect();
    layers.retain(|(own, _)| own.is_none() || own.as_deref() == bucket);
    layers.sort_by_key(|(own, file)| (own.is_some(), Layer::of(file.path)));

    let mut resource = Resource { file_name: name.to_owned(), ..Resource::default() };
    for (_, file) in layers {
        let Some(content) = &file.content else { continue };
        match file.kind {
            FileKind::Resource => resource.add(content, &Location::file(file.path), problems),
            FileKind::Validation => {
                for (method, fields) in content.entries() {
                    merge_value(slot(&mut resource.rules, &method.to_lowercase()), fields);
                }
            }
        }
    }
    Some(resource)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Core,
    Feature,
    Project,
}

impl Layer {
    fn of(path: &Path) -> Self {
        let path = slashed(path);
        // The checkout itself may lie in a folder called `Pyz`.
        let inner = &path[path.rfind("/vendor/").unwrap_or(0)..];
        match (inner.rfind("/Pyz/"), inner.rfind("/SprykerFeature/")) {
            (None, None) => Self::Core,
            (project, feature) if project > feature => Self::Project,
            _ => Self::Feature,
        }
    }
}

struct File<'a> {
    path: &'a Path,
    kind: FileKind,
    /// For a resource schema, the map under `resource:`. `None` when the file is broken.
    content: Option<Node>,
    mentions_mcp: bool,
    problems: Problems,
}

impl<'a> File<'a> {
    fn read(path: &'a Path, kind: FileKind) -> Self {
        let file = Location::file(path);
        let mut problems = Problems::default();
        let source = yaml::read_text(path, &mut problems);
        let root = source.as_ref().and_then(|source| yaml::parse(source, &file, &mut problems));
        let content = match kind {
            FileKind::Resource => root.and_then(|root| schema(&root, &file, &mut problems)),
            FileKind::Validation => root,
        };
        let mentions_mcp = match &content {
            Some(schema) => schema.get("operations").is_some_and(has_tool),
            None => source.is_some_and(|source| source.lines().any(has_mcp_key)),
        };
        Self { path, kind, content, mentions_mcp, problems }
    }

    /// A broken file in an installed package does not stop the gateway, unless a tool depends on it.
    fn report(&self, name: &str, holds_tools: bool, problems: &mut Problems) {
        for problem in self.problems.iter().cloned() {
            let consequence = match self.kind {
                _ if !is_vendored(self.path) => None,
                FileKind::Resource if holds_tools => None,
                FileKind::Resource => Some(format!("The operations of `{name}` are left out.")),
                FileKind::Validation => Some("Its rules are left to the shop.".to_owned()),
            };
            match consequence {
                Some(consequence) => {
                    let remedy = format!("{consequence} Mend the file, or add its path to `exclude`.");
                    problems.warning(problem.location, problem.cause, remedy);
                }
                None => problems.error(problem.location, problem.cause, problem.remedy),
            }
        }
    }
}

fn has_tool(operations: &Node) -> bool {
    let mut all = operations.items().iter().chain(operations.entries().map(|(_, operation)| operation));
    all.any(|operation| is_set(operation, "mcp"))
}

/// For a file that cannot be parsed.
fn has_mcp_key(line: &str) -> bool {
    line.split_whitespace().take_while(|word| !word.starts_with('#')).any(|word| word.contains("mcp:"))
}

fn schema(root: &Node, file: &Location, problems: &mut Problems) -> Option<Node> {
    let Some(schema) = root.get("resource").filter(|node| matches!(node.kind, Kind::Map(_))) else {
        let remedy = "Start the file with `resource:` and indent `name`, `operations` and the rest under it.";
        problems.error(file.at(root.line.max(1)), "the file has no `resource` map", remedy);
        return None;
    };
    for (key, example) in [("operations", "- type: Get"), ("properties", "sku: { type: string }")] {
        let Some(node) = schema.get(key) else { continue };
        let fits = match &node.kind {
            Kind::Map(_) => true,
            Kind::List(items) => key == "operations" || items.is_empty(),
            _ => false,
        };
        if !fits {
            let remedy = format!("Write one entry a line under it, such as `{example}`.");
            problems.error(file.at(node.line), format!("`{key}` has the wrong form"), remedy);
        }
    }
    (!problems.has_errors()).then(|| schema.clone())
}

/// The value under `key`, made if need be. A node that is not a map becomes one.
fn slot<'a>(node: &'a mut Node, key: &str) -> &'a mut Node {
    if !matches!(node.kind, Kind::Map(_)) {
        node.kind = Kind::Map(IndexMap::new());
    }
    let Kind::Map(entries) = &mut node.kind else { unreachable!("it was just made a map") };
    entries.entry(key.to_owned()).or_default()
}

/// Lists are joined, maps merge one level deep, null changes nothing, and otherwise the later value wins.
fn merge_value(earlier: &mut Node, later: &Node) {
    match (&mut earlier.kind, &later.kind) {
        (_, Kind::Null) => {}
        (Kind::List(items), Kind::List(more)) => items.extend(more.iter().cloned()),
        (Kind::Map(entries), Kind::Map(more)) => entries.extend(more.clone()),
        _ => *earlier = later.clone(),
    }
}

fn merge_properties(earlier: &mut Node, later: &Node) {
    for (name, property) in later.entries() {
        let merged = slot(earlier, name);
        if flag(property, "replace") == Some(true) {
            *merged = Node::default();
        }
        merge_property(merged, property);
    }
}

fn merge_property(earlier: &mut Node, later: &Node) {
    for (key, value) in later.entries().filter(|(_, value)| value.kind != Kind::Null) {
        match key {
            "properties" => merge_properties(slot(earlier, key), value),
            "items" => merge_property(slot(earlier, key), value),
            _ => *slot(earlier, key) = value.clone(),
        }
    }
}

//! Following `$ref` within a document and to the files in its folder tree, never further.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::document::parse_tree;
use super::entries;
use crate::support::problem::{Location, Problems};
use crate::support::yaml;

const MAX_HOPS: usize = 32;
const OUTSIDE: &str = "only files in the document's own folder tree are followed";

/// The files that a document refers to, by their path from its folder, or why one cannot be read.
///
/// Such an error is reported only once an operation needs the file.
#[derive(Debug, Default)]
pub(super) struct ReferencedFiles(HashMap<String, Result<Value, String>>);

impl ReferencedFiles {
    /// Also rewrites every `$ref`, so that it means the same whichever file it stands in.
    pub fn load(document: &Path, root: &mut Value, files: &mut Vec<PathBuf>) -> Self {
        let folder = document.parent().unwrap_or(Path::new(""));
        let main = Path::new(document.file_name().unwrap_or_default());
        let mut wanted = Vec::new();
        rebase(root, main, main, &mut wanted);
        let mut loaded = HashMap::new();
        while let Some(file) = wanted.pop() {
            loaded.entry(file.to_string_lossy().into_owned()).or_insert_with(|| {
                let mut tree = read_inside(folder, &file, files)?;
                rebase(&mut tree, &file, main, &mut wanted);
                Ok(tree)
            });
        }
        Self(loaded)
    }
}

fn read_inside(folder: &Path, file: &Path, files: &mut Vec<PathBuf>) -> Result<Value, String> {
    let path = folder.join(file);
    let real = |path: &Path| path.canonicalize().map_err(|error| format!("cannot read it: {error}"));
    let target = real(&path)?;
    if !target.starts_with(real(&folder.join("."))?) || !target.is_file() {
        return Err(OUTSIDE.to_owned());
    }
    let mut problems = Problems::default();
    let tree =
        yaml::read_text(&path, &mut problems).and_then(|text| parse_tree(&text, &Location::file(&path), &mut problems));
    files.push(path);
    tree.map(|(tree, _)| tree)
        .ok_or_else(|| problems.iter().map(|problem| format!("{}: {}", problem.location, problem.cause)).collect())
}

fn rebase(value: &mut Value, file: &Path, main: &Path, wanted: &mut Vec<PathBuf>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, file, main, wanted)),
        Value::Object(members) => {
            if let Some(Value::String(reference)) = members.get_mut("$ref") {
                let (address, fragment) = split(reference);
                match locate(file, address) {
                    Some(target) if target == main => *reference = format!("#{fragment}"),
                    Some(target) => {
                        *reference = format!("{}#{fragment}", target.display());
                        wanted.push(target);
                    }
                    None => {}
                }
            }
            members.values_mut().for_each(|member| rebase(member, file, main, wanted));
        }
        _ => {}
    }
}

/// Where `address` leads from `file`, unless it is a URL or leaves the folder.
fn locate(file: &Path, address: &str) -> Option<PathBuf> {
    if address.is_empty() {
        return Some(file.to_owned());
    }
    if address.contains(':') {
        return None;
    }
    let mut target = file.parent()?.to_owned();
    for component in Path::new(&*percent_decode_str(address).decode_utf8_lossy()).components() {
        match component {
            Component::Normal(name) => target.push(name),
            Component::CurDir => {}
            Component::ParentDir if target.pop() => {}
            _ => return None,
        }
    }
    Some(target)
}

fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

pub(super) struct References<'d> {
    pub root: &'d Value,
    referenced: &'d ReferencedFiles,
    anchors: OnceCell<HashMap<String, &'d Value>>,
}

impl<'d> References<'d> {
    pub fn new(root: &'d Value, referenced: &'d ReferencedFiles) -> Self {
        Self { root, referenced, anchors: OnceCell::new() }
    }

    /// What one `$ref` points at.
    pub fn target(&self, reference: &str) -> Result<&'d Value, String> {
        let broken = |why: &str| format!("cannot follow `$ref: {reference:.200}`: {why}");
        let (file, fragment) = split(reference);
        let tree = match self.referenced.0.get(file) {
            _ if file.is_empty() => self.root,
            Some(tree) => tree.as_ref().map_err(|why| broken(why))?,
            None => return Err(broken(OUTSIDE)),
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let found = tree.pointer(&fragment).or_else(|| {
            let anchors = self.anchors.get_or_init(|| self.find_anchors());
            anchors.get(&format!("{file}#{fragment}")).copied()
        });
        found.ok_or_else(|| broken("nothing is there"))
    }

    /// `value`, or the end of its chain of `$ref`.
    pub fn resolve(&self, mut value: &'d Value) -> Result<&'d Value, String> {
        for _ in 0..MAX_HOPS {
            match value["$ref"].as_str() {
                Some(reference) => value = self.target(reference)?,
                None => return Ok(value),
            }
        }
        Err("a `$ref` leads back to itself".to_owned())
    }

    fn find_anchors(&self) -> HashMap<String, &'d Value> {
        let trees = self.referenced.0.iter();
        let mut open: Vec<_> = trees.filter_map(|(file, tree)| Some((file.as_str(), tree.as_ref().ok()?))).collect();
        open.push(("", self.root));
        let mut anchors = HashMap::new();
        while let Some((file, value)) = open.pop() {
            anchors.extend(value["$anchor"].as_str().map(|name| (format!("{file}#{name}"), value)));
            let children = entries(value).map(|(_, child)| child).chain(super::items(value));
            open.extend(children.map(|child| (file, child)));
        }
        anchors
    }
}

//! Which files hold the storefront's schemas.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::Search;

/// Folders from which Spryker loads nothing. Hidden ones are skipped too.
const SKIPPED: [&str; 5] = ["node_modules", "tests", "test", "_data", "_support"];
/// Large folders without source, where they stand beside a `composer.json`.
const SKIPPED_IN_PACKAGE: [&str; 3] = ["data", "public", "var"];

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Resource,
    Validation,
}

/// What a file holds, and the name by which it is grouped with others.
pub fn classify(path: &Path) -> Option<(FileKind, &str)> {
    let name = path.file_name()?.to_str()?;
    let name = name.strip_suffix(".yml").or_else(|| name.strip_suffix(".yaml"))?;
    match name.rsplit_once('.')? {
        (name, "resource") => Some((FileKind::Resource, name)),
        (name, "validation") => Some((FileKind::Validation, name)),
        _ => None,
    }
}

/// The resource schemas and their validation files, each once, sorted by path.
pub fn find(search: &Search) -> Vec<PathBuf> {
    scan(search).0
}

/// What [`find`] returns, and the entries of `exclude` that match no file.
pub fn scan(search: &Search) -> (Vec<PathBuf>, Vec<String>) {
    let mut walk = Walk::default();
    for path in &search.folders {
        if let Ok(real) = path.canonicalize() {
            walk.own.push_back(Entry { path: path.clone(), real, in_package: false });
        }
    }
    while let Some(folder) = walk.vendored.pop_front().or_else(|| walk.own.pop_front()) {
        walk.visit(&folder);
    }

    let is_unused = |fragment: &&String| !walk.files.iter().any(|file| file.lies_in(fragment));
    let unused = search.exclude.iter().filter(is_unused).cloned().collect();
    let wanted = walk.files.into_iter().filter(|file| {
        let is_loaded = !file.in_package || slashed(&file.path).contains("/resources/api/storefront/");
        let mut unwanted = search.exclude.iter().map(String::as_str).chain(["/resources/api/backend/"]);
        is_loaded && !unwanted.any(|fragment| file.lies_in(fragment))
    });
    let mut files: Vec<PathBuf> = wanted.map(|file| file.path).collect();

    let resource_names: HashSet<String> = (files.iter().filter_map(|path| classify(path)))
        .filter(|(kind, _)| *kind == FileKind::Resource)
        .map(|(_, name)| name.to_owned())
        .collect();
    files.retain(|path| classify(path).is_some_and(|(_, name)| resource_names.contains(name)));
    // Sorted as text, as Spryker does: `cart-notes/` comes before `cart/`.
    files.sort_by_cached_key(|path| slashed(path));
    (files, unused)
}

/// The path with `/` before each of its parts, on any system.
pub fn slashed(path: &Path) -> String {
    format!("/{}", path.to_string_lossy().replace('\\', "/"))
}

pub fn is_vendored(path: &Path) -> bool {
    path.iter().any(|part| part == "vendor")
}

struct Entry {
    path: PathBuf,
    /// With links resolved.
    real: PathBuf,
    /// Below a `composer.json`, where only `resources/api/storefront` counts.
    in_package: bool,
}

impl Entry {
    fn lies_in(&self, fragment: &str) -> bool {
        let fragment = fragment.replace('\\', "/");
        !fragment.is_empty() && [&self.path, &self.real].iter().any(|path| slashed(path).contains(&fragment))
    }
}

/// Breadth first and `vendor` first, so that a linked package is known by the path that Spryker sees.
#[derive(Default)]
struct Walk {
    vendored: VecDeque<Entry>,
    own: VecDeque<Entry>,
    seen: HashSet<PathBuf>,
    files: Vec<Entry>,
}

impl Walk {
    fn visit(&mut self, folder: &Entry) {
        if !self.seen.insert(folder.real.clone()) {
            return;
        }
        // A checkout has folders that only its web server may read.
        let Ok(listing) = fs::read_dir(&folder.path) else { return };
        let mut is_package = false;
        let mut children = Vec::new();
        for child in listing.flatten() {
            let (name, Ok(kind)) = (child.file_name(), child.file_type()) else { continue };
            is_package |= name == "composer.json";
            let is_hidden = name.as_encoded_bytes().starts_with(b".");
            if !is_hidden && (!kind.is_file() || classify(Path::new(&name)).is_some()) {
                children.push((name, kind));
            }
        }
        children.sort_by(|a, b| a.0.cmp(&b.0));

        for (name, mut kind) in children {
            let (path, mut real) = (folder.path.join(&name), folder.real.join(&name));
            if kind.is_symlink() {
                let (Ok(target), Ok(metadata)) = (path.canonicalize(), path.metadata()) else {
                    continue;
                };
                (real, kind) = (target, metadata.file_type());
            }
            let is_among = |names: &[&str]| names.iter().any(|skipped| name == *skipped);
            let is_skipped = is_among(&SKIPPED) || (is_package && is_among(&SKIPPED_IN_PACKAGE));
            // A link to a parent would lead out of the search.
            let leads_up = folder.real.starts_with(&real);
            if kind.is_file() {
                if classify(&path).is_some() && self.seen.insert(real.clone()) {
                    let in_package = folder.in_package || (is_package && is_vendored(&path));
                    self.files.push(Entry { path, real, in_package });
                }
            } else if kind.is_dir() && !is_skipped && !leads_up {
                let queue = if is_vendored(&path) { &mut self.vendored } else { &mut self.own };
                queue.push_back(Entry { path, real, in_package: folder.in_package || is_package });
            }
        }
    }
}

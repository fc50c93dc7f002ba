//! The paths of a document's servers. Their hosts are never used.

use std::net::Ipv4Addr;

use serde_json::Value;

use super::{Api, entries, text};
use crate::support::problem::Problems;

impl Api {
    /// Prefixes each route with its server's path. A path in the upstream's `url` replaces the document's base path.
    pub fn prefix_routes(&mut self, url_has_path: bool, problems: &mut Problems) {
        let covered = if url_has_path { self.base_path.as_str() } else { "" };
        self.operations.retain_mut(|operation| {
            let full = operation.server_path.as_ref().unwrap_or(&self.base_path);
            let rest = full.strip_prefix(covered).filter(|rest| rest.is_empty() || rest.starts_with('/'));
            match rest {
                Some(rest) => operation.path.insert_str(0, rest),
                None => problems.warning(
                    operation.origin.clone(),
                    format!("`{}` is left out: its server's path `{full}/` is not below `{covered}/`", operation.name),
                    "Take the path out of the upstream's `url`, so that each operation gets that of its server.",
                ),
            }
            rest.is_some()
        });
    }
}

pub(super) fn base_path(root: &Value) -> String {
    first_path(root).unwrap_or_else(|| joined(text(&root["basePath"]).unwrap_or_default().split('/')))
}

/// The path of the first server of a document, a path item or an operation.
pub(super) fn first_path(owner: &Value) -> Option<String> {
    let server = &owner["servers"][0];
    let mut url = text(&server["url"])?.to_owned();
    for (name, variable) in entries(&server["variables"]) {
        let default = match &variable["default"] {
            Value::String(default) => default.clone(),
            Value::Number(default) => default.to_string(),
            _ => continue,
        };
        url = url.replace(&format!("{{{name}}}"), &default);
    }
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let (from_host, has_host) = match url.split_once("://").map(|(_, rest)| rest) {
        Some(rest) => (rest, true),
        None if url.starts_with("//") => (url.trim_start_matches('/'), true),
        None => (url, url.split('/').next().is_some_and(is_host)),
    };
    Some(joined(from_host.split('/').skip(usize::from(has_host))))
}

/// People also write `shop.example/api` and `{host}/api`, while `v1.0` and `index.php/api` are paths.
fn is_host(segment: &str) -> bool {
    let is_domain = |ending: &str| ending != "php" && ending.starts_with(char::is_alphabetic);
    segment.contains([':', '{'])
        || segment.parse::<Ipv4Addr>().is_ok()
        || segment.rsplit_once('.').is_some_and(|(_, ending)| is_domain(ending))
}

fn joined<'a>(segments: impl Iterator<Item = &'a str>) -> String {
    segments.filter(|segment| !matches!(*segment, "" | "." | "..")).flat_map(|segment| ["/", segment]).collect()
}

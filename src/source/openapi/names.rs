//! Tool names that every client accepts, and that do not depend on the order of the document.

use std::collections::{HashMap, HashSet};

use http::Method;

use crate::operation::Operation;
use crate::support::fingerprint::Fingerprint;
use crate::support::problem::Problems;

const MAX_LENGTH: usize = 64;
const SUFFIX_LENGTH: usize = 8;

/// The name that an operation gets unless another has the same.
pub(super) fn preferred(id: Option<&str>, method: &Method, path: &str) -> String {
    let from_route = || {
        let route = format!("{} {}", method.as_str().to_lowercase(), path.replace('{', " by "));
        (sanitise(&route), route)
    };
    let from_id = id.map(|id| (sanitise(id), id.to_owned())).filter(|(name, _)| !name.is_empty());
    let (name, source) = from_id.unwrap_or_else(from_route);
    if name.len() > MAX_LENGTH { with_suffix(&name, &source) } else { name }
}

fn sanitise(text: &str) -> String {
    let pieces = text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-'));
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("_")
}

fn with_suffix(name: &str, source: &str) -> String {
    let digest = Fingerprint::of("tool name", &[source.as_bytes()]).to_string();
    format!("{name:.stem$}_{digest:.SUFFIX_LENGTH$}", stem = MAX_LENGTH - SUFFIX_LENGTH - 1)
}

/// On a clash, the one operation whose `operationId` is exactly the name keeps it. The others get a digest of their
/// route as a suffix, so that reordering the document never moves a name to another route.
pub(super) fn make_unique(operations: &mut Vec<Operation>, problems: &mut Problems) {
    let is_exact = |operation: &Operation| operation.operation_id.as_ref() == Some(&operation.name);
    let mut claims: HashMap<String, (usize, usize)> = HashMap::new();
    for operation in operations.iter() {
        let (all, exact) = claims.entry(operation.name.clone()).or_default();
        *all += 1;
        *exact += usize::from(is_exact(operation));
    }
    for operation in operations.iter_mut() {
        let (all, exact) = claims.get(&operation.name).copied().unwrap_or_default();
        if all == 1 || (exact == 1 && is_exact(operation)) {
            continue;
        }
        let route = format!("{} {}", operation.method, operation.path);
        let id = operation.operation_id.as_deref().unwrap_or_default();
        let name = with_suffix(&operation.name, &format!("{route} {id}"));
        problems.warning(
            operation.origin.clone(),
            format!("`{route}` is named `{name}`, since `{}` fits several operations", operation.name),
            "Give each operation an `operationId` of its own.",
        );
        operation.name = name;
    }
    // What still clashes is one route that the document describes twice under one id.
    let mut taken = HashSet::new();
    operations.retain(|operation| taken.insert(operation.name.clone()));
}

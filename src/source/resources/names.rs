//! Gives every operation a unique name.

use std::collections::HashMap;

use super::merge::Unread;
use crate::operation::Operation;
use crate::support::problem::Problems;

/// `stores` and `GetCollection` give `stores-get-collection`.
pub fn default_name(short_name: &str, operation_key: &str) -> String {
    format!("{short_name}-{}", split_at_capitals(operation_key, '-'))
}

/// In lower case, with `separator` before each inner capital.
pub fn split_at_capitals(word: &str, separator: char) -> String {
    let mut split = String::new();
    for character in word.chars() {
        if character.is_ascii_uppercase() && !split.is_empty() {
            split.push(separator);
        }
        split.push(character.to_ascii_lowercase());
    }
    split
}

/// Exposed operations keep their names. Any other whose name is ambiguous is named by its `Reference::id`.
pub fn make_unique(mut operations: Vec<Operation>, unread: &[Unread], problems: &mut Problems) -> Vec<Operation> {
    let mut tools = HashMap::new();
    operations.retain(|Operation { name, origin, exposed, .. }| {
        if *exposed && let Some(first) = tools.get(name) {
            problems.error(
                origin.clone(),
                format!("duplicate tool name `{name}`: it is declared at {first} and at {origin}"),
                "Give one of them another `mcp.name`, or `exclude` one of the files.",
            );
            return false;
        }
        tools.extend(exposed.then(|| (name.clone(), origin.clone())));
        true
    });

    let mut claims = HashMap::<String, usize>::new();
    for operation in &operations {
        let default_name = operation.reference.iter().map(|reference| &reference.default_name);
        for name in default_name.filter(|name| **name != operation.name).chain([&operation.name]) {
            *claims.entry(name.clone()).or_default() += 1;
        }
    }
    for Operation { name, reference, exposed, tags, .. } in &mut operations {
        let Some(reference) = reference else { continue };
        let resources = unread.iter().filter(|unread| unread.short_names.iter().any(|it| tags.contains(it)));
        reference.unread_resources = resources.map(|unread| unread.file_name.clone()).collect();
        if !*exposed && (claims.get(name) > Some(&1) || !reference.unread_resources.is_empty()) {
            name.clone_from(&reference.id);
        }
    }
    operations
}

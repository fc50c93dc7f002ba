//! A name of its own for every operation.

use std::collections::{HashMap, HashSet};

use crate::operation::Operation;
use crate::problem::Problems;

pub struct Candidate {
    pub operation: Operation,
    /// The default name with the file's name in place of the short name, for when the former is shared.
    pub name_by_file: String,
}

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

/// Tools keep their names. Other operations that share one are told apart by their files' names rather
/// than by their order, so that a new package does not turn a name under `tools:` to another route.
pub fn settle(candidates: Vec<Candidate>, problems: &mut Problems) -> Vec<Operation> {
    let mut claims = HashMap::<String, usize>::new();
    let mut tools = HashMap::new();
    let mut kept = Vec::new();
    for candidate in candidates {
        let Operation { name, origin, exposed, .. } = &candidate.operation;
        if *exposed {
            if let Some(first) = tools.get(name) {
                problems.error(
                    origin.clone(),
                    format!("duplicate tool name `{name}`: it is declared at {first} and at {origin}"),
                    "Give one of them another `mcp.name`, or `exclude` one of the files.",
                );
                continue;
            }
            tools.insert(name.clone(), origin.clone());
        }
        *claims.entry(name.clone()).or_default() += 1;
        kept.push(candidate);
    }

    let must_yield = |operation: &Operation| !operation.exposed && claims[&operation.name] > 1;
    let settled = kept.iter().map(|candidate| &candidate.operation).filter(|operation| !must_yield(operation));
    let mut taken: HashSet<String> = settled.map(|operation| operation.name.clone()).collect();
    let name_each = |Candidate { mut operation, name_by_file }| {
        if must_yield(&operation) {
            operation.name = name_by_file.clone();
            let mut number = 1;
            while !taken.insert(operation.name.clone()) {
                number += 1;
                operation.name = format!("{name_by_file}-{number}");
            }
        }
        operation
    };
    kept.into_iter().map(name_each).collect()
}

//! Choosing which operations become tools.

use crate::operation::Operation;

/// Exposes exactly the operations that a pattern matches, and returns the names, globs and tags that
/// matched none.
pub fn expose(operations: &mut [Operation], patterns: &[String]) -> Vec<String> {
    operations.iter_mut().for_each(|operation| operation.exposed = false);
    let mut unmatched = Vec::new();
    for pattern in patterns {
        let mut is_used = matches!(pattern.as_str(), "all" | "reads" | "none");
        for operation in operations.iter_mut().filter(|operation| matches(pattern, operation)) {
            operation.exposed = true;
            is_used = true;
        }
        if !is_used {
            unmatched.push(pattern.clone());
        }
    }
    unmatched
}

fn matches(pattern: &str, operation: &Operation) -> bool {
    let names = || std::iter::once(operation.name.as_str()).chain(operation.operation_id.as_deref());
    match pattern {
        "all" => true,
        "none" => false,
        "reads" => operation.annotations.read_only && !operation.handles_login,
        _ if names().any(|name| name == pattern) => true,
        _ if operation.handles_login => false,
        _ => match pattern.strip_prefix("tag:") {
            Some(tag) => operation.tags.iter().any(|own| own.eq_ignore_ascii_case(tag.trim())),
            None => names().any(|name| glob_matches(pattern, name)),
        },
    }
}

/// `*` stands for any run of characters and `?` for one.
fn glob_matches(glob: &str, name: &str) -> bool {
    let (glob, name): (Vec<char>, Vec<char>) = (glob.chars().collect(), name.chars().collect());
    let (mut in_glob, mut in_name) = (0, 0);
    let mut last_star = None;
    while let Some(&letter) = name.get(in_name) {
        match (glob.get(in_glob), last_star) {
            (Some('*'), _) => {
                in_glob += 1;
                last_star = Some((in_glob, in_name));
            }
            (Some(&wanted), _) if wanted == '?' || wanted == letter => {
                (in_glob, in_name) = (in_glob + 1, in_name + 1);
            }
            // Let the last star take one more character.
            (_, Some((after_star, taken))) => {
                (in_glob, in_name) = (after_star, taken + 1);
                last_star = Some((in_glob, in_name));
            }
            _ => return false,
        }
    }
    glob.iter().skip(in_glob).all(|&rest| rest == '*')
}

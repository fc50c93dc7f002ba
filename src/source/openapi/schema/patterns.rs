//! Regular expressions as a validator can use them.

use std::collections::HashMap;

use serde_json::json;

const PHP_DELIMITERS: [char; 4] = ['/', '#', '~', '%'];
const PHP_FLAGS: &str = "imsxADSUXJun";
/// The flags that can be dropped without making the pattern reject more values.
const HARMLESS_FLAGS: &str = "ADSUXJn";

/// Remembers each verdict, since compiling is slow and documents repeat their patterns.
#[derive(Default)]
pub(super) struct Patterns(HashMap<String, Option<String>>);

impl Patterns {
    /// `None` when the pattern is better left to the shop.
    pub fn usable(&mut self, written: &str) -> Option<String> {
        let verdict = self.0.entry(written.to_owned()).or_insert_with(|| {
            let pattern = without_delimiters(written)?;
            // A stray quote after the closing anchor would refuse every value.
            let unquoted = pattern.trim_end_matches(['\'', '"']);
            let pattern = if unquoted.ends_with('$') { unquoted } else { pattern };
            let compiles = jsonschema::draft202012::new(&json!({"pattern": pattern})).is_ok();
            compiles.then(|| pattern.to_owned())
        });
        verdict.clone()
    }
}

/// PHP writes `/^\d+$/u`.
fn without_delimiters(written: &str) -> Option<&str> {
    let delimited = PHP_DELIMITERS
        .iter()
        .find_map(|&delimiter| written.strip_prefix(delimiter)?.rsplit_once(delimiter))
        .filter(|(_, flags)| flags.chars().all(|flag| PHP_FLAGS.contains(flag)));
    let Some((pattern, flags)) = delimited else { return Some(written) };
    // With `u`, PHP's classes also match beyond ASCII.
    let has_classes = ["\\w", "\\b", "[:"].iter().any(|class| pattern.contains(class));
    let is_harmless = |flag| HARMLESS_FLAGS.contains(flag) || (flag == 'u' && !has_classes);
    flags.chars().all(is_harmless).then_some(pattern)
}

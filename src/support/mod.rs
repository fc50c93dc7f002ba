//! Small parts that know nothing of shops or of MCP.

pub mod fingerprint;
pub mod json;
pub mod keyring;
pub mod problem;
pub mod slots;
pub mod stored;
#[cfg(test)]
pub mod testing;
pub mod time;
pub mod yaml;

/// For a pattern that stands in the source.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a pattern in the source is valid")
}

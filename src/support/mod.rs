//! Small parts that know nothing of shops or of MCP.

pub mod fingerprint;
pub mod http_client;
pub mod json;
pub mod keyring;
pub mod memory;
pub mod network;
pub mod pool;
pub mod problem;
pub mod process;
pub mod reminder;
pub mod secrets;
pub mod stored;
#[cfg(test)]
pub mod testing;
pub mod time;
pub mod tls;
pub mod yaml;

/// Compiles a regex literal. Panics if it is invalid, so it is not for outside input.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a pattern in the source is valid")
}

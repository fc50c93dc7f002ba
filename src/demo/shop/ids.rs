//! Identifiers and tokens.

use rand::distr::{Alphanumeric, SampleString};

use crate::support::fingerprint::Fingerprint;

/// 32 hex digits that are the same in every run.
pub fn stable(kind: &str, key: &str) -> String {
    Fingerprint::of(kind, &[key.as_bytes()]).to_string()
}

/// 32 random hex digits.
pub fn random() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// 32 random letters and digits.
pub fn token() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 32)
}

/// 32 hex digits in the groups of a UUID.
pub fn dashed(hex: &str) -> String {
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| hex.get(group).unwrap_or_default()).join("-")
}

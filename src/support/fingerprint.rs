//! Fixed-size keys for data that is identified by a secret, or by a caller's text of any length.

use std::fmt;

use aws_lc_rs::digest::{Context, SHA256};

/// A digest that is the same on every replica and reveals nothing of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u128);

impl Fingerprint {
    /// `kind` separates uses of equal parts. Stored keys depend on this function, so its output must never change.
    pub fn of(kind: &str, parts: &[&[u8]]) -> Self {
        let mut context = Context::new(&SHA256);
        for part in std::iter::once(&kind.as_bytes()).chain(parts) {
            context.update(&(part.len() as u32).to_be_bytes());
            context.update(part);
        }
        Self(context.finish().as_ref()[..16].iter().fold(0, |number, &byte| number << 8 | u128::from(byte)))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

//! Spryker.

pub mod corrections;
pub mod flatten;

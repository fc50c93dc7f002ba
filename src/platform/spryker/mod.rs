//! Spryker.

pub mod corrections;

//! Shopware.

pub mod corrections;

//! What is particular to each kind of shop.

pub mod shopware;
pub mod spryker;

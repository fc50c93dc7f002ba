//! An MCP gateway for unmodified Spryker, Shopware and OpenAPI shops.
//!
//! `docs/architecture.md` is the map.

pub mod auth;
pub mod catalog;
#[cfg(feature = "demo")]
pub mod demo;
pub mod fingerprint;
pub mod operation;
pub mod platform;
pub mod problem;
pub mod source;
pub mod store;
pub mod yaml;

//! An MCP gateway for unmodified Spryker, Shopware and OpenAPI shops.
//!
//! `docs/architecture.md` is the map.

pub mod auth;
pub mod call;
pub mod catalog;
pub mod cli;
pub mod config;
#[cfg(feature = "demo")]
pub mod demo;
pub mod fingerprint;
pub mod gateway;
pub mod json;
pub mod mcp;
pub mod operation;
pub mod platform;
pub mod problem;
pub mod server;
pub mod shopper;
pub mod slots;
pub mod source;
pub mod store;
pub mod telemetry;
#[cfg(test)]
mod testing;
pub mod upstream;
pub mod yaml;

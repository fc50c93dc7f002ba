//! Readers that turn a shop's own descriptions, and `tools:`, into operations.

pub mod declared;
pub mod openapi;
pub mod resources;

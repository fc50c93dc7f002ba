//! What the shopper tools need from a platform.

pub trait Storefront: Sync {}

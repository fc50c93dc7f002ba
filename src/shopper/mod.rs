//! Ready-made tools for shopping, the same on every platform.

/// An endpoint's shopper settings, compiled.
pub struct Shopper;

#[derive(Clone, Copy)]
pub enum ShopperTool {}

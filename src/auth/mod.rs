//! Who a caller is.

pub mod jwt;

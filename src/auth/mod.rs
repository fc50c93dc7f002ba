//! Who a caller is.

pub mod jwt;
pub mod sign_in;

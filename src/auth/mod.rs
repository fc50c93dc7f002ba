//! Who a caller is.

pub mod jwt;
pub mod keyring;
pub mod sign_in;

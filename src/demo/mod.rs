//! `shopmcp demo`.

pub mod shop;

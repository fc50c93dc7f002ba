//! Operations compiled into tools.

pub mod search;

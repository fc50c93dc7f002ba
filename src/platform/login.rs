//! What sign-in needs from a platform.

pub trait Login: Sync {}

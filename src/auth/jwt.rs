//! Access tokens that the shop signed.

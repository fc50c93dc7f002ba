//! Spryker resource schemas.

//! Logging a customer in to Spryker.

use super::Spryker;
use crate::platform::login::Login;

impl Login for Spryker {}

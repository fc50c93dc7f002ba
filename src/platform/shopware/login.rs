//! Logging a customer in to Shopware.

use super::Shopware;
use crate::platform::login::Login;

impl Login for Shopware {}

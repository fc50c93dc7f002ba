//! Catalog, cart and checkout on Spryker.

use super::Spryker;
use crate::platform::storefront::Storefront;

impl Storefront for Spryker {}

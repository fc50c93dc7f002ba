//! Catalog, cart and checkout on Shopware.

use super::Shopware;
use crate::platform::storefront::Storefront;

impl Storefront for Shopware {}

//! Who is shopping, where to, and at which prices.

use serde_json::Value;

use super::accounts::{Account, account_id};
use super::countries::{self, CountryState};
use super::sessions::Context;
use crate::demo::shop::catalog::{Catalog, Language, Variant};
use crate::demo::shop::pricing::{Country, Pricing};
use crate::demo::shop::{BEN, Settings};

/// The SKU, and its price in gross euro cents.
const BENS_PRICE: (&str, i64) = ("108_1", 2975);

/// Everything that texts and prices depend on.
pub struct Visit<'a> {
    pub shop_url: &'a str,
    pub catalog: &'a Catalog,
    pub settings: Settings,
    pub context: Context,
    /// The header's language, else the context's.
    pub language: Language,
    pub account: Option<Account>,
}

impl Visit<'_> {
    pub fn pricing(&self) -> Pricing {
        let tax_free = self.is_tax_free();
        Pricing { currency: self.context.currency, net: tax_free || self.has_net_prices(), tax_free }
    }

    pub fn tax_status(&self) -> &'static str {
        match self.pricing() {
            Pricing { tax_free: true, .. } => "tax-free",
            Pricing { net: true, .. } => "net",
            _ => "gross",
        }
    }

    pub fn has_net_prices(&self) -> bool {
        self.settings.net_prices || self.has_own_prices()
    }

    pub fn has_own_prices(&self) -> bool {
        self.settings.own_prices_for_ben && self.account.as_ref().is_some_and(|account| account.id == account_id(&BEN))
    }

    /// A price that a rule gives to this customer alone.
    pub fn own_price(&self, variant: &Variant) -> Option<i64> {
        (variant.sku == BENS_PRICE.0 && self.has_own_prices()).then_some(BENS_PRICE.1)
    }

    /// What one costs when `quantity` are bought, in gross euro cents.
    pub fn unit_price(&self, variant: &Variant, quantity: u32) -> i64 {
        self.own_price(variant).unwrap_or_else(|| variant.unit_price(quantity))
    }

    /// Signed in, and not as a guest.
    pub fn is_customer(&self) -> bool {
        self.account.as_ref().is_some_and(|account| !account.is_guest())
    }

    pub fn billing_address(&self) -> Option<&Value> {
        let account = self.account.as_ref()?;
        account.address(self.context.billing_address.as_ref().unwrap_or(&account.billing_address))
    }

    pub fn shipping_address(&self) -> Option<&Value> {
        let account = self.account.as_ref()?;
        account.address(self.context.shipping_address.as_ref().unwrap_or(&account.shipping_address))
    }

    /// An address outranks the context's state, and that state outranks the context's country, even one set later.
    pub fn country(&self) -> &'static Country {
        let of_address = self.shipping_address().and_then(|address| countries::find(&address["countryId"]));
        of_address.or(self.context.state.map(|state| state.country)).unwrap_or(self.context.country)
    }

    pub fn state(&self) -> Option<&'static CountryState> {
        self.shipping_address().map_or(self.context.state, |address| countries::find_state(&address["countryStateId"]))
    }

    fn is_tax_free(&self) -> bool {
        let vat_ids = self.account.as_ref().map(|account| account.business.vat_ids.as_slice()).unwrap_or_default();
        !vat_ids.is_empty()
            && countries::exempts_businesses(self.settings, self.country())
            && vat_ids.iter().all(|id| countries::is_austrian_vat_id(id))
    }
}

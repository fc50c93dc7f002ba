//! What a registration says about a business.

use serde_json::{Value, json};

use super::countries;
use super::error::Error;
use crate::demo::shop::Settings;
use crate::demo::shop::wire::{entries, filled};

#[derive(Clone, Default)]
pub struct Business {
    pub is_declared: bool,
    pub company: Option<String>,
    pub vat_ids: Vec<String>,
}

impl Business {
    /// The company is taken from an address, never from the top level. Without one, the VAT ids are silently dropped.
    pub fn read(form: &Value) -> Self {
        if form["accountType"] != "business" {
            return Self::default();
        }
        let company = filled(&form["billingAddress"]["company"]).or(filled(&form["shippingAddress"]["company"]));
        let vat_ids = vat_ids(form).filter(|_| company.is_some()).map(str::to_owned).collect();
        Self { is_declared: true, company: company.map(str::to_owned), vat_ids }
    }
}

/// VAT ids must have the form of the country delivered to; in 6.5, of the country billed.
pub fn violations(form: &Value, settings: Settings) -> Vec<Error> {
    let is_billing = settings.version_6_5 || form["shippingAddress"].is_null();
    let country = countries::find(&form[if is_billing { "billingAddress" } else { "shippingAddress" }]["countryId"]);
    if form["accountType"] != "business" || !country.is_some_and(|it| countries::exempts_businesses(settings, it)) {
        return Vec::new();
    }
    let violation = |id| {
        let detail = format!("The format of vatId \"{id}\" is not correct.");
        Error::violation("VAT_ID_FORMAT_NOT_CORRECT", "/vatIds", &detail)
            .with(json!({"{{ vatId }}": format!("\"{id}\"")}))
    };
    vat_ids(form).filter(|id| !countries::is_austrian_vat_id(id)).map(violation).collect()
}

fn vat_ids(form: &Value) -> impl Iterator<Item = &str> {
    entries(&form["vatIds"]).iter().filter_map(filled)
}

//! Countries and their states.

use serde_json::{Value, json};

use super::call::Call;
use super::criteria::{self, Criteria};
use super::entity::{entity, translate};
use super::error::{Result, valid_id};
use super::visit::Visit;
use super::{State, reference};
use crate::demo::shop::catalog::Language;
use crate::demo::shop::pricing::{AUSTRIA, COUNTRIES, Country, EURO, GERMANY};
use crate::demo::shop::wire::merged;
use crate::demo::shop::{Settings, ids};

/// The sales channel lists Switzerland, but does not deliver there.
const SWITZERLAND: &Country = &Country { iso2: "CH", iso3: "CHE", name: "Switzerland", postcode_pattern: r"\d{4}" };
const USA: &Country =
    &Country { iso2: "US", iso3: "USA", name: "United States of America", postcode_pattern: r"\d{5}" };
pub const ALL: [&Country; 4] = [GERMANY, AUSTRIA, SWITZERLAND, USA];

pub struct CountryState {
    pub country: &'static Country,
    code: &'static str,
    /// English, then German.
    names: (&'static str, &'static str),
}

static STATES: [CountryState; 8] = [
    CountryState { country: USA, code: "US-AL", names: ("Alabama", "Alabama") },
    CountryState { country: USA, code: "US-CA", names: ("California", "Kalifornien") },
    CountryState { country: USA, code: "US-NY", names: ("New York", "New York") },
    CountryState { country: USA, code: "US-TX", names: ("Texas", "Texas") },
    CountryState { country: GERMANY, code: "DE-BE", names: ("Berlin", "Berlin") },
    CountryState { country: GERMANY, code: "DE-BY", names: ("Bavaria", "Bayern") },
    CountryState { country: GERMANY, code: "DE-HH", names: ("Hamburg", "Hamburg") },
    CountryState { country: GERMANY, code: "DE-NW", names: ("North Rhine-Westphalia", "Nordrhein-Westfalen") },
];

pub fn list(call: &mut Call, _: &mut State) -> Result {
    let listed = ALL.into_iter().filter(|country| *country != USA || call.visit.settings.country_states);
    criteria::list(call, "country", "", listed.map(|country| configured(&call.visit, country)))
}

/// Unlike the association `states`, this heeds a `limit`. Both give the names in the request's language only.
pub fn list_states(call: &mut Call, _: &mut State) -> Result {
    let country = find(&valid_id(call.segment(1))?.into());
    let mut criteria = Criteria::read(call, "")?;
    criteria.sorting.push(json!({"field": "name"}));
    call.reply(criteria.search("country_state", country.into_iter().flat_map(|country| states(&call.visit, country)))?)
}

pub fn country_id(country: &Country) -> String {
    ids::stable("country", country.iso2)
}

pub fn find(id: &Value) -> Option<&'static Country> {
    ALL.into_iter().find(|country| *id == country_id(country))
}

pub fn find_state(id: &Value) -> Option<&'static CountryState> {
    let id = id.as_str()?;
    STATES.iter().find(|state| id == state_id(state))
}

pub fn is_served(settings: Settings, country: &Country) -> bool {
    COUNTRIES.contains(&country) || (country == USA && settings.country_states)
}

pub fn requires_state(country: &Country) -> bool {
    country == USA
}

/// Such a country also checks the form of a VAT id.
pub fn exempts_businesses(settings: Settings, country: &Country) -> bool {
    settings.tax_free_for_business && country == AUSTRIA
}

pub fn is_austrian_vat_id(id: &str) -> bool {
    let id = id.to_ascii_uppercase();
    id.strip_prefix("ATU").is_some_and(|digits| digits.len() == 8 && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// [`country`] with what the settings add to it.
pub fn configured(visit: &Visit, of: &'static Country) -> Value {
    let (states, exempts) = (Vec::from_iter(states(visit, of)), exempts_businesses(visit.settings, of));
    let fields = json!({
        "displayStateInRegistration": !states.is_empty(), "states": states, "companyTax": tax_free(exempts),
        "checkVatIdPattern": exempts, "vatIdPattern": exempts.then_some(r"ATU\d{8}"),
    });
    merged(country(of), fields)
}

pub fn country(country: &Country) -> Value {
    let fields = json!({
        "iso": country.iso2, "iso3": country.iso3, "position": 1, "active": true,
        "shippingAvailable": country != SWITZERLAND, "isEu": COUNTRIES.contains(&country),
        "displayStateInRegistration": false, "forceStateInRegistration": requires_state(country), "states": [],
        "checkVatIdPattern": false, "vatIdRequired": false, "customerTax": tax_free(false),
        "companyTax": tax_free(false), "postalCodeRequired": true, "checkPostalCodePattern": false,
        "checkAdvancedPostalCodePattern": false,
        "defaultPostalCodePattern": country.postcode_pattern,
    });
    let format =
        json!([["address/first_name", "address/last_name"], ["address/street"], ["address/zipcode", "address/city"]]);
    let bare = entity("country", &country_id(country), fields, "vatIdPattern translations advancedPostalCodePattern");
    translate(bare, json!({"name": country.name, "addressFormat": format}))
}

pub fn state(state: &CountryState, language: Language) -> Value {
    let fields =
        json!({"countryId": country_id(state.country), "shortCode": state.code, "position": 1, "active": true});
    let name = language.pick(state.names.0, state.names.1);
    translate(entity("country_state", &state_id(state), fields, ""), json!({"name": name}))
}

fn states(visit: &Visit, country: &'static Country) -> impl Iterator<Item = Value> {
    let own = STATES.iter().filter(move |own| own.country == country && visit.settings.country_states);
    own.map(|own| state(own, visit.language))
}

fn state_id(state: &CountryState) -> String {
    ids::stable("country-state", state.code)
}

fn tax_free(enabled: bool) -> Value {
    json!({
        "enabled": enabled, "currencyId": reference::currency_id(EURO), "amount": 0,
        "apiAlias": "shopware_core_framework_data_abstraction_layer_tax_free_config",
    })
}

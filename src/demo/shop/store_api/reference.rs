//! Currencies, languages, countries, salutations and taxes.

use serde_json::{Value, json};

use super::State;
use super::call::Call;
use super::criteria::{self, Criteria};
use super::entity::{entity, number, translate};
use super::error::Result;
use crate::demo::shop::catalog::Language;
use crate::demo::shop::ids;
use crate::demo::shop::pricing::{AUSTRIA, COUNTRIES, CURRENCIES, Country, Currency, EURO, GERMANY};

/// The sales channel lists Switzerland, but does not deliver there.
pub const LISTED_COUNTRIES: [&Country; 3] =
    [GERMANY, AUSTRIA, &Country { iso2: "CH", iso3: "CHE", name: "Switzerland", postcode_pattern: r"\d{4}" }];
pub const NOT_SPECIFIED: &str = "not_specified";
const SALUTATIONS: [(&str, &str); 3] = [("mr", "Mr."), ("mrs", "Mrs."), (NOT_SPECIFIED, "Not specified")];

/// A bare list, unlike the others.
pub fn currencies(call: &mut Call, _: &mut State) -> Result {
    let mut found = Criteria::read(call, "")?.search("currency", CURRENCIES.iter().copied().map(currency))?;
    call.reply(found["elements"].take())
}

pub fn languages(call: &mut Call, _: &mut State) -> Result {
    criteria::list(call, "language", "", Language::ALL.map(language))
}

pub fn countries(call: &mut Call, _: &mut State) -> Result {
    criteria::list(call, "country", "", LISTED_COUNTRIES.map(country))
}

pub fn salutations(call: &mut Call, _: &mut State) -> Result {
    criteria::list(call, "salutation", "", SALUTATIONS.map(salutation))
}

pub fn currency_id(currency: &Currency) -> String {
    ids::stable("currency", currency.code)
}

pub fn currency(currency: &Currency) -> Value {
    let fields = json!({
        "isoCode": currency.code, "factor": number(currency.factor), "symbol": currency.symbol,
        "position": 1, "isSystemDefault": currency == EURO, "itemRounding": rounding(currency),
        "totalRounding": rounding(currency),
        "taxFreeFrom": 0,
    });
    let texts = json!({"shortName": currency.code, "name": currency.name});
    translate(entity("currency", &currency_id(currency), fields, ""), texts)
}

pub fn rounding(currency: &Currency) -> Value {
    json!({
        "decimals": currency.decimals, "interval": number(currency.major(1)), "roundForNet": true,
        "apiAlias": "shopware_core_framework_data_abstraction_layer_pricing_cash_rounding_config",
    })
}

pub fn language_id(language: Language) -> String {
    ids::stable("language", language.code())
}

fn language(language: Language) -> Value {
    let id = ids::stable("locale", language.code());
    let texts = json!({
        "name": language.pick("English", "German"),
        "territory": language.pick("United Kingdom", "Germany"),
    });
    let locale = translate(entity("locale", &id, json!({"code": language.pick("en-GB", "de-DE")}), ""), texts);
    let fields = json!({
        "localeId": id, "translationCodeId": id, "translationCode": locale, "locale": locale,
        "name": language.pick("English", "Deutsch"),
    });
    entity("language", &language_id(language), fields, "parentId parent children")
}

pub fn country_id(country: &Country) -> String {
    ids::stable("country", country.iso2)
}

pub fn find_country(id: &Value) -> Option<&'static Country> {
    LISTED_COUNTRIES.into_iter().find(|country| *id == country_id(country))
}

pub fn country(country: &Country) -> Value {
    let tax_free = json!({
        "enabled": false, "currencyId": currency_id(EURO), "amount": 0,
        "apiAlias": "shopware_core_framework_data_abstraction_layer_tax_free_config",
    });
    let fields = json!({
        "iso": country.iso2, "iso3": country.iso3, "position": 1, "active": true,
        "shippingAvailable": COUNTRIES.contains(&country), "isEu": COUNTRIES.contains(&country),
        "displayStateInRegistration": false, "forceStateInRegistration": false, "states": [],
        "checkVatIdPattern": false, "vatIdRequired": false, "customerTax": tax_free,
        "companyTax": tax_free, "postalCodeRequired": true, "checkPostalCodePattern": false,
        "checkAdvancedPostalCodePattern": false,
        "defaultPostalCodePattern": country.postcode_pattern,
    });
    let format =
        json!([["address/first_name", "address/last_name"], ["address/street"], ["address/zipcode", "address/city"]]);
    let country_entity =
        entity("country", &country_id(country), fields, "vatIdPattern translations advancedPostalCodePattern");
    translate(country_entity, json!({"name": country.name, "addressFormat": format}))
}

pub fn salutation_id(key: &str) -> String {
    ids::stable("salutation", key)
}

pub fn find_salutation(id: &Value) -> Option<Value> {
    SALUTATIONS.into_iter().find(|(key, _)| *id == salutation_id(key)).map(salutation)
}

fn salutation((key, name): (&str, &str)) -> Value {
    let texts = json!({
        "displayName": name, "letterName": if key == NOT_SPECIFIED { "Hello" } else { name },
    });
    translate(entity("salutation", &salutation_id(key), json!({"salutationKey": key}), ""), texts)
}

pub fn tax(rate: u32) -> Value {
    let fields = json!({"taxRate": rate, "name": format!("{rate}% VAT"), "position": 1});
    entity("tax", &ids::stable("tax", &rate.to_string()), fields, "")
}

pub fn delivery_time() -> Value {
    let fields = json!({"min": 1, "max": 3, "unit": "day"});
    translate(entity("delivery_time", &ids::stable("delivery-time", ""), fields, ""), json!({"name": "1-3 days"}))
}

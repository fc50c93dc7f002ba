//! Currencies, languages, salutations and taxes.

use serde_json::{Value, json};

use super::State;
use super::call::Call;
use super::criteria::{self, Criteria};
use super::entity::{entity, number, translate};
use super::error::Result;
use crate::demo::shop::catalog::Language;
use crate::demo::shop::ids;
use crate::demo::shop::pricing::{CURRENCIES, Currency, EURO};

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

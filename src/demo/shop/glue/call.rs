//! What every Glue route reads from a request: store, locale, currency, identity and body.

use serde_json::Value;

use super::document::JSON_API;
use super::error::{Error, Result};
use super::jwt::Claims;
use super::logins::Logins;
use super::stores::{STORES, Store};
use crate::demo::shop::Settings;
use crate::demo::shop::catalog::{Catalog, Language};
use crate::demo::shop::pricing::{Currency, EURO, Pricing};
use crate::demo::shop::wire::{Request, Response, with_header};

pub struct Call<'a> {
    pub request: &'a Request,
    pub shop_url: &'a str,
    pub catalog: &'a Catalog,
    pub settings: Settings,
    pub query: Value,
    pub store: &'static Store,
    pub language: Language,
    pub pricing: Pricing,
    pub token: Option<Claims>,
    pub guest_id: Option<&'a str>,
}

impl<'a> Call<'a> {
    pub fn read(
        request: &'a Request,
        shop_url: &'a str,
        catalog: &'a Catalog,
        settings: Settings,
        logins: &Logins,
    ) -> Result<Self> {
        let accept = request.header("accept").unwrap_or_default();
        if ![JSON_API, "application/json", "*/*"].iter().any(|kind| accept.contains(kind)) {
            return Err(Error::without_code(406, "Not acceptable."));
        }
        let guest_id = request.header("x-anonymous-customer-unique-id").filter(|id| !id.is_empty());
        let authorization = request.header("authorization");
        if guest_id.is_some() && authorization.is_some() {
            let detail = "Authorization and X-Anonymous-Customer-Unique-Id cannot be sent together.";
            return Err(Error::new(400, "005", detail));
        }
        // A bad token fails public routes too.
        let token = authorization.map(|header| logins.authenticate(header)).transpose()?;

        let query = request.parameters();
        let store = query["_store"].as_str().or(request.header("store")).map_or(Ok(&STORES[0]), Store::named)?;
        let pricing = Pricing {
            currency: query["currency"].as_str().map_or(Ok(EURO), |code| currency(store, code))?,
            net: query["priceMode"].as_str().map_or(Ok(settings.net_prices), is_net_mode)?,
            tax_free: false,
        };
        let language = request.header("accept-language").and_then(language).unwrap_or(store.language);
        Ok(Self { request, shop_url, catalog, settings, query, store, language, pricing, token, guest_id })
    }

    pub fn with_language(&self, response: Response) -> Response {
        with_header(response, "content-language", locale(self.language))
    }

    /// The signed-in customer's reference.
    pub fn customer(&self) -> Result<&str> {
        let token = self.token.as_ref().ok_or_else(Error::missing_token)?;
        let is_customer = token.scopes.iter().any(|scope| scope == "customer");
        token.customer_reference.as_deref().filter(|_| is_customer).ok_or_else(denied)
    }

    /// As [`Self::customer`], for a route that names the customer.
    pub fn owner(&self, reference: &str) -> Result<&str> {
        Some(self.customer()?).filter(|own| *own == reference).ok_or_else(denied)
    }

    /// The attributes of a body whose `type` must be `kind`.
    pub fn attributes(&self, kind: &str) -> Result<Value> {
        let content_type = self.request.header("content-type").unwrap_or_default();
        if !content_type.starts_with(JSON_API) && !content_type.starts_with("application/json") {
            return Err(Error::without_code(415, "Unsupported media type."));
        }
        let data = &self.request.json()["data"];
        if !data["attributes"].is_object() {
            return Err(Error::without_code(400, "Post data is invalid."));
        }
        if data["type"] != kind {
            return Err(Error::without_code(400, "Invalid type."));
        }
        Ok(data["attributes"].clone())
    }

    /// Whether `include` names this relationship, at any level.
    pub fn includes(&self, name: &str) -> bool {
        self.query["include"].as_str().is_some_and(|list| list.split([',', '.']).any(|word| word == name))
    }
}

fn denied() -> Error {
    Error::new(403, "802", "Unauthorized request.")
}

pub fn currency(store: &Store, code: &str) -> Result<&'static Currency> {
    let found = store.currencies.iter().find(|currency| currency.code == code);
    found.copied().ok_or_else(|| Error::new(400, "313", "Currency is invalid."))
}

pub fn is_net_mode(mode: &str) -> Result<bool> {
    match mode {
        "NET_MODE" => Ok(true),
        "GROSS_MODE" => Ok(false),
        _ => Err(Error::new(400, "314", "Price mode is invalid.")),
    }
}

pub fn price_mode(pricing: Pricing) -> &'static str {
    if pricing.net { "NET_MODE" } else { "GROSS_MODE" }
}

pub fn locale(language: Language) -> &'static str {
    language.pick("en_US", "de_DE")
}

/// `de` and `de-AT` match; `de_DE` does not.
fn language(header: &str) -> Option<Language> {
    header.split(',').find_map(|range| {
        let code = range.trim().split([';', '-']).next()?;
        Language::ALL.into_iter().find(|language| language.code().eq_ignore_ascii_case(code))
    })
}

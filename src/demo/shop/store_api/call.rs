//! What every Store API route reads from a request.

use serde_json::{Value, json};

use super::accounts::Account;
use super::cart::Cart;
use super::error::{Error, Result, is_id};
use super::visit::Visit;
use super::{encode, reference};
use crate::demo::shop::catalog::Language;
use crate::demo::shop::wire::{Request, php_form};
use crate::demo::shop::{ACCESS_KEY, OTHER_ACCESS_KEY};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    access_key: &'static str,
    pub name: &'static str,
}

pub const MAIN_CHANNEL: &Channel = &Channel { access_key: ACCESS_KEY, name: "Sample Shop" };
const OTHER_CHANNEL: &Channel = &Channel { access_key: OTHER_ACCESS_KEY, name: "Sample Outlet" };

pub struct Call<'a> {
    pub request: &'a Request,
    pub path: &'a [&'a str],
    pub query: Value,
    pub body: Value,
    /// Goes out in the response header, so a route that replaces it rotates the caller's token.
    pub token: String,
    /// As it was when the request arrived.
    pub cart: Cart,
    /// The cart that the parameter `token` names, as it was when the request arrived.
    pub named_cart: Option<Cart>,
    pub visit: Visit<'a>,
}

impl<'a> Call<'a> {
    pub fn segment(&self, index: usize) -> &'a str {
        self.path.get(index).copied().unwrap_or_default()
    }

    /// From the query, else from the body.
    pub fn parameter(&self, name: &str) -> &Value {
        self.query.get(name).unwrap_or(&self.body[name])
    }

    /// The signed-in customer or registered guest.
    pub fn buyer(&self) -> Result<&Account> {
        self.visit.account.as_ref().ok_or_else(Error::not_logged_in)
    }

    /// The signed-in customer. A guest counts as not logged in.
    pub fn customer(&self) -> Result<&Account> {
        Some(self.buyer()?).filter(|account| !account.is_guest()).ok_or_else(Error::not_logged_in)
    }

    pub fn reply(&self, mut body: Value) -> Result {
        let includes = self.parameter("includes");
        if includes.is_string() {
            let detail = "Expected data at includes to be of the type array, string given";
            let error = Error::new(400, "FRAMEWORK__EXPECTED_ARRAY_WITH_TYPE", detail);
            return Err(error.with(json!({"path": "includes", "type": "string"})));
        }
        encode::trim(&mut body, includes);
        Ok(encode::response(200, &body))
    }

    /// The answer of routes whose real result is the token in the header.
    pub fn reply_token(&self) -> Result {
        if self.visit.settings.version_6_5 {
            return self.reply(json!({"apiAlias": "array_struct", "contextToken": self.token, "redirectUrl": null}));
        }
        self.reply_redirect(None)
    }

    pub fn reply_success(&self) -> Result {
        self.reply(json!({"apiAlias": "array_struct", "success": true}))
    }

    pub fn reply_redirect(&self, url: Option<String>) -> Result {
        self.reply(json!({"apiAlias": "array_struct", "redirectUrl": url}))
    }
}

pub fn channel(request: &Request) -> Result<&'static Channel> {
    let key = request.header("sw-access-key").filter(|key| !key.is_empty());
    let key = key.ok_or_else(|| Error::framework(401, "Header \"sw-access-key\" is required."))?;
    if !key.starts_with("SWSC") {
        let detail = "Access key is invalid and could not be identified.";
        return Err(Error::new(500, "FRAMEWORK__API_INVALID_ACCESS_KEY", detail));
    }
    let channel = [MAIN_CHANNEL, OTHER_CHANNEL].into_iter().find(|channel| channel.access_key == key);
    channel.ok_or_else(|| {
        Error::new(412, "FRAMEWORK__ROUTING_SALES_CHANNEL_NOT_FOUND", "No matching sales channel found.")
    })
}

/// JSON under any other content type is silently ignored.
pub fn body(request: &Request) -> Result<Value> {
    let content_type = request.header("content-type").unwrap_or_default();
    if content_type.starts_with("application/json") && !request.body.is_empty() {
        serde_json::from_slice(&request.body).map_err(|_| Error::framework(400, "The JSON payload is malformed."))
    } else if content_type.starts_with("application/x-www-form-urlencoded") {
        Ok(php_form(&request.body))
    } else {
        Ok(Value::Null)
    }
}

pub fn language(request: &Request) -> Result<Option<Language>> {
    let Some(id) = request.header("sw-language-id").filter(|id| !id.is_empty()) else {
        return Ok(None);
    };
    if !is_id(id) {
        return Err(Error::new(412, "SYSTEM__LANGUAGE_INVALID_EXCEPTION", "Provided languageId is not a valid uuid"));
    }
    let found = Language::ALL.into_iter().find(|language| reference::language_id(*language) == id);
    found.map(Some).ok_or_else(|| {
        let available = Language::ALL.map(reference::language_id).join(", ");
        let detail = format!("Provided language \"{id}\" is not in list of available languages: {available}");
        Error::new(412, "SYSTEM__SALES_CHANNEL_LANGUAGE_NOT_AVAILABLE_EXCEPTION", detail)
    })
}

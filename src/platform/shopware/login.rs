//! Logging a customer in to Shopware.
//!
//! All logins of a customer share one context token. After a logout anywhere, that token goes on working as a guest's.

use std::time::Duration;

use http::{HeaderName, HeaderValue, Method};
use serde_json::json;

use super::{CONTEXT_TOKEN, CONVENTIONS, Shopware};
use crate::platform::login::{Account, Audience, Issued, Login, Owner, with_body};
use crate::upstream::{Answer, Request};

/// A context lasts for a day from its last change.
const RENEW_AFTER: Duration = Duration::from_secs(60 * 60);

impl Login for Shopware {
    fn credential(&self, token: &str) -> Option<(HeaderName, HeaderValue)> {
        Some((CONTEXT_TOKEN.clone(), token.try_into().ok()?))
    }

    /// Without a token: the cart of one that is sent would be added to the customer's.
    fn log_in(&self, email: &str, password: &str) -> Request {
        with_body(
            Method::POST,
            "/account/login",
            CONVENTIONS.media_type,
            &json!({ "username": email, "password": password }),
        )
    }

    fn renew(&self, _: Option<&str>) -> Request {
        with_body(Method::PATCH, "/context", CONVENTIONS.media_type, &json!({}))
    }

    fn tokens_in(&self, answer: &Answer) -> Option<Issued> {
        let token = answer.headers.get(&CONTEXT_TOKEN)?.to_str().ok().filter(|token| !token.is_empty())?;
        Some(Issued { token: token.into(), refresh_token: None, renew_after: RENEW_AFTER })
    }

    fn joins_older_logins(&self) -> bool {
        true
    }

    fn owner_of(&self, _: &str) -> Owner {
        let only_the_id = json!({ "includes": { "customer": ["id"] } });
        Owner::Ask(with_body(Method::POST, "/account/customer", CONVENTIONS.media_type, &only_the_id))
    }

    fn account_in(&self, answer: &Answer) -> Option<Account> {
        let id = answer.json()?.get("id")?.as_str()?.into_owned();
        Some(Account { id, roles: vec!["ROLE_CUSTOMER".into(), "ROLE_USER".into()] })
    }

    fn demands_login(&self, path: &[&str]) -> bool {
        matches!(
            path,
            ["order"] | ["account", "customer" | "list-address" | "address", ..] | ["customer", "wishlist", ..]
        )
    }

    fn audience_of(&self, path: &[&str]) -> Audience {
        match path {
            ["account", "login", ..] => Audience::Nobody,
            ["account", "logout" | "register" | "register-confirm" | "convert-guest"]
            | ["context", "gateway"]
            | ["paypal", "express", "prepare-checkout"] => Audience::Guests,
            _ => Audience::Anyone,
        }
    }
}

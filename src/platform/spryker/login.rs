//! Logging a customer in to Spryker. Each login has its own access token, and a refresh token that works once.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use http::header::AUTHORIZATION;
use http::{HeaderName, HeaderValue, Method};
use serde_json::{Value, json};

use super::{CONVENTIONS, Spryker, claims};
use crate::platform::login::{Account, Audience, Issued, Login, Owner, with_body};
use crate::upstream::{Answer, Request};

/// Glue's default, for an answer that does not say.
const USUAL_LIFETIME_SECONDS: u32 = 8 * 60 * 60;

impl Login for Spryker {
    fn credential(&self, token: &str) -> Option<(HeaderName, HeaderValue)> {
        Some((AUTHORIZATION, format!("Bearer {token}").try_into().ok()?))
    }

    fn log_in(&self, email: &str, password: &str) -> Request {
        create("access-tokens", json!({ "username": email, "password": password }))
    }

    fn renew(&self, refresh_token: Option<&str>) -> Request {
        create("refresh-tokens", json!({ "refreshToken": refresh_token }))
    }

    fn tokens_in(&self, answer: &Answer) -> Option<Issued> {
        let attributes = answer.json()?.get("data")?.get("attributes")?;
        let text = |key| Some(attributes.get(key)?.as_str()?.into_owned()).filter(|text| !text.is_empty());
        let seconds = attributes.get("expiresIn").and_then(|seconds| seconds.to_plain().parse().ok());
        let lifetime = Duration::from_secs(seconds.unwrap_or(USUAL_LIFETIME_SECONDS).into());
        Some(Issued {
            token: text("accessToken")?,
            refresh_token: text("refreshToken"),
            renew_after: lifetime * 9 / 10,
        })
    }

    fn owner_of(&self, token: &str) -> Owner {
        Owner::Named(account_named_in(token))
    }

    fn audience_of(&self, path: &[&str]) -> Audience {
        match path.first().copied().unwrap_or_default() {
            resource if resource == "token" || resource.ends_with("-tokens") => Audience::Nobody,
            "guest-carts" | "guest-cart-items" => Audience::AnyoneAsGuest,
            _ => Audience::Anyone,
        }
    }
}

fn create(resource_type: &str, attributes: Value) -> Request {
    let body = super::commerce::document(resource_type, attributes);
    with_body(Method::POST, &format!("/{resource_type}"), CONVENTIONS.media_type, &body)
}

/// The signature is not checked, since the token came from the shop itself.
fn account_named_in(token: &str) -> Option<Account> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    let scopes = claims["scopes"].as_array().into_iter().flatten().filter_map(Value::as_str).chain(["user"]);
    Some(Account {
        id: claims::customer_reference(claims["sub"].as_str()?)?,
        roles: scopes.map(claims::role_of).collect(),
    })
}

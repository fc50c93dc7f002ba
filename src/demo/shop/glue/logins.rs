//! Signing in to Glue, and renewing and revoking its tokens.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::call::Call;
use super::document::{self, Resource};
use super::error::{Error, Result, require};
use super::jwt::{self, Claims};
use super::{State, cart};
use crate::demo::shop::wire::{Request, Response, no_content, php_form, respond};
use crate::demo::shop::{CUSTOMERS, ids};

const ACCESS_TOKEN_SECONDS: i64 = 8 * 3600;
const MAX_FAILED_LOGINS: usize = 10;
const FAILED_LOGIN_MEMORY: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Logins {
    /// Each refresh token's customer. A token works once.
    refresh_tokens: HashMap<String, &'static str>,
    /// Per customer, the time up to which access tokens count as expired.
    expired_until: HashMap<String, f64>,
    failures: Vec<(String, Instant)>,
}

struct Tokens {
    access: String,
    refresh: String,
}

/// `POST /access-tokens`. A guest id on this request hands the guest's cart to the customer.
pub fn log_in(call: &Call, state: &mut State) -> Result {
    let attributes = call.attributes("access-tokens")?;
    require(&attributes, &["username", "password"])?;
    let reference = state.logins.check_password(&attributes)?;
    if let Some(guest_id) = call.guest_id {
        cart::hand_over(&mut state.carts, guest_id, reference);
    }
    Ok(state.logins.issue(reference).into_response(call, "access-tokens"))
}

impl Logins {
    pub(super) fn authenticate(&self, authorization: &str) -> Result<Claims> {
        let is_current = |claims: &Claims| {
            let expired_until = claims.customer_reference.as_ref().and_then(|who| self.expired_until.get(who));
            expired_until.is_none_or(|until| claims.issued_at > *until)
        };
        let claims = authorization.strip_prefix("Bearer ").and_then(jwt::verify).filter(is_current);
        claims.ok_or_else(|| Error::new(401, "001", "Invalid access token."))
    }

    pub(super) fn refresh(&mut self, call: &Call) -> Result {
        let attributes = call.attributes("refresh-tokens")?;
        require(&attributes, &["refreshToken"])?;
        let reference = self.redeem(&attributes["refreshToken"])?;
        Ok(self.issue(reference).into_response(call, "refresh-tokens"))
    }

    /// Access tokens stay valid: Glue never checks them for revocation.
    pub(super) fn revoke(&mut self, call: &Call, token: &str) -> Result {
        let customer = call.customer()?;
        self.refresh_tokens.retain(|held, owner| *owner != customer || (token != "mine" && held != token));
        Ok(no_content())
    }

    /// `POST /token`, which speaks plain OAuth.
    pub(super) fn oauth_token(&mut self, request: &Request) -> Response {
        let form = php_form(&request.body);
        let granted = match form["grant_type"].as_str() {
            Some("password") => self.check_password(&form).or(Err(("invalid_grant", "The credentials are wrong."))),
            Some("refresh_token") => {
                self.redeem(&form["refresh_token"]).or(Err(("invalid_request", "The refresh token is invalid.")))
            }
            _ => Err(("unsupported_grant_type", "The grant type is not supported.")),
        };
        let (status, body) = match granted.map(|reference| self.issue(reference)) {
            Ok(Tokens { access, refresh }) => (
                200,
                json!({
                    "access_token": access, "token_type": "Bearer",
                    "expires_in": ACCESS_TOKEN_SECONDS, "refresh_token": refresh,
                }),
            ),
            Err((error, description)) => (400, json!({"error": error, "error_description": description})),
        };
        respond(status, "application/json", body.to_string())
    }

    pub fn expire_access_tokens(&mut self, reference: &str) {
        self.expired_until.insert(reference.to_owned(), jwt::now());
    }

    pub fn revoke_refresh_tokens(&mut self, reference: &str) {
        self.refresh_tokens.retain(|_, owner| *owner != reference);
    }

    fn check_password(&mut self, credentials: &Value) -> Result<&'static str> {
        let username = credentials["username"].as_str().unwrap_or_default().to_lowercase();
        self.failures.retain(|(_, at)| at.elapsed() < FAILED_LOGIN_MEMORY);
        if self.failures.iter().filter(|(failed, _)| *failed == username).count() >= MAX_FAILED_LOGINS {
            return Err(Error::without_code(429, "Too many login attempts. Please wait before the next one."));
        }
        let customer =
            CUSTOMERS.iter().find(|known| known.email == username && credentials["password"] == known.password);
        customer.map(|customer| customer.reference).ok_or_else(|| {
            self.failures.push((username, Instant::now()));
            Error::new(401, "003", "Failed to authenticate user.")
        })
    }

    fn redeem(&mut self, refresh_token: &Value) -> Result<&'static str> {
        let owner = refresh_token.as_str().and_then(|token| self.refresh_tokens.remove(token));
        owner.ok_or_else(|| Error::new(401, "004", "Failed to refresh token."))
    }

    fn issue(&mut self, reference: &'static str) -> Tokens {
        let refresh = ids::random() + &ids::random();
        self.refresh_tokens.insert(refresh.clone(), reference);
        Tokens { access: jwt::mint(&["customer"], Some(reference), ACCESS_TOKEN_SECONDS), refresh }
    }
}

impl Tokens {
    fn into_response(self, call: &Call, kind: &'static str) -> Response {
        let attributes = json!({
            "tokenType": "Bearer", "expiresIn": ACCESS_TOKEN_SECONDS,
            "accessToken": self.access, "refreshToken": self.refresh, "idCompanyUser": null,
        });
        document::one(call, 201, Resource::without_id(kind, attributes))
    }
}

//! Who is calling: the headers that reach the shop, a verified token, a session.

use std::borrow::Cow;
use std::net::IpAddr;
use std::sync::Arc;

use http::header::AUTHORIZATION;
use http::{HeaderName, HeaderValue};

use super::customer::SignedIn;
use super::session::{SESSION_HEADER, Session};
use super::{Failure, Visit};
use crate::auth::jwt::Bearer;
use crate::auth::sign_in::Customer;
use crate::fingerprint::Fingerprint;
use crate::upstream::Upstream;

pub struct Caller {
    pub address: IpAddr,
    /// Those of its headers that reach the shop. None is empty.
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// What a verified token or a sign-in says about the caller.
    pub bearer: Option<Arc<Bearer>>,
    pub customer: Option<Customer>,
    pub(super) signed_in: Option<Box<SignedIn>>,
    pub session: Option<Session>,
    /// Names one shopper on this endpoint. Absent for a caller who brought nothing to be known by.
    pub identity: Option<Fingerprint>,
}

impl Caller {
    pub(super) async fn identify(visit: Visit<'_>, resumes_session: bool) -> Result<Self, Failure> {
        let (endpoint, upstream) = (visit.endpoint, &visit.endpoint.upstream);
        let given = |name: &HeaderName| visit.headers.get_all(name).iter().find(|value| !value.is_empty());
        let headers = upstream.forwarded.iter().filter_map(|name| Some((name.clone(), given(name)?.clone()))).collect();
        let mut caller = Self {
            address: visit.address,
            headers,
            bearer: None,
            customer: None,
            signed_in: None,
            session: None,
            identity: None,
        };

        if let Some(contexts) = upstream.platform.contexts()
            && caller.access_key(upstream).is_empty()
        {
            return Err(Failure::NoAccessKey(contexts.key_header()));
        }
        if let Some(authorization) = given(&AUTHORIZATION) {
            if let Some(authority) = visit.authority() {
                Box::pin(caller.sign_in(authority, authorization)).await?;
            } else if let Some(verifier) = &endpoint.verifier {
                let verified = verifier.verify(bearer_token(authorization)?);
                caller.bearer = Some(verified.map_err(|error| Failure::BadToken(error.to_string()))?);
            }
        }
        if resumes_session && let (Some(idle), Some(id)) = (endpoint.session_idle, given(&SESSION_HEADER)) {
            let key = Session::key(endpoint, caller.access_key(upstream), id);
            caller.session = Some(Box::pin(Session::resume(&visit.gateway.store, key, idle)).await?);
        }
        let by_context = caller.own_context(upstream).map(|(kind, name)| {
            Fingerprint::of(kind, &[&endpoint.id.0.to_be_bytes(), caller.access_key(upstream), &name])
        });
        caller.identity = by_context.or(caller.session.as_ref().map(|session| session.key));
        Ok(caller)
    }

    pub fn header(&self, name: &str) -> Option<&HeaderValue> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    /// The caller's own, or else the configured one. Empty on a platform without keys.
    pub fn access_key<'a>(&'a self, upstream: &'a Upstream) -> &'a [u8] {
        let name = upstream.platform.contexts().map(|contexts| contexts.key_header());
        let key = name.and_then(|name| self.header(name.as_str()).or_else(|| upstream.headers.get(name)));
        key.map_or(&[], HeaderValue::as_bytes)
    }

    /// The kind and name of the shop context that the caller's own headers select.
    pub(super) fn own_context(&self, upstream: &Upstream) -> Option<(&'static str, Cow<'_, [u8]>)> {
        if let Some(customer) = self.bearer.as_ref().and_then(|bearer| bearer.customer_reference.as_ref()) {
            return Some(("customer", customer.as_bytes().into()));
        }
        // Shops look guest carts up without regard to case.
        if let Some(guest) = upstream.platform.guest_header().and_then(|name| self.header(name)) {
            return Some(("guest", guest.as_bytes().to_ascii_lowercase().into()));
        }
        // Any other scheme is likely one password for all callers of a staging shop.
        let token = self.header("authorization").and_then(|value| bearer_token(value).ok()).map(str::as_bytes);
        token.or(self.header("cookie").map(HeaderValue::as_bytes)).map(|credential| ("credential", credential.into()))
    }

    pub fn network(&self) -> u128 {
        network_of(self.address)
    }
}

/// One client network: a single IPv6 customer has a whole /64.
pub(super) fn network_of(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits() | u128::from(u64::MAX),
    }
}

pub(super) fn written_address(address: IpAddr) -> HeaderValue {
    address.to_string().try_into().unwrap_or(HeaderValue::from_static("unknown"))
}

pub(super) fn bearer_token(authorization: &HeaderValue) -> Result<&str, Failure> {
    match authorization.to_str().ok().and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Failure::BadToken("it is not a bearer token".into())),
    }
}

//! Calls of a customer who has signed in. The shop's token goes out with their requests, and never comes back.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderValue, StatusCode};
use memchr::memmem;
use percent_encoding::percent_decode_str;
use tokio::sync::Mutex;
use tokio::time::timeout_at;

use super::caller::{bearer_token, network_of, written_address};
use super::{Call, Caller, FORWARDED_FOR, Failure, Visit, shape};
use crate::auth::jwt::Bearer;
use crate::auth::sign_in::{Authority, Customer, Denial, Grant, SignIn};
use crate::fingerprint::Fingerprint;
use crate::platform::Meaning;
use crate::platform::login::{Audience, Owner};
use crate::upstream::{Answer, Request, SendError, Wait};

/// Stands where the shop repeats its token.
const HIDDEN: &[u8] = b"[hidden]";

/// The grant behind a call's token.
pub(super) struct SignedIn {
    authority: Authority,
    /// The requests of one call take turns in checking and renewing it.
    state: Mutex<State>,
}

struct State {
    grant: Grant,
    /// Whether the shop has said during this call that the token is the customer's.
    is_confirmed: bool,
}

impl Visit<'_> {
    /// Present on an endpoint with `signIn`.
    pub fn authority(&self) -> Option<Authority> {
        let (endpoint, upstream) = (self.endpoint, &self.endpoint.upstream);
        Some(Authority {
            sign_in: endpoint.sign_in.clone()?,
            realm: Fingerprint::of(
                "realm",
                &[endpoint.prefix(), upstream.platform.name(), &upstream.name].map(str::as_bytes),
            ),
            upstream: upstream.clone(),
            store: self.gateway.store.clone(),
            tasks: self.gateway.tasks.clone(),
            network: network_of(self.address),
            forwarded_for: (FORWARDED_FOR.clone(), written_address(self.address)),
        })
    }
}

impl Caller {
    /// Accepts only a token that this endpoint has issued.
    pub(super) async fn sign_in(&mut self, authority: Authority, authorization: &HeaderValue) -> Result<(), Failure> {
        let grant = authority.verify(bearer_token(authorization)?).await?;
        let credential = authority.sign_in.login.credential(&grant.login.token).ok_or(Denial::ShopRefused)?;
        // The login belongs to the configured sales channel, and no header of the caller's may select another context.
        let key_header = authority.upstream.platform.contexts().map(|contexts| contexts.key_header());
        self.headers.retain(|(name, _)| name != "authorization" && *name != credential.0 && Some(name) != key_header);
        self.bearer = Some(Arc::new(Bearer {
            roles: grant.roles.clone(),
            customer_reference: Some(grant.customer_id.clone()),
            subject: None,
            expires_at: f64::INFINITY,
        }));
        self.customer = Some(Customer { id: grant.customer_id.clone(), credential, sign_in: grant.reference() });
        self.signed_in =
            Some(Box::new(SignedIn { authority, state: Mutex::new(State { grant, is_confirmed: false }) }));
        Ok(())
    }
}

impl Call {
    /// Makes a tool's request the customer's, or refuses one that would take the login out of the gateway's hands.
    pub(super) fn personalise(&self, sign_in: &SignIn, request: &mut Request) -> Result<(), Failure> {
        let decline = |message: &str| Err(Failure::Declined(message.into()));
        match (with_path(request, |path| sign_in.login.audience_of(path)), &self.caller.customer) {
            (Audience::Nobody, None) => {
                Err(Failure::Unauthenticated("Customers sign in on the shop's page here, not through a tool.".into()))
            }
            (Audience::Nobody, Some(_)) => {
                decline("The customer is signed in already, and the gateway keeps the login.")
            }
            (Audience::Guests, Some(_)) => decline(
                "This would end or replace the customer's login in all their apps, so it was not sent. To sign out or \
                 to use another account, the customer disconnects the shop in this app.",
            ),
            (Audience::Anyone, Some(customer)) => {
                request.headers.push(customer.credential.clone());
                Ok(())
            }
            (Audience::AnyoneAsGuest, _) | (_, None) => Ok(()),
        }
    }

    /// The sign-in whose credential `request` carries.
    pub(super) fn signed_in_for(&self, request: &Request) -> Option<&SignedIn> {
        let (name, value) = &self.caller.customer.as_ref()?.credential;
        self.caller.signed_in.as_deref().filter(|_| request.header(name) == Some(value))
    }

    /// Sends `request` with the customer's current token. A login that has ended is [`Failure::Unauthenticated`].
    pub(super) async fn send_as_customer(
        &self,
        signed_in: &SignedIn,
        request: &Request,
        is_write: bool,
    ) -> Result<Answer, Failure> {
        let unsent = |failure: Failure| if is_write { failure.before_write() } else { failure };
        let mut grant = self.live_grant(signed_in, request).await.map_err(unsent)?;
        let mut answer = self.send_once(&signed_in.signed(request, &grant), is_write).await?;
        if self.is_denial(&answer) {
            // The shop has done nothing, so even a write can be sent again.
            let renewed = self.revise(signed_in, signed_in.authority.renew(&grant)).await.map_err(unsent)?;
            if renewed.login.token != grant.login.token {
                grant = renewed;
                answer = self.send_once(&signed_in.signed(request, &grant), is_write).await?;
            }
        }
        hide(&mut answer, &grant.login.token);
        if let Some(token) = self.replacement_in(&answer, &grant) {
            hide(&mut answer, &token);
            let followed = self.revise(signed_in, signed_in.authority.follow(&grant, &token)).await;
            // A write that has happened must not look as if it had to be repeated after signing in.
            if !is_write {
                followed?;
            }
        }
        Ok(answer)
    }

    /// Renews a login that is due, and has the shop confirm one whose end `request` would not reveal.
    async fn live_grant(&self, signed_in: &SignedIn, request: &Request) -> Result<Grant, Failure> {
        let (authority, login) = (&signed_in.authority, signed_in.authority.sign_in.login);
        let mut state = signed_in.state.lock().await;
        let mut is_in_doubt = state.grant.login.renew_at.has_passed();
        if !is_in_doubt
            && !state.is_confirmed
            && !with_path(request, |path| login.demands_login(path))
            && let Owner::Ask(question) = login.owner_of(&state.grant.login.token)
        {
            let mut answer = self.send_once(&signed_in.signed(&question, &state.grant), false).await?;
            if !self.is_denial(&answer) {
                hide(&mut answer, &state.grant.login.token);
                shape::check_status(&answer, &self.endpoint.upstream, false)?;
            }
            is_in_doubt = login.account_in(&answer).is_none_or(|account| account.id != state.grant.customer_id);
            state.is_confirmed = !is_in_doubt;
        }
        if is_in_doubt {
            *state = State { grant: self.wait_for(authority.renew(&state.grant)).await?, is_confirmed: true };
        }
        Ok(state.grant.clone())
    }

    async fn revise(
        &self,
        signed_in: &SignedIn,
        change: impl Future<Output = Result<Grant, Denial>>,
    ) -> Result<Grant, Failure> {
        let mut state = signed_in.state.lock().await;
        state.is_confirmed = false;
        *state = State { grant: self.wait_for(change).await?, is_confirmed: true };
        Ok(state.grant.clone())
    }

    async fn wait_for(&self, change: impl Future<Output = Result<Grant, Denial>>) -> Result<Grant, Failure> {
        let _waiting = self.tally.wait(Wait::Upstream);
        match timeout_at(self.limit_in_time(), change).await {
            // The token was good when the call began, so another call has found the login ended.
            Ok(Err(Denial::Invalid(_))) => Err(Denial::ShopRefused.into()),
            Ok(changed) => Ok(changed?),
            Err(_) => Err(Denial::ShopFailed(SendError::TimedOut).into()),
        }
    }

    fn is_denial(&self, answer: &Answer) -> bool {
        matches!(answer.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
            && answer.meaning(self.endpoint.upstream.platform) == Some(Meaning::Unauthenticated)
    }

    /// The shop sends a new token when it has rotated the customer's, and also when that has expired.
    fn replacement_in(&self, answer: &Answer, grant: &Grant) -> Option<String> {
        let answered = answer.headers.get(self.token_header()?)?.to_str().ok()?;
        (!answered.is_empty() && answered != grant.login.token).then(|| answered.to_owned())
    }
}

impl SignedIn {
    /// `request` with the grant's token, and without the guest id that Glue refuses beside it.
    fn signed(&self, request: &Request, grant: &Grant) -> Request {
        let (mut request, guest_header) = (request.clone(), self.authority.upstream.platform.guest_header());
        request.headers.retain(|(name, _)| Some(name.as_str()) != guest_header);
        request.headers.extend(self.authority.sign_in.login.credential(&grant.login.token));
        request
    }
}

/// The segments as the shop's router reads them, since an argument may have filled any of them.
fn with_path<T>(request: &Request, judge: impl FnOnce(&[&str]) -> T) -> T {
    let path = percent_decode_str(request.target.split('?').next().unwrap_or_default()).decode_utf8_lossy();
    judge(&path.to_ascii_lowercase().split('/').filter(|segment| !segment.is_empty()).collect::<Vec<_>>())
}

/// Tokens have no character that JSON or a URL would escape, so they stand in a body as they are.
fn hide(answer: &mut Answer, token: &str) {
    let Ok(body) = &mut answer.body else { return };
    let (mut hidden, mut copied) = (Vec::new(), 0);
    for start in memmem::find_iter(body, token) {
        hidden.extend_from_slice(&body[copied..start]);
        hidden.extend_from_slice(HIDDEN);
        copied = start + token.len();
    }
    if copied > 0 {
        hidden.extend_from_slice(&body[copied..]);
        *body = Bytes::from(hidden);
    }
}

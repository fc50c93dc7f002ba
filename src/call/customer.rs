//! Forwarded requests of a customer who has signed in. The shop's token goes out with them, and never comes back.

use http::StatusCode;
use percent_encoding::percent_decode_str;

use super::forward::{self, WriteOptions};
use super::{Failure, Scope};
use crate::caller::{Caller, SignedIn};
use crate::client::{Context, ShopError};
use crate::platform::Meaning;
use crate::platform::login::{Audience, Login, Owner};
use crate::upstream::{Answer, Request};
use crate::write::Guard;

/// Makes a tool's request the customer's, or refuses one that would take the login out of the gateway's hands.
pub fn personalise(login: &dyn Login, caller: &Caller, request: &mut Request) -> Result<(), Failure> {
    let decline = |message: &str| Err(Failure::Declined(message.into()));
    match (with_path(request, |path| login.audience_of(path)), &caller.signed_in) {
        (Audience::Nobody, None) => {
            Err(Failure::Unauthenticated("Customers sign in on the shop's page here, not through a tool.".into()))
        }
        (Audience::Nobody, Some(_)) => decline("The customer is signed in already, and the gateway keeps the login."),
        (Audience::Guests, Some(_)) => decline(
            "This would end or replace the customer's login in all their apps, so it was not sent. To sign out or to \
             use another account, the customer disconnects the shop in this app.",
        ),
        (Audience::Anyone, Some(signed_in)) => {
            request.headers.push(signed_in.customer().credential);
            Ok(())
        }
        (Audience::AnyoneAsGuest, _) | (_, None) => Ok(()),
    }
}

/// The sign-in whose credential `request` carries.
pub fn sign_in_of<'a>(scope: &'a Scope, request: &Request) -> Option<&'a SignedIn> {
    let signed_in = scope.caller.signed_in.as_deref()?;
    let (name, value) = signed_in.customer().credential;
    (request.header(&name) == Some(&value)).then_some(signed_in)
}

/// A read, or with `write` a write. A shop that refuses the token has done nothing, so either is sent again once.
pub async fn send(
    scope: &Scope,
    signed_in: &SignedIn,
    request: &Request,
    write: Option<WriteOptions>,
) -> Result<Answer, ShopError> {
    let is_confirmed = signed_in.renew_if_due(&scope.client).await?;
    let answer = match attempt(scope, signed_in, request, write, is_confirmed).await {
        Err(ShopError::LoginEnded) if signed_in.renew(&scope.client).await? => {
            attempt(scope, signed_in, request, write, true).await?
        }
        result => result?,
    };
    // The shop also sends a new token for a login that has expired. A write that has happened must not look as if it
    // had to be repeated after signing in, so there the next call finds out.
    if write.is_none() {
        signed_in.renew_if_due(&scope.client).await?;
    }
    Ok(answer)
}

async fn attempt(
    scope: &Scope,
    signed_in: &SignedIn,
    request: &Request,
    write: Option<WriteOptions>,
    is_confirmed: bool,
) -> Result<Answer, ShopError> {
    let (client, customer, token) = (&scope.client, signed_in.customer(), signed_in.token());
    let cart_header = client.upstream.conventions.cart_header;
    // Glue refuses a guest id beside a customer's token.
    let signed = |mut request: Request| {
        request.headers.retain(|(name, _)| Some(name) != cart_header);
        request.headers.push(customer.credential.clone());
        request
    };
    let mut guard = None;
    if let Some(options) = write {
        let own = Guard::acquire(client, Some(Context::Customer(customer.id.as_bytes()))).await?;
        if Some(&customer.credential.0) == cart_header {
            own.lock(Context::Cart(token.as_bytes())).await?;
        }
        guard = Some((own, options));
    }

    let send = async {
        // After a logout elsewhere, most routes would serve the token as a guest's.
        if !is_confirmed
            && !with_path(request, |path| signed_in.login().demands_login(path))
            && let Owner::Ask(question) = signed_in.login().owner_of(&token)
        {
            let answer = client.read(client.plain_read(signed(question))).await?;
            if !answer.status.is_success() {
                return Err(answer.into());
            }
            if signed_in.login().account_in(&answer).is_none_or(|account| account.id != customer.id) {
                return Err(ShopError::LoginEnded);
            }
        }
        match &guard {
            Some((guard, options)) => forward::send_write(client, guard, signed(request.clone()), *options).await,
            None => client.read(client.plain_read(signed(request.clone()))).await,
        }
    };
    let mut answer = match send.await {
        Ok(answer) if is_denial(scope, &answer) => return Err(ShopError::LoginEnded),
        Err(ShopError::Status(answer)) if is_denial(scope, &answer) => return Err(ShopError::LoginEnded),
        Err(mut error) => {
            error.answer_mut().into_iter().for_each(|answer| answer.hide(token.as_bytes()));
            return Err(error);
        }
        Ok(answer) => answer,
    };
    answer.hide(token.as_bytes());
    let answered = client.upstream.conventions.token_header.and_then(|name| answer.headers.get(name)?.to_str().ok());
    if let Some(replacement) = answered.filter(|it| !it.is_empty() && *it != token).map(str::to_owned) {
        answer.hide(replacement.as_bytes());
        // Under the guard, so that a write which waits for it finds the new token.
        let stored = signed_in.replace_token(&replacement).await;
        stored.or_else(|error| if write.is_some() { Ok(()) } else { Err(error) })?;
    }
    Ok(answer)
}

fn is_denial(scope: &Scope, answer: &Answer) -> bool {
    matches!(answer.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
        && scope.endpoint.platform.meaning_of(answer) == Some(Meaning::Unauthenticated)
}

/// The segments as the shop's router reads them, since an argument may have filled any of them.
fn with_path<T>(request: &Request, judge: impl FnOnce(&[&str]) -> T) -> T {
    let path = percent_decode_str(request.target.split('?').next().unwrap_or_default()).decode_utf8_lossy();
    judge(&path.to_ascii_lowercase().split('/').filter(|segment| !segment.is_empty()).collect::<Vec<_>>())
}

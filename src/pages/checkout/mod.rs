//! The page on which a person places an order. Its link is the only credential, and only a POST changes anything.

mod summary;
mod view;

use http::request::Parts;
use http::{Method, StatusCode};
use hyper::body::Incoming;
use tokio::time::Instant;

use crate::call::{Call, Era, Failure};
use crate::caller::Inbound;
use crate::catalog::Endpoint;
use crate::client::ShopError;
use crate::pages::{self, Language};
use crate::platform::commerce::{Payment, Placed};
use crate::shopper::checkout::page::{self, PageAction};
use crate::shopper::checkout::{Attempt, Record, Stage};
use crate::shopper::{Error, ShopperCall};
use crate::support::time::unix_now;
use crate::telemetry::{Event, Outcome};
use crate::web::{Response, read_body};
use view::{Page, Remark};

/// Whether `path` is one of these routes of `endpoint`.
pub fn serves(endpoint: &Endpoint, path: &str) -> bool {
    endpoint.shopper.as_ref().is_some_and(|shopper| shopper.link_in(path).is_some())
}

pub async fn respond(inbound: Inbound<'_>, head: &Parts, body: Incoming) -> Result<Response, Failure> {
    let shopper = inbound.endpoint.shopper.as_ref().ok_or(Failure::NoSuchEndpoint)?;
    let link = shopper.link_in(head.uri.path()).ok_or(Failure::NoSuchEndpoint)?.to_owned();
    let call = Call::new(inbound, Era::Legacy, None, Instant::now());
    match head.method {
        Method::GET | Method::HEAD => Ok(show(call, link).await),
        Method::POST if pages::is_cross_site(inbound.headers) => {
            Ok(blank(inbound, StatusCode::FORBIDDEN, Remark::Foreign))
        }
        Method::POST => {
            let form = read_body(body, &inbound.gateway.catalog().config().limits).await?;
            Ok(act(call, &shopper.page_path(&link), link, &form).await)
        }
        _ => Err(Failure::WrongHttpMethod("GET, HEAD, POST")),
    }
}

async fn show(mut call: Call<'_>, link: String) -> Response {
    let (inbound, language) = (call.inbound, Language::of_browser(call.inbound.headers));
    let view = move |call: ShopperCall| {
        let link = link.clone();
        async move { Ok(page::view(&call, page::load(&call, &link).await?).await) }
    };
    match call.run_for_page(view).await {
        Ok(record) => pages::render(
            StatusCode::OK,
            &Page::new(inbound.endpoint, language, Some(&record), Remark::in_query(inbound.query)),
        ),
        Err(failure) => unavailable(inbound, &failure),
    }
}

/// Answers with a redirect, so that reloading never posts again.
async fn act(mut call: Call<'_>, own_path: &str, link: String, form: &[u8]) -> Response {
    let field = |name| form_urlencoded::parse(form).find(|(own, _)| own == name).map(|(_, value)| value.into_owned());
    let action = match field("action").as_deref() {
        Some("check") => PageAction::Check,
        Some("guest") => PageAction::OrderAsGuest,
        Some("pay") => PageAction::Pay(field("method")),
        _ => PageAction::Order(field("review").unwrap_or_default()),
    };
    let (inbound, server) = (call.inbound, call.inbound.auth_server());
    let work = move |call: ShopperCall| {
        let (link, action, server) = (link.clone(), action.clone(), server.clone());
        async move {
            // A link acts in a customer's name only while they are signed in.
            let record = page::load(&call, &link).await?;
            let acts = record.stage.is_open() || matches!(action, PageAction::Pay(_));
            if let Some(sign_in) = record.owner.and_then(|owner| owner.sign_in).filter(|_| acts) {
                let Some(server) = server else { return Err(ShopError::LoginEnded.into()) };
                server.is_live(&sign_in).await?.then_some(()).ok_or(Error::from(ShopError::LoginEnded))?;
            }
            page::act(&call, &link, action).await
        }
    };
    let acted = call.run_for_page(work).await;
    let (location, outcome) = match acted {
        Err(failure @ (Failure::Declined(_) | Failure::RateLimited(_))) => return unavailable(inbound, &failure),
        Err(Failure::Unauthenticated(_)) => (format!("{own_path}?order=signed-out"), Outcome::Unauthenticated),
        Err(failure) => (format!("{own_path}?order=trouble"), failure.into_wire("").0),
        Ok((attempt, record)) => {
            let outcome = if record.stage.is_unknown(unix_now()) { Outcome::OrderUnknown } else { Outcome::Ok };
            (next_page(own_path, &attempt, &record), outcome)
        }
    };
    let event = call.event("checkout/confirm", outcome, StatusCode::SEE_OTHER.as_u16());
    inbound.gateway.telemetry.record(&Event { request_bytes: form.len(), ..event });
    pages::see_other(&location)
}

fn next_page(own_path: &str, attempt: &Attempt, record: &Record) -> String {
    match (attempt, &record.stage) {
        (_, Stage::Placed(Placed { payment: Payment::At(provider), .. })) => provider.clone(),
        (Attempt::Finished, _) => own_path.to_owned(),
        (Attempt::Outdated, _) => format!("{own_path}?order=changed"),
        (Attempt::Refused(_), _) => format!("{own_path}?order=refused"),
    }
}

fn unavailable(inbound: Inbound<'_>, failure: &Failure) -> Response {
    match failure {
        Failure::Declined(_) => blank(inbound, StatusCode::NOT_FOUND, Remark::Expired),
        Failure::RateLimited(_) => blank(inbound, StatusCode::TOO_MANY_REQUESTS, Remark::Unavailable),
        _ => blank(inbound, StatusCode::SERVICE_UNAVAILABLE, Remark::Unavailable),
    }
}

fn blank(inbound: Inbound<'_>, status: StatusCode, remark: Remark) -> Response {
    pages::render(status, &Page::new(inbound.endpoint, Language::of_browser(inbound.headers), None, remark))
}

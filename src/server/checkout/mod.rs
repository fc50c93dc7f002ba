//! The page on which a person places an order. Its link is the only credential, and only a POST does anything.

mod view;

use std::sync::Arc;

use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use hyper::body::Incoming;
use tokio::time::Instant;

use super::page::{self, Language};
use super::routes::read_body;
use crate::call::{Call, Era, Failure, Visit};
use crate::catalog::Endpoint;
use crate::mcp::reply::Response;
use crate::platform::storefront::{Fault, Payment, Placed};
use crate::shopper::checkout::{Attempt, Record, Stage};
use crate::telemetry::outcome::OK;
use crate::telemetry::{Event, Trace};
use view::{Page, Remark};

/// Whether `path` is one of these routes of `endpoint`.
pub fn serves(endpoint: &Endpoint, path: &str) -> bool {
    endpoint.shopper.as_ref().is_some_and(|shopper| shopper.link_in(path).is_some())
}

pub async fn respond(visit: Visit<'_>, head: &Parts, body: Incoming) -> Result<Response, Failure> {
    let shopper = visit.endpoint.shopper.as_ref().ok_or(Failure::NoSuchEndpoint)?;
    let link = shopper.link_in(head.uri.path()).ok_or(Failure::NoSuchEndpoint)?;
    let (trace, started) = (visit.gateway.telemetry.trace(None), Instant::now());
    let call = open(visit, &trace, started).await?;
    let (trip, language) = (call.trip()?, Language::of_browser(visit.headers));
    let blank = |status, remark| page::render(status, &Page::new(visit.endpoint, language, None, remark));
    if call.limit().await.is_err() {
        return Ok(blank(StatusCode::TOO_MANY_REQUESTS, Remark::Unavailable));
    }
    let checkout = match trip.read_checkout(link).await {
        Ok(checkout) => checkout,
        Err(Fault::NotFound(_)) => return Ok(blank(StatusCode::NOT_FOUND, Remark::Expired)),
        Err(_) => return Ok(blank(StatusCode::SERVICE_UNAVAILABLE, Remark::Unavailable)),
    };
    match head.method {
        Method::GET | Method::HEAD => {
            let page = Page::new(visit.endpoint, language, Some(&checkout.record), Remark::in_query(visit.query));
            Ok(page::render(StatusCode::OK, &page))
        }
        Method::POST if page::is_cross_site(visit.headers) => Ok(blank(StatusCode::FORBIDDEN, Remark::Foreign)),
        Method::POST => {
            let form = read_body(body, &visit.gateway.catalog().config().limits).await?;
            let review = form_urlencoded::parse(&form).find(|(name, _)| name == "review").unwrap_or_default().1;
            let (link_copy, review) = (link.to_owned(), review.into_owned());
            let confirmed = match check_sign_in(visit, &checkout.record).await {
                Ok(()) => call.without_interruption(async move { trip.confirm(&link_copy, &review).await }).await,
                Err(failure) => Err(failure),
            };
            let location = next_page(&shopper.page_path(link), &confirmed);
            visit.gateway.telemetry.record(&Event {
                endpoint: &visit.endpoint.path,
                upstream: &visit.endpoint.upstream.name,
                method: "checkout/confirm",
                protocol_version: "",
                tool: None,
                outcome: confirmed.map_or_else(|failure| failure.into_wire("").0, |_| OK),
                status: StatusCode::SEE_OTHER.as_u16(),
                elapsed: started.elapsed(),
                shop: call.tally.totals(),
                request_bytes: form.len(),
                response_bytes: 0,
                trace: &trace,
            });
            Ok(page::see_other(&location))
        }
        _ => Err(Failure::WrongHttpMethod("GET, HEAD, POST")),
    }
}

/// A browser's headers say nothing about the buyer. The checkout has its own, the access key included.
async fn open(visit: Visit<'_>, trace: &Trace, started: Instant) -> Result<Arc<Call>, Failure> {
    let key = visit.endpoint.upstream.platform.contexts().map(|contexts| contexts.key_header().clone());
    let headers = HeaderMap::from_iter(key.map(|name| (name, HeaderValue::from_static("of the checkout"))));
    Call::open(Visit { headers: &headers, query: None, ..visit }, Era::Legacy, false, trace, started).await
}

/// A link orders in a customer's name only while they are signed in.
async fn check_sign_in(visit: Visit<'_>, record: &Record) -> Result<(), Failure> {
    let owner = record.owner.as_ref().filter(|_| !record.stage.may_have_order());
    let Some(sign_in) = owner.and_then(|owner| owner.sign_in.as_deref()) else { return Ok(()) };
    match visit.authority() {
        Some(authority) if authority.is_live(sign_in).await? => Ok(()),
        _ => Err(Failure::Unauthenticated("The sign-in has ended.".into())),
    }
}

/// Always a redirect, so that reloading never posts again.
fn next_page(own: &str, confirmed: &Result<(Attempt, Stage), Failure>) -> String {
    let remark = match confirmed {
        Ok((_, Stage::Placed(Placed { payment: Payment::At(provider), .. }))) => return provider.clone(),
        Ok((Attempt::Made, _)) => return own.to_owned(),
        Ok((Attempt::Outdated, _)) => "changed",
        Ok((Attempt::Refused(_), _)) => "refused",
        Err(Failure::Unauthenticated(_)) => "signed-out",
        Err(_) => "trouble",
    };
    format!("{own}?order={remark}")
}

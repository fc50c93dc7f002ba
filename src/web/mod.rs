//! The HTTP that all ways in share: reading a body, making a response, and where a request comes from.

pub mod origin;

use std::convert::Infallible;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Either, Full, LengthLimitError, Limited};
use hyper::body::{Body as _, Incoming};

use crate::call::Failure;
use crate::config::Limits;
use crate::gateway::Gateway;

pub type Body = Either<Full<Bytes>, UnsyncBoxBody<Bytes, Infallible>>;
pub type Response = http::Response<Body>;

pub fn empty(status: StatusCode) -> Response {
    let mut response = Response::new(Either::Left(Full::default()));
    *response.status_mut() = status;
    response
}

pub fn whole(status: StatusCode, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = empty(status).map(|_| Either::Left(Full::new(body.into())));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

pub fn health(gateway: &Gateway, path: &str) -> Option<Response> {
    let (status, text) = match path {
        "/healthz" => (StatusCode::OK, "ok\n"),
        "/readyz" if gateway.is_ready() => (StatusCode::OK, "ready\n"),
        "/readyz" => {
            (StatusCode::SERVICE_UNAVAILABLE, "not ready: stopping, or waiting for a shop's OpenAPI document\n")
        }
        _ => return None,
    };
    Some(whole(status, "text/plain", text))
}

pub async fn read_body(body: Incoming, limits: &Limits) -> Result<Bytes, Failure> {
    let limit = limits.request_bytes.0;
    if body.size_hint().lower() > limit as u64 {
        return Err(Failure::BodyTooLarge(limit));
    }
    match tokio::time::timeout(limits.client_timeout.0, Limited::new(body, limit).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Failure::BodyTooLarge(limit)),
        Ok(Err(_)) => Err(Failure::NotJson("it ended early".into())),
        Err(_) => Err(Failure::BodyTooSlow),
    }
}

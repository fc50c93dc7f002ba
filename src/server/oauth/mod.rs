//! The OAuth server's routes.

use http::request::Parts;
use hyper::body::Incoming;

use crate::call::{Failure, Visit};
use crate::catalog::Endpoint;
use crate::mcp::reply::Response;

/// Whether `path` is one of these routes of `endpoint`.
pub fn serves(_endpoint: &Endpoint, _path: &str) -> bool {
    false
}

pub async fn respond(_visit: Visit<'_>, _head: &Parts, _body: Incoming) -> Result<Response, Failure> {
    Err(Failure::NoSuchEndpoint)
}

//! The admin address: metrics, health and the dashboard.

use std::net::IpAddr;
use std::sync::Arc;

use http::StatusCode;

use super::connection::Request;
use super::routes;
use crate::gateway::Gateway;
use crate::mcp::reply::{self, Response};

pub async fn handle(gateway: Arc<Gateway>, request: Request, _peer: IpAddr) -> Response {
    routes::health(&gateway, request.uri().path()).unwrap_or_else(|| reply::empty(StatusCode::NOT_FOUND))
}

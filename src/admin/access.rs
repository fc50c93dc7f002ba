//! Who may use the admin address.

use std::net::IpAddr;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use http::header::{AUTHORIZATION, HOST};
use http::{HeaderMap, StatusCode};

use super::Refusal;
use crate::config::{Config, host_name, is_loopback};

/// Without `adminToken`, only a loopback peer with a loopback Host is let in, which also stops DNS rebinding. With it,
/// any Host is accepted, since a rebinding page does not have the token.
pub fn check_host(config: &Config, headers: &HeaderMap, peer: IpAddr) -> Result<(), Refusal> {
    let host = host_name(headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default());
    // The peer is checked too, since a reload can remove the token from a listener on a public address.
    if config.admin_token.is_some() || (is_loopback(host) && peer.is_loopback()) {
        return Ok(());
    }
    Err(Refusal::new(StatusCode::FORBIDDEN, "Without `adminToken`, the admin address answers only as localhost."))
}

pub fn check_token(config: &Config, headers: &HeaderMap) -> Result<(), Refusal> {
    let Some(expected) = &config.admin_token else { return Ok(()) };
    let given = headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked("Bearer ".len()));
    let token = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"Bearer ")).map_or(&[][..], |(_, it)| it);
    verify_slices_are_equal(token.trim_ascii(), expected.reveal().trim().as_bytes())
        .ok()
        .filter(|()| !token.trim_ascii().is_empty())
        .ok_or_else(|| Refusal::new(StatusCode::UNAUTHORIZED, "Send `adminToken` as `Authorization: Bearer <token>`."))
}

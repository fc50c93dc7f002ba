//! Every way in which a request can fail, and the one place that says what each looks like on the wire.

use std::time::Duration;

use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderName, StatusCode};
use serde_json::{Value, json};

use super::ToolError;
use crate::auth::sign_in::Denial;
use crate::problem::shortened;
use crate::store::StoreError;
use crate::telemetry::outcome::WRONG_KEY;
use crate::upstream::{Obstacle, SendError};

pub const OUTCOME_UNKNOWN: &str = "The outcome is unknown: the shop may have carried the request out, or may still do so. \
    Do not repeat it. Wait a moment, then read the cart, order or record to find out.";
const NEVER_SENT: &str = "The request was never sent, so nothing has changed.";

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
const HEADER_MISMATCH: i32 = -32020;
const UNSUPPORTED_VERSION: i32 = -32022;
/// These two are the codes of Shopware's own endpoint.
const ACCESS_DENIED: i32 = -32001;
const THROTTLED: i32 = -32029;

#[derive(Debug)]
pub enum Failure {
    // The HTTP request.
    ForeignHost,
    ForeignOrigin,
    NoSuchEndpoint,
    /// With the methods that are allowed.
    WrongHttpMethod(&'static str),
    BodyTooLarge(usize),
    BodyTooSlow,
    TooManyStreams,
    NotReady,

    // The JSON-RPC message.
    NotJson(String),
    InvalidRequest(String),
    InvalidMeta(&'static str),
    HeaderMismatch(String),
    UnsupportedVersion {
        requested: String,
        supported: &'static [&'static str],
    },
    UnknownMethod {
        method: String,
        is_modern: bool,
    },
    InvalidParams(String),
    UnknownResource(String),

    // The caller.
    NoAccessKey(&'static HeaderName),
    WrongAccessKey,
    SessionNotFound,
    BadToken(String),
    Unauthenticated(String),
    Forbidden(String),
    RateLimited(Duration),

    // The call.
    BadArguments(String),
    NoContext,
    Stopping,
    /// One of the gateway's own tools cannot do what was asked.
    Declined(String),
    Shop(ToolError),
    Send {
        error: SendError,
        is_write: bool,
    },
    Store(StoreError),
}

pub enum Wire {
    /// A JSON-RPC error, which the model may never see.
    Refusal(Refusal),
    /// A result with `isError`, which it does.
    Result(ToolError),
}

pub struct Refusal {
    pub status: StatusCode,
    pub code: i32,
    pub message: String,
    pub data: Option<Value>,
    pub header: Option<(HeaderName, String)>,
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl From<Denial> for Failure {
    fn from(denial: Denial) -> Self {
        match denial {
            Denial::Invalid(reason) => Self::BadToken(reason.into()),
            Denial::ShopRefused => Self::Unauthenticated("The login at the shop has ended. Sign in again.".into()),
            Denial::Throttled(wait) => Self::RateLimited(wait),
            Denial::ShopFailed(error) => Self::Send { error, is_write: false },
            Denial::Store(error) => Self::Store(error),
        }
    }
}

impl Failure {
    /// A failed read that was to prepare a write.
    pub(super) fn before_write(self) -> Self {
        let mut error = match self {
            Self::Send { error, .. } => explain(error, false),
            Self::Shop(error) => error,
            other => return other,
        };
        error.message = format!("{}. {NEVER_SENT}", error.message.trim_end_matches('.'));
        Self::Shop(error)
    }

    /// Its name in logs and metrics, and its answer. `metadata_url` is where a client learns how to get a token.
    pub fn into_wire(self, metadata_url: &str) -> (&'static str, Wire) {
        let challenge =
            |error: &str| Some((WWW_AUTHENTICATE, format!("Bearer {error}resource_metadata=\"{metadata_url}\"")));
        let retry_after = |wait| Some((RETRY_AFTER, whole_seconds(wait).to_string()));
        let (label, refusal) = match self {
            Self::ForeignHost => (
                "foreign_origin",
                refuse(403, INVALID_REQUEST, "This Host is not served. Set `publicUrl` or `allowedHosts`."),
            ),
            Self::ForeignOrigin => (
                "foreign_origin",
                refuse(403, INVALID_REQUEST, "This Origin is not allowed. Add it to `allowedOrigins`."),
            ),
            Self::NoSuchEndpoint => {
                ("bad_request", refuse(404, INVALID_REQUEST, "There is no MCP endpoint at this path."))
            }
            Self::WrongHttpMethod(allowed) => {
                let header = Some((http::header::ALLOW, allowed.into()));
                ("bad_request", Refusal { header, ..refuse(405, INVALID_REQUEST, format!("Use one of {allowed}.")) })
            }
            Self::BodyTooLarge(limit) => {
                ("too_large", refuse(413, INVALID_REQUEST, format!("The body is larger than {limit} bytes.")))
            }
            Self::BodyTooSlow => ("slow_client", refuse(408, INVALID_REQUEST, "The body did not arrive in time.")),
            Self::TooManyStreams => {
                let header = retry_after(Duration::from_secs(30));
                (
                    "too_many_streams",
                    Refusal {
                        header,
                        ..refuse(503, INTERNAL_ERROR, "Too many streams are open. Calls work without one.")
                    },
                )
            }
            Self::NotReady => {
                let message = "The gateway is still waiting for the shop's OpenAPI document. Try again shortly.";
                (
                    "not_ready",
                    Refusal { header: retry_after(Duration::from_secs(2)), ..refuse(503, INTERNAL_ERROR, message) },
                )
            }

            Self::NotJson(reason) => {
                ("bad_request", refuse(400, PARSE_ERROR, format!("The body is not JSON: {reason}.")))
            }
            Self::InvalidRequest(message) => ("bad_request", refuse(400, INVALID_REQUEST, message)),
            Self::InvalidMeta(message) => ("bad_request", refuse(400, INVALID_PARAMS, message)),
            Self::HeaderMismatch(message) => ("bad_request", refuse(400, HEADER_MISMATCH, message)),
            Self::UnsupportedVersion { requested, supported } => {
                let data = Some(json!({ "supported": supported, "requested": shortened(&requested) }));
                ("bad_request", Refusal { data, ..refuse(400, UNSUPPORTED_VERSION, "Unsupported protocol version") })
            }
            // To a legacy client, 404 would mean that its session is gone.
            Self::UnknownMethod { method, is_modern } => {
                let message = format!("Method not found: \"{}\".", shortened(&method));
                ("bad_request", refuse(if is_modern { 404 } else { 200 }, METHOD_NOT_FOUND, message))
            }
            Self::InvalidParams(message) => ("bad_request", refuse(200, INVALID_PARAMS, message)),
            Self::UnknownResource(uri) => (
                "bad_request",
                Refusal { data: Some(json!({ "uri": uri })), ..refuse(200, INVALID_PARAMS, "Resource not found.") },
            ),

            Self::NoAccessKey(header) => {
                ("unauthenticated", refuse(401, ACCESS_DENIED, format!("Header \"{header}\" is required.")))
            }
            Self::WrongAccessKey => (WRONG_KEY, refuse(412, INVALID_REQUEST, "No matching sales channel found.")),
            Self::SessionNotFound => ("no_session", refuse(404, INVALID_REQUEST, "Session not found or has expired.")),
            Self::BadToken(reason) => {
                let message = format!("The access token is not accepted: {reason}.");
                ("unauthenticated", Refusal { header: challenge(""), ..refuse(401, ACCESS_DENIED, message) })
            }
            Self::Unauthenticated(message) => {
                ("unauthenticated", Refusal { header: challenge(""), ..refuse(401, ACCESS_DENIED, message) })
            }
            Self::Forbidden(message) => (
                "forbidden",
                Refusal { header: challenge("error=\"insufficient_scope\", "), ..refuse(403, ACCESS_DENIED, message) },
            ),
            Self::RateLimited(wait) => {
                let message = format!("MCP endpoint throttled for {} seconds.", whole_seconds(wait));
                ("rate_limited", Refusal { header: retry_after(wait), ..refuse(429, THROTTLED, message) })
            }

            Self::BadArguments(message) => {
                return (
                    "bad_arguments",
                    Wire::Result(ToolError { kind: "invalid_arguments", ..ToolError::new(400, message) }),
                );
            }
            Self::NoContext => {
                let message = "This would change a cart or context that nobody could reach again, so it was not sent. Send an \
                               `sw-context-token` header (the context tool reports one), keep the `Mcp-Session-Id` from \
                               `initialize`, or use an endpoint with `shopper: true`, whose carts have ids.";
                return ("no_context", Wire::Result(ToolError::new(400, message)));
            }
            Self::Stopping => {
                let message = format!("The gateway is restarting. {NEVER_SENT}");
                return ("not_ready", Wire::Result(ToolError::new(503, message)));
            }
            Self::Declined(message) => return ("declined", Wire::Result(ToolError::new(400, message))),
            Self::Shop(error) => return (error.outcome, Wire::Result(error)),
            Self::Send { error, is_write } => return (label_of(error), Wire::Result(explain(error, is_write))),
            Self::Store(error) => {
                return ("store_unavailable", Wire::Result(ToolError::new(503, format!("{error} {NEVER_SENT}"))));
            }
        };
        (label, Wire::Refusal(refusal))
    }
}

impl Wire {
    /// For a request that has no result to put an error in.
    pub fn into_refusal(self) -> Refusal {
        match self {
            Self::Refusal(refusal) => refusal,
            Self::Result(error) => {
                let status = if error.status_code == 503 { 503 } else { 200 };
                let code = if matches!(error.status_code, 400 | 404) { INVALID_PARAMS } else { INTERNAL_ERROR };
                Refusal {
                    data: Some(json!({ "statusCode": error.status_code })),
                    ..refuse(status, code, error.message)
                }
            }
        }
    }
}

fn refuse(status: u16, code: i32, message: impl Into<String>) -> Refusal {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    Refusal { status, code, message: message.into(), data: None, header: None }
}

fn explain(error: SendError, is_write: bool) -> ToolError {
    let (status, cause) = match error {
        SendError::Overloaded => (503, "The shop is busy. Retry in 2 seconds, with fewer calls at once.".into()),
        SendError::NoTurn => {
            (503, "The shop is busy, or still working on this shopper's last change. Retry in 2 seconds.".into())
        }
        SendError::Down(wait) => (503, format!("The shop is down. Retry in {} seconds.", whole_seconds(wait))),
        SendError::Unreachable(Obstacle::Certificate) => (502, "The shop's certificate is not trusted.".into()),
        SendError::Unreachable(_) => (502, "The shop cannot be reached.".into()),
        SendError::Broken => (502, "The connection to the shop ended before it had answered.".into()),
        SendError::TimedOut => (504, "The shop did not answer in time.".into()),
        SendError::TooLarge(limit) => (502, format!("The shop's answer is larger than {limit} bytes. Ask for less.")),
    };
    match (is_write, error.may_have_arrived()) {
        (false, _) => ToolError::new(status, cause),
        (true, false) => ToolError::new(status, format!("{cause} {NEVER_SENT}")),
        (true, true) => ToolError::new(status, format!("{cause} {OUTCOME_UNKNOWN}")),
    }
}

fn label_of(error: SendError) -> &'static str {
    match error {
        SendError::Overloaded | SendError::NoTurn => "overloaded",
        SendError::Down(_) => "breaker_open",
        SendError::Unreachable(_) | SendError::Broken => "unreachable",
        SendError::TimedOut => "timeout",
        SendError::TooLarge(_) => "answer_too_large",
    }
}

pub fn whole_seconds(wait: Duration) -> u64 {
    (wait.as_secs() + u64::from(wait.subsec_nanos() > 0)).max(1)
}

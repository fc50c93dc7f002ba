//! What the name of an outcome tells an operator.

pub const OK: &str = "ok";
/// The shop, or something in front of it, turns the gateway away whatever the caller asks.
pub const SHOP_BLOCKED: &str = "shop_blocked";
/// The shop does not know the access key.
pub const WRONG_KEY: &str = "wrong_key";

/// Where to look for the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    None,
    Caller,
    Gateway,
    Shop,
}

impl Fault {
    pub fn of(outcome: &str) -> Self {
        match outcome {
            OK => Self::None,
            "store_unavailable" | "too_many_connections" | "too_many_streams" => Self::Gateway,
            "shop_failed" | SHOP_BLOCKED | "unreachable" | "timeout" | "breaker_open" | "answer_too_large" => {
                Self::Shop
            }
            // The shop does not keep up, or has not served its OpenAPI document.
            "overloaded" | "not_ready" => Self::Shop,
            _ => Self::Caller,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Caller => "caller",
            Self::Gateway => "gateway",
            Self::Shop => "shop",
        }
    }
}

/// Whether a tool call that ends so has a result with `isError`, and not a JSON-RPC error.
pub(super) fn is_tool_error(outcome: &str) -> bool {
    matches!(outcome, "bad_arguments" | "no_context" | "declined" | "shop_refused" | WRONG_KEY | "store_unavailable")
        || (Fault::of(outcome) == Fault::Shop && outcome != "not_ready")
}

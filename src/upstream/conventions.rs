//! How a kind of shop speaks HTTP.

use http::HeaderName;

use super::Answer;

pub struct Conventions {
    /// PHP's rules for queries and paths always apply, and results are cut by default.
    pub is_php_shop: bool,
    /// Where the API is below the shop's URL.
    pub base_path: &'static str,
    pub media_type: &'static str,
    /// The caller's headers that reach the shop.
    pub forwarded_headers: &'static [&'static str],
    /// Headers that are not credentials, so that a preview may show their values.
    pub harmless_headers: &'static [&'static str],
    /// Carries the access key.
    pub key_header: Option<&'static HeaderName>,
    /// Selects a cart without a bearer token.
    pub cart_header: Option<&'static HeaderName>,
    /// Carries a context token, which the shop may replace in any answer.
    pub token_header: Option<&'static HeaderName>,
    /// Any request saves the cart that it has loaded, so a read can undo a write that runs beside it.
    pub reads_save_cart: bool,
    /// Whether a 5xx concerns one sales channel, while the shop itself is up.
    pub is_channel_closed: fn(&Answer) -> bool,
}

impl Conventions {
    pub const PLAIN: Self = Self {
        is_php_shop: false,
        base_path: "",
        media_type: "application/json",
        forwarded_headers: &["accept-language"],
        harmless_headers: &[],
        key_header: None,
        cart_header: None,
        token_header: None,
        reads_save_cart: false,
        is_channel_closed: |_| false,
    };
}

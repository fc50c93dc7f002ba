//! An endpoint's `shopper` settings, compiled.

use std::sync::Arc;
use std::time::Duration;

use super::arguments;
use crate::config::ShopperConfig;
use crate::platform;
use crate::platform::commerce::{Commerce, web_url};
use crate::support::keyring::Keyring;
use crate::support::problem::{Location, Problems};
use crate::upstream::Upstream;

/// A shop may forget a checkout's context after a day.
const MAX_CHECKOUT_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub struct ShopperSettings {
    pub config: ShopperConfig,
    pub keyring: Arc<Keyring>,
    /// UCP's type of each legal page, and its URL.
    pub links: Vec<(&'static str, String)>,
    pub(super) commerce: &'static dyn Commerce,
    /// The endpoint's path without a trailing slash. Ids work on no other.
    pub(super) scope: String,
    /// The same as it is configured.
    pub(super) path: String,
    pub(super) base_url: String,
}

impl ShopperSettings {
    /// `locate` finds a key under `shopper:`.
    pub fn compile(
        config: &ShopperConfig,
        keyring: Keyring,
        upstream: &Upstream,
        (base_url, path): (String, &str),
        locate: &dyn Fn(&str) -> Location,
        problems: &mut Problems,
    ) -> Option<Self> {
        let mut error = |key: &str, cause: &str, remedy: &str| problems.error(locate(key), cause, remedy);
        if config.currency.as_deref().is_some_and(|code| !arguments::is_currency(code)) {
            error("currency", "`currency` is not a currency code", "Write its three letters, such as EUR.");
        }
        if config.locale.as_deref().is_some_and(|tag| arguments::language_tag(tag).is_none()) {
            error("locale", "`locale` is not a language tag", "Write one such as de or en-GB.");
        }
        if config.checkout_lifetime.0 > MAX_CHECKOUT_LIFETIME {
            error("checkoutLifetime", "`checkoutLifetime` is longer than 24h", "Shorten it.");
        }
        let given = &config.links;
        let mut links = Vec::new();
        for (kind, url) in [
            ("terms_of_service", &given.terms),
            ("privacy_policy", &given.privacy),
            ("refund_policy", &given.returns),
            ("shipping_policy", &given.shipping),
            ("imprint", &given.imprint),
        ] {
            match url.as_deref().map(web_url) {
                Some(None) => error("links", "a link is not a URL", "Start it with https://."),
                url => links.extend(url.flatten().map(|url| (kind, url))),
            }
        }
        let Some(commerce) = platform::of(upstream).commerce() else {
            let cause = format!("`shopper` does not work on `platform: {}`", upstream.platform_name.as_str());
            error("", &cause, "Use it on shopware or spryker, or describe this shop with `openapi` or `tools`.");
            return None;
        };
        let scope = path.trim_end_matches('/').to_owned();
        Some(Self {
            config: config.clone(),
            keyring: Arc::new(keyring),
            links,
            commerce,
            path: path.to_owned(),
            scope,
            base_url,
        })
    }

    /// The secret part of `path`, if that is a checkout's page.
    pub fn link_in<'a>(&self, path: &'a str) -> Option<&'a str> {
        path.strip_prefix(&self.scope)?.strip_prefix("/checkout/")
    }

    pub fn page_path(&self, link: &str) -> String {
        format!("{}/checkout/{link}", self.scope)
    }

    pub(super) fn page_url(&self, link: &str) -> String {
        format!("{}{}", self.base_url, self.page_path(link))
    }
}

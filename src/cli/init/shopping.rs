//! How `init` sets the shopper tools up: the checkout mode, sign-in and UCP, each where it can work.

use serde_json::{Value, json};

use super::Options;
use crate::cli::trial::{Trial, has_message};
use crate::platform;
use crate::platform::commerce::{StorefrontRules, is_same_site};
use crate::upstream::{Answer, Upstream};

pub const ENDPOINT: &str = "/shop/mcp";
const NEEDS_HTTPS: &str = "it needs an https:// address in --public-url";

pub struct Shopping {
    pub storefront: Option<String>,
    /// The shop lists other domains for the access key's sales channel.
    is_of_other_channel: bool,
    // Each error says why it is off.
    pub hand_off: Result<(), &'static str>,
    pub sign_in: Result<(), &'static str>,
    pub ucp: Result<(), &'static str>,
}

impl Shopping {
    /// `None` for a shop without shopper tools. `probed` is its answer to the platform's probe.
    pub async fn plan(options: &Options, upstream: &Upstream, probed: &Answer) -> Option<Self> {
        let commerce = platform::of(upstream).commerce().filter(|_| upstream.missing_key_header().is_none())?;
        let rules = commerce.storefront_rules();
        let probed = probed.json().and_then(|json| json.text().parse::<Value>().ok()).unwrap_or_default();
        let listed = (rules.listed)(&probed);
        let storefront = match &options.storefront_url {
            Some(url) => Some(url.0.as_str().trim_end_matches('/').to_owned()),
            None => find(&rules, upstream, listed.iter().cloned().chain((rules.guesses)(&options.url.0))).await,
        };
        let public = options.public_url.as_ref();
        let is_apart =
            |url: &str| rules.needs_same_site && public.is_some_and(|it| !is_same_site(url, &it.to_string()));
        let hand_off = match &storefront {
            None => Err("no storefront was found (name one with --storefront-url)"),
            Some(url) if is_apart(url) => Err("--public-url does not have the storefront's scheme and domain"),
            Some(_) => Ok(()),
        };
        let is_secure = public.is_none_or(|url| url.0.scheme() == "https" || url.is_loopback());
        let with_https = if is_secure { Ok(()) } else { Err(NEEDS_HTTPS) };
        let is_of_other_channel = !listed.is_empty() && storefront.as_ref().is_some_and(|url| !listed.contains(url));
        Some(Self { storefront, is_of_other_channel, hand_off, sign_in: with_https, ucp: with_https })
    }

    /// Platforms shop as guests, so they cannot use a shop that shows those no prices.
    pub async fn try_as_guest(&mut self, trial: &Trial) {
        let found =
            trial.call(ENDPOINT, "search_catalog", json!({ "catalog": { "pagination": { "limit": 1 } } })).await;
        if found.is_ok_and(|found| has_message(&found, "prices_hidden")) {
            self.ucp = Err("the shop shows guests no prices");
        }
    }

    pub fn explain(&self) -> String {
        let mut text = match (self.hand_off, &self.storefront) {
            (Ok(()), Some(url)) => format!("Buyers order in the shop's own checkout, at {url}.\n"),
            (reason, _) => format!("Buyers order on the gateway's page, since {}.\n", reason.err().unwrap_or_default()),
        };
        if self.is_of_other_channel {
            text += "That storefront is not in the access key's sales channel. Both have to sell the same products.\n";
        }
        for (name, state) in [("Sign-in for customers", self.sign_in), ("UCP for commerce platforms", self.ucp)] {
            text += &state
                .map_or_else(|reason| format!("{name} is off, since {reason}.\n"), |()| format!("{name} is on.\n"));
        }
        text
    }
}

/// The first of `candidates` at which a storefront answers.
async fn find(
    rules: &StorefrontRules,
    upstream: &Upstream,
    candidates: impl Iterator<Item = String>,
) -> Option<String> {
    let (path, media_type) = rules.probe;
    for url in candidates.filter(|url| url.starts_with("http")) {
        let answered = upstream.visit(&format!("{url}{path}")).await;
        if answered.is_ok_and(|(status, answered)| status.is_success() && answered.starts_with(media_type)) {
            return Some(url);
        }
    }
    None
}

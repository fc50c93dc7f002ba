//! Ready-made tools for shopping, the same on every platform, in the terms of the Universal Commerce Protocol.

mod arguments;
mod cart;
mod catalog;
pub mod checkout;
mod html;
mod orders;
mod product;
mod search;
pub mod ticket;
mod tools;
mod ucp;

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderName, HeaderValue};
use serde_json::Value;

use crate::auth::keyring::Keyring;
use crate::config::ShopperConfig;
use crate::platform::storefront::{Account, Fault, Level, Link, Notice, Shop, Storefront, Visitor, web_url};
use crate::problem::{Location, Problems};
use crate::store::Store;
use crate::upstream::Upstream;
use arguments::{Context, parse};
use checkout::CheckoutRequest;
pub use tools::ShopperTool;

/// Shopware's context of a guest's checkout lasts no longer.
const MAX_CHECKOUT_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// An endpoint's shopper settings, compiled.
pub struct Shopper {
    pub config: ShopperConfig,
    pub keyring: Keyring,
    /// UCP's type of each legal page, and its URL.
    pub links: Vec<(&'static str, String)>,
    storefront: &'static dyn Storefront,
    /// The endpoint's path. Ids work on no other.
    scope: String,
    base_url: String,
}

impl Shopper {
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
        let Some(storefront) = upstream.platform.storefront() else {
            let cause = format!("`shopper` does not work on `platform: {}`", upstream.platform.name());
            error("", &cause, "Use it on shopware or spryker, or describe this shop with `openapi` or `tools`.");
            return None;
        };
        let scope = path.trim_end_matches('/').to_owned();
        Some(Self { config: config.clone(), keyring, links, storefront, scope, base_url })
    }

    /// The secret part of `path`, if that is a checkout's page.
    pub fn link_in<'a>(&self, path: &'a str) -> Option<&'a str> {
        path.strip_prefix(&self.scope)?.strip_prefix("/checkout/")
    }

    pub fn page_path(&self, link: &str) -> String {
        format!("{}/checkout/{link}", self.scope)
    }

    fn page_url(&self, link: &str) -> String {
        format!("{}{}", self.base_url, self.page_path(link))
    }
}

/// One call of one shopper.
pub struct Trip {
    pub shopper: Arc<Shopper>,
    pub link: Arc<dyn Link>,
    pub store: Store,
    /// The caller's headers that select a sales channel or store.
    pub headers: Vec<(HeaderName, HeaderValue)>,
    pub customer: Option<Account>,
}

impl Trip {
    pub async fn run(&self, tool: ShopperTool, arguments: Value) -> Result<Value, Fault> {
        let id = arguments["id"].as_str().unwrap_or_default().trim();
        let (catalog, cart, checkout) = (&arguments["catalog"], &arguments["cart"], &arguments["checkout"]);
        let result = match tool {
            ShopperTool::SearchCatalog => self.search_catalog(parse("catalog", catalog)?).await,
            ShopperTool::LookupCatalog => self.lookup_catalog(parse("catalog", catalog)?).await,
            ShopperTool::GetProduct => self.get_product(parse("catalog", catalog)?).await,
            ShopperTool::ListCategories => self.list_categories(parse("context", &arguments["context"])?).await,
            ShopperTool::CreateCart => self.create_cart(parse("cart", cart)?).await,
            ShopperTool::GetCart => self.get_cart(id).await,
            ShopperTool::UpdateCart => self.update_cart(id, parse("cart", cart)?).await,
            ShopperTool::CancelCart => self.cancel_cart(id).await,
            ShopperTool::CreateCheckout => self.create_checkout(CheckoutRequest::read(checkout)?).await,
            ShopperTool::GetCheckout => self.get_checkout(id).await,
            ShopperTool::UpdateCheckout => self.update_checkout(id, CheckoutRequest::read(checkout)?).await,
            ShopperTool::CompleteCheckout => self.complete_checkout(id, CheckoutRequest::read(checkout)?).await,
            ShopperTool::CancelCheckout => self.cancel_checkout(id).await,
            ShopperTool::GetOrder => self.get_order(id).await,
            ShopperTool::ListOrders => self.list_orders(parse("pagination", &arguments["pagination"])?).await,
        };
        match result {
            // In UCP this is an ordinary result.
            Err(Fault::NotFound(text)) => Ok(ucp::failure(&Notice::new(Level::Unrecoverable, "not_found", text))),
            result => result,
        }
    }

    /// `context` with the configured language and currency where it has none.
    fn settle(&self, context: &Context) -> Context {
        let config = &self.shopper.config;
        let language = context.language.as_deref().and_then(arguments::language_tag);
        Context {
            language: language.or_else(|| arguments::language_tag(config.locale.as_ref()?)),
            currency: context.currency.as_ref().or(config.currency.as_ref()).map(|code| code.to_ascii_uppercase()),
        }
    }

    fn visitor(&self, context: &Context) -> Visitor {
        let (config, Context { language, currency }) = (&self.shopper.config, self.settle(context));
        Visitor {
            link: self.link.clone(),
            headers: self.headers.clone(),
            customer: self.customer.clone(),
            language,
            currency,
            storefront_url: config.storefront_url.as_ref().map(|url| url.0.as_str().trim_end_matches('/').to_owned()),
            catalog_cache: config.cache.map(|span| span.0),
        }
    }

    async fn enter(&self, context: &Context) -> Result<Arc<dyn Shop>, Fault> {
        self.shopper.storefront.enter(self.visitor(context)).await
    }

    /// Says so if amounts are not in the currency that was asked for.
    fn currency_notice(&self, context: &Context, actual: &str) -> Option<Notice> {
        let wanted = self.settle(context).currency.filter(|wanted| wanted != actual)?;
        Some(Notice::warning(
            "currency_unavailable",
            format!("{wanted} is not available here. Amounts are in {actual}."),
        ))
    }
}

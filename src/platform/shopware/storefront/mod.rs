//! Catalog, cart and checkout on Shopware.
//!
//! A token that holds a cart is never patched, since it would then expire. Its cart is priced from another context.

mod addresses;
mod basket;
mod cart;
mod catalog;
mod checkout;
mod guest;
mod loan;
mod orders;

use std::sync::Arc;
use std::time::SystemTime;

use http::{HeaderName, HeaderValue, Method};
use serde_json::{Value, json};

use super::{CONTEXT_TOKEN, Shopware};
use crate::platform::storefront::{
    Basket, CartKey, Category, Contents, Draft, Effect, Fault, Loose, Order, Orders, Payment, Pending, Placed,
    Placement, Product, Profile, Progress, Query, Quote, Reply, Shop, Storefront, Visitor, Window, money, web_url,
};

static LANGUAGE: HeaderName = HeaderName::from_static("sw-language-id");

/// The most that one request may ask for.
const MAX_LIMIT: usize = 100;

const CONTEXT_FIELDS: [(&str, &str); 9] = [
    ("sales_channel_context", "currency salesChannel shippingMethod paymentMethod customer context"),
    ("currency", "id isoCode"),
    ("sales_channel", "id domains navigationCategoryId"),
    ("sales_channel_domain", "url languageId"),
    ("shipping_method", "id"),
    ("payment_method", "id"),
    ("customer", "id email firstName lastName activeShippingAddress activeBillingAddress"),
    ("customer_address", "id"),
    ("context", "languageIdChain taxState"),
];

struct StoreApi {
    visitor: Visitor,
    /// The customer's, or else the sales channel's defaults.
    context: Value,
    currency: String,
    currency_id: String,
    language_id: Option<String>,
    /// The context whose prices apply, unless it is the default one.
    pricing_token: Option<String>,
}

impl Storefront for Shopware {
    fn enter(&self, visitor: Visitor) -> Pending<'static, Arc<dyn Shop>> {
        Box::pin(async { Ok(Arc::new(StoreApi::enter(visitor).await?) as Arc<dyn Shop>) })
    }
}

impl StoreApi {
    async fn enter(visitor: Visitor) -> Result<Self, Fault> {
        let token = visitor.customer.as_ref().and_then(|it| it.credential.1.to_str().ok()).map(str::to_owned);
        let mut shop = Self {
            visitor,
            context: Value::Null,
            currency: String::new(),
            currency_id: String::new(),
            language_id: None,
            pricing_token: token,
        };
        shop.context = shop.read_context().await?;
        shop.currency = shop.context["currency"]["isoCode"].filled().ok_or(Fault::Unreadable)?;
        shop.currency_id = shop.context["currency"]["id"].text();
        shop.choose_language().await?;
        shop.choose_currency().await?;
        Ok(shop)
    }

    async fn read_context(&self) -> Result<Value, Fault> {
        let fields = CONTEXT_FIELDS
            .iter()
            .flat_map(|(alias, names)| names.split(' ').map(move |name| format!("includes%5B{alias}%5D%5B%5D={name}")));
        let (target, token) = (format!("/context?{}", Vec::from_iter(fields).join("&")), self.customer_token());
        let effect = if token.is_some() { Effect::Read } else { Effect::REFERENCE };
        let context = self.send((Method::GET, &target), token, Value::Null, effect).await?.ok()?;
        // After a logout elsewhere the token lives on, as an anonymous one.
        match &self.visitor.customer {
            Some(customer) if context["customer"]["id"] != customer.id => Err(Fault::LoginLapsed),
            _ => Ok(context),
        }
    }

    async fn choose_language(&mut self) -> Result<(), Fault> {
        let Some(wanted) = self.visitor.language.as_ref().map(|tag| tag.to_lowercase()) else { return Ok(()) };
        let includes = includes(&[("language", "id translationCode"), ("locale", "code")]);
        let languages = self.reference("/language", json!({ "includes": includes })).await?;
        let fit = |language: &&Value| {
            let code = language["translationCode"]["code"].text().to_lowercase();
            (code.split('-').next() == wanted.split('-').next(), code == wanted)
        };
        let best = languages["elements"].each().filter(|it| fit(it).0).max_by_key(fit);
        self.language_id = best.and_then(|language| language["id"].filled());
        Ok(())
    }

    /// A customer keeps the currency of their one context, which all their clients share.
    async fn choose_currency(&mut self) -> Result<(), Fault> {
        let wanted = self.visitor.currency.clone().filter(|it| *it != self.currency && self.pricing_token.is_none());
        let Some(wanted) = wanted else { return Ok(()) };
        let offered =
            self.reference("/currency", json!({ "includes": includes(&[("currency", "id isoCode")]) })).await?;
        let Some(id) = offered.each().find(|it| it["isoCode"] == wanted).map(|it| it["id"].text()) else {
            return Ok(());
        };
        // All guests share one context per currency. It holds no cart, and is replaced long before it would expire.
        let hour = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 3600;
        let tokens = self.channel_tokens("pricing context", &format!("{id} {hour}"));
        let token = tokens.into_iter().next().ok_or(Fault::Unreadable)?;
        self.send((Method::PATCH, "/context"), Some(&token), json!({ "currencyId": id }), Effect::REFERENCE)
            .await?
            .ok()?;
        (self.currency, self.currency_id, self.pricing_token) = (wanted, id, Some(token));
        Ok(())
    }

    fn channel_tokens(&self, purpose: &str, name: &str) -> Vec<String> {
        let channel = self.context["salesChannel"]["id"].text();
        self.visitor.link.derive_tokens(purpose, format!("{channel} {name}").as_bytes())
    }

    fn customer_token(&self) -> Option<&str> {
        self.visitor.customer.as_ref().and(self.pricing_token.as_deref())
    }

    fn headers(&self, token: Option<&str>) -> Vec<(HeaderName, HeaderValue)> {
        let named = [(&CONTEXT_TOKEN, token), (&LANGUAGE, self.language_id.as_deref())];
        named.into_iter().filter_map(|(name, value)| Some((name.clone(), value?.parse().ok()?))).collect()
    }

    async fn send(
        &self,
        route: (Method, &str),
        token: Option<&str>,
        body: Value,
        effect: Effect,
    ) -> Result<Reply, Fault> {
        self.check_login(token, self.visitor.send(route, self.headers(token), &body, effect).await?)
    }

    /// An expired login is not an error: the shop just answers under another token.
    fn check_login(&self, token: Option<&str>, reply: Reply) -> Result<Reply, Fault> {
        let is_replaced = reply.answer.headers.get(&CONTEXT_TOKEN).is_some_and(|it| it.to_str().ok() != token);
        let has_lapsed = is_replaced || reply.has_code("CHECKOUT__CUSTOMER_NOT_LOGGED_IN");
        if has_lapsed && token.is_some() && token == self.customer_token() {
            Err(Fault::LoginLapsed)
        } else {
            Ok(reply)
        }
    }

    async fn reference(&self, path: &str, criteria: Value) -> Result<Value, Fault> {
        self.send((Method::POST, path), None, criteria, Effect::REFERENCE).await?.ok()
    }

    async fn read(&self, path: &str, token: &str, criteria: Value) -> Result<Value, Fault> {
        self.send((Method::POST, path), Some(token), criteria, Effect::Read).await?.ok()
    }

    async fn write(&self, route: (Method, &str), token: &str, body: Value) -> Result<Value, Fault> {
        self.send(route, Some(token), body, Effect::Write).await?.ok()
    }

    fn amount(&self, major: &Value) -> Option<i64> {
        Some(money::minor(major.number()?, &self.currency))
    }

    /// The sales channel's domain that fits best. Registering needs one.
    fn domain(&self) -> Option<String> {
        let language = self.language_id.clone().unwrap_or_else(|| self.context["context"]["languageIdChain"][0].text());
        let url = |domain: &Value| domain["url"].text().trim_end_matches('/').to_owned();
        let misfit = |domain: &&Value| {
            let is_configured = self.visitor.storefront_url == Some(url(domain));
            (!is_configured, web_url(&url(domain)).is_none(), domain["languageId"] != language)
        };
        self.context["salesChannel"]["domains"].each().min_by_key(misfit).map(url)
    }

    fn storefront_link(&self, path: &str) -> Option<String> {
        web_url(&format!("{}/{path}", self.visitor.storefront_url.clone().or_else(|| self.domain())?))
    }
}

/// Shopware's `includes`, from each alias with its fields separated by spaces.
fn includes(fields: &[(&str, &str)]) -> Value {
    fields.iter().map(|(alias, names)| (*alias, Value::from_iter(names.split(' ')))).collect()
}

/// The plain field is null on a variant, and wherever the language has no text of its own.
fn translated(entity: &Value, field: &str) -> Option<String> {
    entity["translated"][field].filled().or_else(|| entity[field].filled())
}

/// Any other text in the place of an id fails a whole request.
fn is_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

impl Shop for StoreApi {
    fn currency(&self) -> &str {
        &self.currency
    }

    fn categories(&self) -> Pending<'_, Vec<Category>> {
        Box::pin(self.navigation())
    }

    fn search<'a>(&'a self, query: &'a Query, window: u32) -> Pending<'a, Window> {
        Box::pin(self.find(query, window))
    }

    fn complete<'a>(&'a self, products: &'a mut [Product]) -> Pending<'a, ()> {
        Box::pin(self.add_variants(products))
    }

    fn products<'a>(&'a self, ids: &'a [String]) -> Pending<'a, Vec<Product>> {
        Box::pin(self.families(ids))
    }

    fn read_cart<'a>(&'a self, key: &'a CartKey) -> Pending<'a, Basket> {
        Box::pin(async { self.priced(&key.token, self.cart(&key.token).await?).await })
    }

    fn change_cart<'a>(&'a self, key: &'a CartKey, from: &'a Basket, to: &'a Contents) -> Pending<'a, Basket> {
        Box::pin(self.change(&key.token, from, to))
    }

    fn profile(&self) -> Pending<'_, Profile> {
        Box::pin(self.read_profile())
    }

    fn quote<'a>(&'a self, draft: &'a Draft, progress: &'a mut Progress) -> Pending<'a, Quote> {
        match self.customer_token() {
            Some(token) => Box::pin(self.quote_for_customer(token, draft, progress)),
            None => Box::pin(self.quote_for_guest(draft, progress)),
        }
    }

    fn place<'a>(&'a self, draft: &'a Draft, progress: &'a Progress, quote: &'a Quote) -> Pending<'a, Placement> {
        match self.customer_token() {
            Some(token) => Box::pin(self.order_as_customer(token, draft, progress, quote)),
            None => Box::pin(self.send_order(&progress.key.token, progress, &quote.basket.handle)),
        }
    }

    fn find_placed<'a>(&'a self, progress: &'a Progress) -> Pending<'a, Option<Placed>> {
        Box::pin(self.find_by_reference(progress))
    }

    fn start_payment<'a>(&'a self, placed: &'a Placed, progress: &'a Progress, page: &'a str) -> Pending<'a, Payment> {
        Box::pin(self.handle_payment(placed, progress, page))
    }

    fn tidy(&self) -> Pending<'_, ()> {
        Box::pin(self.tidy_basket())
    }

    fn orders(&self, page: u32, limit: u32) -> Pending<'_, Orders> {
        Box::pin(self.list_orders(page, limit))
    }

    fn order<'a>(&'a self, id: &'a str) -> Pending<'a, Option<Order>> {
        Box::pin(self.customers_order(id))
    }

    fn guest_order<'a>(&'a self, placed: &'a Placed, draft: &'a Draft) -> Pending<'a, Option<Order>> {
        Box::pin(self.guests_order(placed, draft))
    }
}

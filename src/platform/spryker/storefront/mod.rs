//! Catalog, cart and checkout on Spryker.

mod addresses;
mod cart;
mod catalog;
mod checkout;
mod orders;

use std::sync::Arc;

use http::header::ACCEPT_LANGUAGE;
use http::{HeaderName, Method};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{GUEST_HEADER, Spryker};
use crate::platform::storefront::{
    Basket, CartKey, Category, Contents, Draft, Effect, Fault, Loose, Order, Orders, Pending, Placement, Product,
    Profile, Progress, Query, Quote, Reply, Shop, Storefront, Visitor, Window, web_url,
};

struct Glue {
    visitor: Visitor,
    /// The `stores` resource.
    store: Value,
    currency: String,
}

/// Glue refuses a request that has both a guest's id and a token.
#[derive(Clone, Copy)]
enum Party<'a> {
    Anyone,
    Guest(&'a str),
    /// The customer, if there is one.
    Visitor,
}

impl Storefront for Spryker {
    fn enter(&self, visitor: Visitor) -> Pending<'static, Arc<dyn Shop>> {
        Box::pin(async { Ok(Arc::new(Glue::enter(visitor).await?) as Arc<dyn Shop>) })
    }
}

impl Glue {
    async fn enter(visitor: Visitor) -> Result<Self, Fault> {
        let mut shop = Self { visitor, store: Value::Null, currency: String::new() };
        let own = shop.visitor.headers.iter().find(|(name, _)| name == "store").map(|(_, value)| value);
        let name = own.or(shop.visitor.link.upstream().headers.get("store")).and_then(|name| name.to_str().ok());
        let stores = shop.get("/stores", Party::Anyone, Effect::REFERENCE).await?.ok()?;
        let store = stores["data"].list().iter().min_by_key(|store| store["id"].as_str() != name);
        shop.store = store.ok_or(Fault::Unreadable)?.clone();
        // An unknown currency would be ignored by some routes and refused by others.
        let attributes = &shop.store["attributes"];
        let is_offered = |code: &String| attributes["currencies"].each().any(|it| it["code"] == *code || it == code);
        let currency =
            shop.visitor.currency.clone().filter(is_offered).or_else(|| attributes["defaultCurrency"].filled());
        shop.currency = currency.ok_or(Fault::Unreadable)?;
        Ok(shop)
    }

    async fn send(&self, route: (Method, &str), party: Party<'_>, body: Value, effect: Effect) -> Result<Reply, Fault> {
        let identity = match party {
            Party::Anyone => None,
            Party::Guest(id) => id.parse().ok().map(|id| (HeaderName::from_static(GUEST_HEADER), id)),
            Party::Visitor => self.visitor.customer.as_ref().map(|customer| customer.credential.clone()),
        };
        // Glue matches the language's code alone.
        let language =
            self.visitor.language.as_ref().and_then(|tag| tag.split('-').next()?.to_lowercase().parse().ok());
        let headers = identity.into_iter().chain(language.map(|code| (ACCEPT_LANGUAGE, code))).collect();
        match self.visitor.send(route, headers, &body, effect).await? {
            reply if reply.status() == 401 && reply.has_code("001") => Err(Fault::LoginLapsed),
            reply => Ok(reply),
        }
    }

    async fn get(&self, target: &str, party: Party<'_>, effect: Effect) -> Result<Reply, Fault> {
        self.send((Method::GET, target), party, Value::Null, effect).await
    }

    fn storefront_link(&self, path: &str) -> Option<String> {
        web_url(&format!("{}{path}", self.visitor.storefront_url.as_ref()?)).filter(|_| path.starts_with('/'))
    }
}

pub(super) fn document(kind: &str, attributes: Value) -> Value {
    json!({ "data": { "type": kind, "attributes": attributes } })
}

/// The resources of one type under `included`.
fn included<'a>(document: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    document["included"].list().iter().filter(move |resource| resource["type"] == kind)
}

/// The attributes of one of them, or null. A product and its prices share an id, and some have no linkage.
fn attributes_of<'a>(document: &'a Value, kind: &'a str, id: &str) -> &'a Value {
    included(document, kind).find(|resource| resource["id"] == id).map_or(&Value::Null, |it| &it["attributes"])
}

/// `text` as one path segment, unless it would lead to another route.
fn segment(text: &str) -> Option<String> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let is_plain = !matches!(text.trim(), "" | "." | "..") && !text.contains(['/', '\\']);
    is_plain.then(|| utf8_percent_encode(text, ESCAPED).to_string())
}

impl Shop for Glue {
    fn currency(&self) -> &str {
        &self.currency
    }

    fn categories(&self) -> Pending<'_, Vec<Category>> {
        Box::pin(self.category_tree())
    }

    fn search<'a>(&'a self, query: &'a Query, window: u32) -> Pending<'a, Window> {
        Box::pin(self.search_categories(query, window))
    }

    fn complete<'a>(&'a self, products: &'a mut [Product]) -> Pending<'a, ()> {
        Box::pin(self.fetch_partial(products))
    }

    fn products<'a>(&'a self, ids: &'a [String]) -> Pending<'a, Vec<Product>> {
        Box::pin(self.by_skus(ids))
    }

    fn read_cart<'a>(&'a self, key: &'a CartKey) -> Pending<'a, Basket> {
        Box::pin(self.find_cart(key))
    }

    fn change_cart<'a>(&'a self, key: &'a CartKey, from: &'a Basket, to: &'a Contents) -> Pending<'a, Basket> {
        Box::pin(self.change_items(key, from, to))
    }

    fn profile(&self) -> Pending<'_, Profile> {
        Box::pin(self.customer_profile())
    }

    fn quote<'a>(&'a self, draft: &'a Draft, progress: &'a mut Progress) -> Pending<'a, Quote> {
        Box::pin(self.checkout_data(draft, &progress.key))
    }

    fn place<'a>(&'a self, draft: &'a Draft, progress: &'a Progress, quote: &'a Quote) -> Pending<'a, Placement> {
        Box::pin(self.check_out(draft, &progress.key, quote))
    }

    fn tidy(&self) -> Pending<'_, ()> {
        Box::pin(async {
            match self.visitor.customer.as_ref().and_then(|customer| segment(&customer.id)) {
                Some(id) => self.get(&format!("/customers/{id}"), Party::Visitor, Effect::Read).await?.ok().map(drop),
                None => Ok(()),
            }
        })
    }

    fn orders(&self, page: u32, limit: u32) -> Pending<'_, Orders> {
        Box::pin(self.order_page(page, limit))
    }

    fn order<'a>(&'a self, id: &'a str) -> Pending<'a, Option<Order>> {
        Box::pin(self.by_reference(id))
    }
}

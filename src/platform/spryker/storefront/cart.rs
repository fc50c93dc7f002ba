//! Guests' and customers' carts, which change one item at a time.
//!
//! A customer's key names a cart of its own in their account, so their other carts stay as they are. Where the shop
//! allows only one, it is a guest's cart.

use http::Method;
use serde_json::{Value, json};

use super::{Glue, Party, attributes_of, document, included, segment};
use crate::fingerprint::Fingerprint;
use crate::platform::storefront::{
    Basket, CartKey, Contents, Discount, Effect, Fault, Line, Loose, Notice, Reply, Variant,
};

const ALREADY_HAS_A_CART: &str = "110";

/// Where a cart is. A basket's handle is its path, and empty while there is none.
pub(super) struct Place<'a> {
    pub party: Party<'a>,
    pub carts: &'static str,
    items: &'static str,
}

impl<'a> Place<'a> {
    const ACCOUNT: Self = Self { party: Party::Visitor, carts: "carts", items: "items" };

    fn guest(key: &'a CartKey) -> Self {
        Self { party: Party::Guest(&key.token), carts: "guest-carts", items: "guest-cart-items" }
    }

    pub fn of(key: &'a CartKey, path: &str) -> Self {
        if path.starts_with("/carts/") { Self::ACCOUNT } else { Self::guest(key) }
    }
}

impl Glue {
    pub(super) async fn find_cart(&self, key: &CartKey) -> Result<Basket, Fault> {
        if key.is_customers {
            let carts = self.get("/carts?include=", Party::Visitor, Effect::Read).await?.ok()?;
            if let Some(cart) = carts["data"].each().find(|cart| cart["attributes"]["name"] == name_of(key)) {
                return self.cart_at(key, &path_of(cart)?).await;
            }
        }
        self.cart_at(key, "/guest-carts").await
    }

    async fn cart_at(&self, key: &CartKey, path: &str) -> Result<Basket, Fault> {
        let place = Place::of(key, path);
        let fields = "fields%5Bconcrete-products%5D=name,attributes,superAttributesDefinition";
        let target = format!("{path}?include={},concrete-products,vouchers&{fields}", place.items);
        let found = self.get(&target, place.party, Effect::Read).await?.ok()?;
        match &found["data"] {
            Value::Array(carts) if carts.is_empty() => Ok(Basket::empty(&self.currency)),
            Value::Array(carts) => basket(&found, &carts[0], &place),
            cart => basket(&found, cart, &place),
        }
    }

    pub(super) async fn change_items(&self, key: &CartKey, from: &Basket, to: &Contents) -> Result<Basket, Fault> {
        let (held, mut path) = (from.contents(), from.handle.clone());
        if to.items.is_empty() && path.starts_with("/carts/") {
            self.send((Method::DELETE, &path), Party::Visitor, Value::Null, Effect::Write).await?.ok()?;
            return Ok(Basket::empty(&self.currency));
        }
        if held == *to {
            return Ok(from.clone());
        }
        if path.is_empty() && key.is_customers && !to.items.is_empty() {
            path = self.create_cart(key).await?;
        }
        let place = Place::of(key, &path);
        let write =
            async |method, target: String, body| self.send((method, &target), place.party, body, Effect::Write).await;
        let mut notices = Vec::new();

        for (sku, quantity) in to.items.iter().filter(|(sku, _)| !held.items.contains_key(*sku)) {
            let target = format!("{path}/{}?currency={}", place.items, self.currency);
            let reply =
                write(Method::POST, target, document(place.items, json!({ "sku": sku, "quantity": quantity }))).await?;
            match refusal(reply)? {
                Ok(cart) => path = path_of(&cart["data"])?,
                Err(reason) => notices.push(Notice::error("quantity_refused", reason).about(sku)),
            }
        }
        for line in &from.lines {
            // An item goes by its group key, which is not always its SKU.
            let target = format!("{path}/{}/{}", place.items, segment(&line.handle).ok_or(Fault::Unreadable)?);
            let reply = match to.items.get(&line.item) {
                Some(quantity) if *quantity == line.quantity => continue,
                Some(quantity) => {
                    write(Method::PATCH, target, document(place.items, json!({ "quantity": quantity }))).await?
                }
                None => {
                    write(Method::DELETE, target, Value::Null).await?.ok()?;
                    continue;
                }
            };
            notices.extend(refusal(reply)?.err().map(|it| Notice::error("quantity_refused", it).about(&line.item)));
        }
        if path.is_empty() {
            return Ok(Basket { notices, ..from.clone() });
        }
        for code in held.codes.iter().filter(|code| !to.has_code(code)).filter_map(|code| segment(code)) {
            write(Method::DELETE, format!("{path}/cart-codes/{code}"), Value::Null).await?.ok()?;
        }
        for code in to.codes.iter().filter(|code| !held.has_code(code)) {
            // A refused code shows by its absence.
            let body = document("cart-codes", json!({ "code": code }));
            drop(refusal(write(Method::POST, format!("{path}/cart-codes"), body).await?)?);
        }
        let mut basket = self.cart_at(key, &path).await?;
        basket.notices.extend(notices);
        Ok(basket)
    }

    /// The new cart's path. Empty if the customer may have no second one.
    async fn create_cart(&self, key: &CartKey) -> Result<String, Fault> {
        let attributes = json!({
            "name": name_of(key), "priceMode": self.price_mode().await?, "currency": self.currency, "store": self.store["id"],
        });
        match self.send((Method::POST, "/carts"), Party::Visitor, document("carts", attributes), Effect::Write).await? {
            reply if reply.has_code(ALREADY_HAS_A_CART) => Ok(String::new()),
            reply => path_of(&reply.ok()?["data"]),
        }
    }

    /// A new cart has to name it, and only a price tells which the shop uses.
    async fn price_mode(&self) -> Result<&'static str, Fault> {
        let target = "/catalog-search?q=&include=&fields%5Bcatalog-search%5D=abstractProducts";
        let found = self.get(target, Party::Visitor, Effect::Read).await?.ok()?;
        let price = &found["data"][0]["attributes"]["abstractProducts"][0]["prices"][0];
        Ok(if price["grossAmount"].is_null() && !price["netAmount"].is_null() { "NET_MODE" } else { "GROSS_MODE" })
    }
}

/// The body, or why the shop will not have this item or code.
fn refusal(reply: Reply) -> Result<Result<Value, String>, Fault> {
    if matches!(reply.status(), 400 | 422) && reply.is_refusal() { Ok(Err(reply.reason())) } else { reply.ok().map(Ok) }
}

fn name_of(key: &CartKey) -> String {
    format!("Assistant {:012x}", Fingerprint::of("cart name", &[key.token.as_bytes()]).0 >> 80)
}

fn path_of(cart: &Value) -> Result<String, Fault> {
    let kind = if cart["type"] == "carts" { "carts" } else { "guest-carts" };
    Ok(format!("/{kind}/{}", segment(&cart["id"].text()).ok_or(Fault::Unreadable)?))
}

fn basket(document: &Value, cart: &Value, place: &Place<'_>) -> Result<Basket, Fault> {
    let line = |item: &Value| {
        let (attributes, sku) = (&item["attributes"], item["attributes"]["sku"].filled()?);
        let product = attributes_of(document, "concrete-products", &sku);
        let values =
            product["superAttributesDefinition"].each().filter_map(|key| product["attributes"][key.text()].filled());
        Some(Line {
            title: Variant::title(&product["name"].filled().unwrap_or_else(|| sku.clone()), values),
            item: sku,
            quantity: attributes["quantity"].count()?,
            unit_price: attributes["calculations"]["unitPrice"].whole()?,
            total: attributes["calculations"]["sumPrice"].whole()?,
            handle: attributes["groupKey"].filled().or_else(|| item["id"].filled())?,
        })
    };
    // Only the included voucher names its code.
    let code = |title: &Value| {
        let voucher = included(document, "vouchers").find(|voucher| voucher["attributes"]["displayName"] == *title);
        voucher?["attributes"]["code"].filled()
    };
    let discount = |discount: &Value| Discount {
        code: discount["code"].filled().or_else(|| code(&discount["displayName"])),
        title: discount["displayName"].text(),
        amount: discount["amount"].whole().unwrap_or(0),
        handle: String::new(),
    };
    let attributes = &cart["attributes"];
    let lines: Vec<_> = included(document, place.items).map(line).collect::<Option<_>>().ok_or(Fault::Unreadable)?;
    let mut basket = Basket {
        lines,
        discounts: attributes["discounts"].each().map(discount).collect(),
        is_net: attributes["priceMode"] == "NET_MODE",
        handle: path_of(cart)?,
        notices: attributes["thresholds"].each().map(threshold).collect(),
        ..Basket::empty(&attributes["currency"].text())
    };
    if !basket.lines.is_empty() {
        basket.total = attributes["totals"]["grandTotal"].whole().ok_or(Fault::Unreadable)?;
        basket.tax = attributes["totals"]["taxTotal"].whole().unwrap_or(0);
    }
    Ok(basket)
}

fn threshold(threshold: &Value) -> Notice {
    let text =
        threshold["message"].filled().unwrap_or_else(|| "The cart is outside an order limit of the shop.".into());
    if threshold["type"].text().starts_with("hard") {
        Notice::error("order_threshold", text)
    } else {
        Notice::warning("order_threshold", text)
    }
}

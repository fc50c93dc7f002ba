//! Reads and changes carts. What goes wrong is reported inside a 200, and only once.

use std::collections::HashSet;

use http::Method;
use serde_json::{Value, json};

use super::{StoreApi, includes, is_id};
use crate::platform::storefront::{Basket, Contents, Discount, Fault, Field, Line, Loose, Notice, Variant, money};

const LINES: &str = "/checkout/cart/line-item";

const FIELDS: [(&str, &str); 6] = [
    ("cart", "lineItems price errors deliveries hash"),
    ("cart_line_item", "id referencedId type label quantity price payload children"),
    ("calculated_price", "unitPrice totalPrice"),
    ("cart_price", "calculatedTaxes totalPrice taxStatus"),
    ("cart_tax_calculated", "tax"),
    ("cart_delivery", "shippingCosts"),
];

impl StoreApi {
    pub(super) async fn cart(&self, token: &str) -> Result<Value, Fault> {
        self.cart_in(token, token).await
    }

    /// The cart of `holder`, priced in the context of `context`.
    pub(super) async fn cart_in(&self, context: &str, holder: &str) -> Result<Value, Fault> {
        self.load_cart(context, holder, json!({})).await
    }

    /// The same with the taxes of the shop's tax providers, which an order has too.
    pub(super) async fn as_ordered(&self, context: &str, holder: &str) -> Result<Basket, Fault> {
        self.basket(&self.load_cart(context, holder, json!({ "taxed": true })).await?)
    }

    async fn load_cart(&self, context: &str, holder: &str, mut criteria: Value) -> Result<Value, Fault> {
        criteria["includes"] = includes(&FIELDS);
        if holder != context {
            criteria["token"] = holder.into();
        }
        self.read("/checkout/cart", context, criteria).await
    }

    /// `own` is the cart as its own context has just shown it.
    pub(super) async fn priced(&self, token: &str, own: Value) -> Result<Basket, Fault> {
        let mut basket = match self.pricing_token.as_deref().filter(|_| !own["lineItems"].list().is_empty()) {
            Some(context) => self.basket(&self.cart_in(context, token).await?)?,
            None => self.basket(&own)?,
        };
        // Where it is sent, and how it is paid, is for the checkout to say.
        basket.notices = notices(&own).filter(|notice| notice.field.is_none()).collect();
        Ok(basket)
    }

    /// Sends only the difference. Deleting and refilling would lose the cart if the second step failed.
    pub(super) async fn change(&self, token: &str, from: &Basket, to: &Contents) -> Result<Basket, Fault> {
        if to.items.is_empty() {
            self.delete_cart(token).await?;
            return Ok(Basket::empty(&self.currency));
        }
        let emptied = Basket::empty(&self.currency);
        let (from, discounts) = match self.lines_of_dropped_codes(token, from, to).await? {
            Some(lines) => (from, lines),
            None => {
                self.delete_cart(token).await?;
                (&emptied, Vec::new())
            }
        };
        let held = from.contents();
        let changed = from.lines.iter().filter_map(|line| {
            let quantity = to.items.get(&line.item).filter(|wanted| **wanted != line.quantity)?;
            Some(json!({ "id": line.handle, "quantity": quantity }))
        });
        let changed = Vec::from_iter(changed);
        let products = to.items.iter().filter(|(id, _)| is_id(id) && !held.items.contains_key(*id));
        let codes = to.codes.iter().filter(|code| !held.has_code(code)).map(|code| code_item(code));
        let added: Vec<_> = products.map(|(id, quantity)| product_item(id, id, *quantity)).chain(codes).collect();
        let lines = from.lines.iter().filter(|line| !to.items.contains_key(&line.item)).map(|line| &line.handle);
        let removed: Vec<_> = lines.cloned().chain(discounts).collect();

        let mut cart = None;
        if !changed.is_empty() {
            cart = Some(self.write_lines((Method::PATCH, LINES), token, "items", changed.into()).await?);
        }
        cart = self.add_lines(token, added).await?.or(cart);
        cart = self.remove_lines(token, removed).await?.or(cart);
        match cart {
            Some(cart) => self.priced(token, cart).await,
            None => Ok(from.clone()),
        }
    }

    /// One line for each code. `None` if the cart's own context shows none, as with a code for customers only. Such a
    /// code goes only with the whole cart.
    async fn lines_of_dropped_codes(
        &self,
        token: &str,
        from: &Basket,
        to: &Contents,
    ) -> Result<Option<Vec<String>>, Fault> {
        let dropped: Vec<_> = from.contents().codes.into_iter().filter(|code| !to.has_code(code)).collect();
        let own = match self.pricing_token {
            Some(_) if !dropped.is_empty() => &self.basket(&self.cart(token).await?)?,
            _ => from,
        };
        let line = |code| Some(own.discounts.iter().find(|it| it.code.as_ref() == Some(code))?.handle.clone());
        Ok(dropped.iter().map(line).collect())
    }

    /// `None` when there was nothing to do.
    pub(super) async fn add_lines(&self, token: &str, items: Vec<Value>) -> Result<Option<Value>, Fault> {
        if items.is_empty() {
            return Ok(None);
        }
        self.write_lines((Method::POST, LINES), token, "items", items.into()).await.map(Some)
    }

    /// `None` when there was nothing to do.
    pub(super) async fn remove_lines(&self, token: &str, ids: Vec<String>) -> Result<Option<Value>, Fault> {
        if ids.is_empty() {
            return Ok(None);
        }
        self.write_lines((Method::POST, &format!("{LINES}/delete")), token, "ids", ids.into()).await.map(Some)
    }

    pub(super) async fn delete_cart(&self, token: &str) -> Result<(), Fault> {
        self.write((Method::DELETE, "/checkout/cart"), token, Value::Null).await.map(drop)
    }

    async fn write_lines(&self, route: (Method, &str), token: &str, key: &str, lines: Value) -> Result<Value, Fault> {
        self.write(route, token, json!({ key: lines, "includes": includes(&FIELDS) })).await
    }

    pub(super) fn basket(&self, cart: &Value) -> Result<Basket, Fault> {
        let costs =
            cart["deliveries"].each().filter_map(|delivery| self.amount(&delivery["shippingCosts"]["totalPrice"]));
        Ok(Basket {
            shipping: costs.reduce(i64::saturating_add),
            handle: cart["hash"].text(),
            notices: notices(cart).collect(),
            ..basket_of(cart, &self.currency).ok_or(Fault::Unreadable)?
        })
    }
}

/// Lines, discounts and total of a cart or an order.
pub(super) fn basket_of(holder: &Value, currency: &str) -> Option<Basket> {
    let amount = |major: &Value| Some(money::minor(major.number()?, currency));
    let total = amount(&holder["price"]["totalPrice"])?;
    // The total less the net price would count cash rounding as tax.
    let taxes = holder["price"]["calculatedTaxes"].each().filter_map(|share| amount(&share["tax"]));
    let mut basket = Basket {
        total,
        tax: taxes.fold(0, i64::saturating_add),
        is_net: holder["price"]["taxStatus"] == "net",
        ..Basket::empty(currency)
    };
    // An order lists the parts of a line beside it.
    for item in holder["lineItems"].each().filter(|item| item["parentId"].is_null()) {
        let price = if item["price"].is_object() { &item["price"] } else { item };
        let (label, handle, total) = (item["label"].text(), item["id"].text(), amount(&price["totalPrice"])?);
        if item["type"] == "product" {
            let mut options: Vec<_> = item["payload"]["options"].each().collect();
            options.sort_by_key(|option| option["group"].text());
            basket.lines.push(Line {
                item: item["referencedId"].text(),
                title: Variant::title(&label, options.iter().filter_map(|option| option["option"].filled())),
                quantity: item["quantity"].count()?,
                unit_price: amount(&price["unitPrice"])?,
                total,
                handle,
            });
        } else if total <= 0 {
            basket.discounts.push(Discount {
                code: code_of(item),
                title: label,
                amount: total.saturating_neg(),
                handle,
            });
        }
    }
    Some(basket)
}

/// An automatic promotion has none.
pub(super) fn code_of(line: &Value) -> Option<String> {
    line["referencedId"].filled().filter(|_| line["type"] == "promotion")
}

/// A cart's lines. A code has a line for each of its discounts, but is added once, and removing one removes all.
pub(super) fn one_per_code(cart: &Value) -> impl Iterator<Item = &Value> {
    let mut seen = HashSet::new();
    cart["lineItems"].each().filter(move |line| code_of(line).is_none_or(|code| seen.insert(code)))
}

/// Without an `id`, each add would make another line.
pub(super) fn product_item(line: &str, product: &str, quantity: u32) -> Value {
    json!({ "id": line, "referencedId": product, "type": "product", "quantity": quantity })
}

pub(super) fn code_item(code: &str) -> Value {
    json!({ "type": "promotion", "referencedId": code })
}

fn notices(cart: &Value) -> impl Iterator<Item = Notice> {
    cart["errors"].each().filter_map(|error| {
        let (kind, key, text) = (error["messageKey"].text(), error["key"].text(), error["message"].text());
        let item = key.strip_prefix(&kind).unwrap_or_default();
        Some(match kind.as_str() {
            // The shop's own message has a literal `%s`.
            "product-not-found" => Notice::error("item_unavailable", "This product is no longer sold.").about(item),
            "product-out-of-stock" => Notice::error("out_of_stock", text).about(item),
            "product-stock-reached" | "min-order-quantity" | "purchase-steps-quantity" => {
                Notice::warning("quantity_adjusted", text).about(item)
            }
            "shipping-address-blocked" => Notice::error("address_undeliverable", text).at(Field::Address),
            "shipping-method-blocked" => Notice::error("invalid", text).at(Field::Shipping),
            "payment-method-blocked" => Notice::error("invalid", text).at(Field::Payment),
            // A valid code is reported here too, and a refused one shows by its absence.
            _ if kind.starts_with("promotion") => return None,
            _ if error["block"] == true => Notice::error(&kind.replace('-', "_"), text),
            _ => Notice::warning(&kind.replace('-', "_"), text),
        })
    })
}

//! Puts back a basket that 0.1.0 has left parked. It moved a customer's lines to a derived token while it ordered.

use std::time::Duration;

use http::Method;
use serde_json::{Map, Value, json};

use super::cart::{StoreCarts, code_item, code_of, one_per_code, product_item};
use super::{StoreApi, includes};
use crate::platform::commerce::{PhpJson, Result};
use crate::upstream::Request;
use crate::upstream::cache::Key;
use crate::write::Guard;

/// Nothing is parked any more, so a look that finds nothing holds for long.
const LOOK_AGAIN: Duration = Duration::from_secs(6 * 60 * 60);
/// The shop fills these in again by itself.
const OWN_PAYLOAD: &str = "categoryIds createdAt customFields features isCloseout isNew manufacturerId markAsTopseller \
    optionIds options parentId productNumber productType propertyIds purchasePrices releaseDate stock streamIds \
    tagIds taxId";

/// The parked copies, one for each secret that has one.
pub(super) struct Parked<'a> {
    api: &'a StoreApi,
    tokens: Vec<String>,
}

impl<'a> Parked<'a> {
    /// Looks without the customer's token. A copy can outlive the store, so only the shop can tell.
    pub async fn find(api: &'a StoreApi, customer_id: &str) -> Result<Option<Self>> {
        let mut tokens = Vec::new();
        for token in api.derived_tokens("parked basket", customer_id) {
            if !api.send_read(look_at(api, &token), &[&token], Some(LOOK_AGAIN)).await?.ok()?["lineItems"]
                .list()
                .is_empty()
            {
                tokens.push(token);
            }
        }
        Ok((!tokens.is_empty()).then_some(Self { api, tokens }))
    }

    /// As the customer's context shows them, which may have more codes.
    pub async fn items(&self, token: &str) -> Result<Vec<Value>> {
        let mut items = Vec::<Value>::new();
        for parking in &self.tokens {
            for item in items_of(&StoreCarts(self.api).load(token, parking, false).await?) {
                if !items.iter().any(|other| is_same_line(other, &item)) {
                    items.push(item);
                }
            }
        }
        Ok(items)
    }

    pub async fn put_back(&self, guard: &Guard, token: &str, items: Vec<Value>, basket: &Value) -> Result<()> {
        let present = items_of(basket);
        let lacking = items.into_iter().filter_map(|item| shortfall(item, &present));
        StoreCarts(self.api).add(guard, token, lacking.collect()).await.map(drop)
    }

    pub async fn delete(&self, guard: &Guard) -> Result<()> {
        for parking in &self.tokens {
            StoreCarts(self.api).delete(guard, parking).await?;
            let client = &self.api.shopper.client;
            client.services.cache.forget(Key::new(&client.upstream, &look_at(self.api, parking), LOOK_AGAIN)).await;
        }
        Ok(())
    }
}

fn look_at(api: &StoreApi, token: &str) -> Request {
    let criteria = json!({ "includes": includes(&[("cart", "lineItems"), ("cart_line_item", "id")]) });
    api.request(Method::POST, "/checkout/cart", Some(token), &criteria)
}

/// What has to be added for the basket to hold at least `parked`. A sum would grow with each repeated return.
fn shortfall(mut parked: Value, present: &[Value]) -> Option<Value> {
    if let Some(held) = present.iter().find(|held| is_same_line(held, &parked)) {
        let lacking = parked["quantity"].count()?.saturating_sub(held["quantity"].count()?);
        parked["quantity"] = (lacking > 0).then_some(lacking)?.into();
    }
    Some(parked)
}

/// What adds this line again, if anything does.
fn as_item(line: &Value) -> Option<Value> {
    if let Some(code) = code_of(line) {
        return Some(code_item(&code));
    }
    if line["type"] != "product" || line["children"].each().next().is_some() {
        return None;
    }
    let mut item = product_item(line["id"].as_str()?, line["referencedId"].as_str()?, line["quantity"].count()?);
    let payload = line["payload"].as_object().into_iter().flatten();
    let extras = payload.filter(|(name, _)| !OWN_PAYLOAD.split(' ').any(|own| own == *name));
    let extras: Map<_, _> = extras.map(|(name, value)| (name.clone(), value.clone())).collect();
    if !extras.is_empty() {
        item["payload"] = extras.into();
    }
    Some(item)
}

fn items_of(cart: &Value) -> Vec<Value> {
    one_per_code(cart).filter_map(as_item).collect()
}

fn is_same_line(one: &Value, other: &Value) -> bool {
    one["id"] == other["id"] && one["referencedId"] == other["referencedId"]
}

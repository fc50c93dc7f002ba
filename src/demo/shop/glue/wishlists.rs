//! Customers' wishlists.

use std::time::SystemTime;

use indexmap::IndexSet;
use serde_json::json;

use super::call::Call;
use super::document::{self, Resource, timestamp};
use super::error::{Error, Result, require};
use super::{State, products};
use crate::demo::shop::ids;
use crate::demo::shop::wire::no_content;

pub struct Wishlist {
    id: String,
    owner: String,
    name: String,
    created_at: String,
    skus: IndexSet<String>,
}

pub fn list(call: &Call, state: &State) -> Result {
    let customer = call.customer()?;
    let own = state.wishlists.iter().filter(|wishlist| wishlist.owner == customer);
    Ok(document::many(call, own.map(|wishlist| wishlist.resource(call))))
}

pub fn get(call: &Call, state: &mut State, id: &str) -> Result {
    Ok(document::one(call, 200, find(call, state, id)?.resource(call)))
}

pub fn create(call: &Call, state: &mut State) -> Result {
    let wishlist = Wishlist {
        id: ids::dashed(&ids::random()),
        owner: call.customer()?.to_owned(),
        name: unused_name(call, state)?,
        created_at: timestamp(SystemTime::now()),
        skus: IndexSet::new(),
    };
    let response = document::one(call, 201, wishlist.resource(call));
    state.wishlists.push(wishlist);
    Ok(response)
}

pub fn rename(call: &Call, state: &mut State, id: &str) -> Result {
    let name = unused_name(call, state)?;
    find(call, state, id)?.name = name;
    get(call, state, id)
}

pub fn delete(call: &Call, state: &mut State, id: &str) -> Result {
    find(call, state, id)?;
    state.wishlists.retain(|wishlist| wishlist.id != id);
    Ok(no_content())
}

pub fn add_item(call: &Call, state: &mut State, id: &str) -> Result {
    let wishlist = find(call, state, id)?;
    let attributes = call.attributes("wishlist-items")?;
    require(&attributes, &["sku"])?;
    let article = attributes["sku"].as_str().and_then(|sku| call.catalog.article(sku));
    let sku = &article.ok_or_else(|| Error::new(422, "206", "Can't add an item."))?.variant.sku;
    wishlist.skus.insert(sku.clone());
    Ok(document::one(call, 201, wishlist.item(call, sku)))
}

pub fn remove_item(call: &Call, state: &mut State, id: &str, sku: &str) -> Result {
    let removed = find(call, state, id)?.skus.shift_remove(sku);
    removed.then(no_content).ok_or_else(|| Error::new(404, "208", "No item with the provided SKU in the wishlist."))
}

fn find<'a>(call: &Call, state: &'a mut State, id: &str) -> Result<&'a mut Wishlist> {
    let customer = call.customer()?;
    let wishlist = state.wishlists.iter_mut().find(|wishlist| wishlist.id == id && wishlist.owner == customer);
    wishlist.ok_or_else(|| Error::new(404, "201", "Can't find wishlist."))
}

fn unused_name(call: &Call, state: &State) -> Result<String> {
    let customer = call.customer()?;
    let attributes = call.attributes("wishlists")?;
    require(&attributes, &["name"])?;
    let name = attributes["name"].as_str().unwrap_or_default();
    if state.wishlists.iter().any(|wishlist| wishlist.owner == customer && wishlist.name == name) {
        return Err(Error::new(422, "202", "A wishlist with the same name already exists."));
    }
    Ok(name.to_owned())
}

impl Wishlist {
    fn resource(&self, call: &Call) -> Resource {
        let attributes = json!({
            "name": self.name, "numberOfItems": self.skus.len(), "createdAt": self.created_at,
            "updatedAt": self.created_at,
        });
        Resource::new("wishlists", &self.id, attributes)
            .relate(call, "wishlist-items", || self.skus.iter().map(|sku| self.item(call, sku)))
    }

    fn item(&self, call: &Call, sku: &str) -> Resource {
        let product = || call.catalog.article(sku).map(|article| products::concrete_product(call, article));
        Resource::new("wishlist-items", sku, json!({"sku": sku}))
            .at(format!("/wishlists/{}/wishlist-items/{sku}", self.id))
            .relate(call, "concrete-products", product)
    }
}

//! What all of Shopware's entities have in common.
//!
//! An entity is built with all its associations, so that criteria can filter on them. [`load`] then sets to null those
//! that nobody asked for.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::error::{Error, Result};
use crate::demo::shop::wire::{merged, nulls};

/// The member with fields that criteria can use but no answer shows.
pub const HIDDEN: &str = "(hidden)";
pub const LIVE_VERSION: &str = "0fa91ce3e96a4bc2be4bd9ce752c3425";
pub const CREATED_AT: &str = "2026-01-05T08:00:00.000+00:00";

/// `unset` is a space-separated list of members that are null.
pub fn entity(alias: &str, id: &str, fields: Value, unset: &str) -> Value {
    let common = json!({"translated": [], "createdAt": CREATED_AT, "updatedAt": null, "customFields": null});
    merged(merged(merged(common, nulls(unset)), fields), json!({"id": id, "apiAlias": alias}))
}

/// Puts `texts` both into `translated` and into the entity itself.
pub fn translate(mut entity: Value, texts: Value) -> Value {
    entity["translated"] = merged(texts.clone(), json!({"customFields": {}}));
    merged(entity, texts)
}

pub fn without(mut entity: Value, members: &str) -> Value {
    if let Some(object) = entity.as_object_mut() {
        object.retain(|key, _| !members.split_whitespace().any(|member| member == key));
    }
    entity
}

/// Such as `2026-03-14T09:30:00.000+00:00`.
pub fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string().replace('Z', "+00:00")
}

/// Whole numbers are written without a fraction.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}

/// The associations that are null unless asked for. Those that Shopware always loads are not listed.
fn associations(alias: &str) -> &'static str {
    match alias {
        "product" => {
            "manufacturer options categories categoriesRo children media properties seoUrls configuratorSettings"
        }
        "property_group_option" => "group",
        "category" => "children media seoUrls",
        "language" => "locale",
        "country" => "states",
        "customer" => "salutation addresses defaultBillingAddress defaultShippingAddress defaultPaymentMethod",
        "customer_address" | "order_address" => "country countryState salutation",
        "order" => "currency addresses deliveries lineItems transactions stateMachineState",
        "order_customer" => "salutation",
        "order_line_item" => "cover downloads",
        "order_delivery" => "shippingOrderAddress shippingMethod stateMachineState",
        "order_transaction" => "paymentMethod stateMachineState",
        _ => "",
    }
}

/// Keeps the associations at these dotted paths.
pub fn load(value: &mut Value, paths: &[&str]) -> Result<()> {
    let object = match value {
        Value::Array(items) => return items.iter_mut().try_for_each(|item| load(item, paths)),
        Value::Object(object) => object,
        _ => return Ok(()),
    };
    object.shift_remove(HIDDEN);
    let steps: Vec<_> = paths.iter().map(|path| path.split_once('.').unwrap_or((path, ""))).collect();
    if let Some((name, _)) = steps.iter().find(|(name, _)| !object.contains_key(*name)) {
        let error =
            Error::new(500, "FRAMEWORK__ASSOCIATION_NOT_FOUND", format!("Can not find association by name {name}"));
        return Err(error.with(json!({"association": name})));
    }
    let optional = associations(object.get("apiAlias").and_then(Value::as_str).unwrap_or_default());
    for (key, member) in object {
        let below: Vec<_> = steps.iter().filter(|(name, _)| name == key).map(|(_, rest)| *rest).collect();
        if below.is_empty() && optional.split(' ').any(|name| name == key) {
            *member = Value::Null;
        } else {
            load(member, &below.into_iter().filter(|rest| !rest.is_empty()).collect::<Vec<_>>())?;
        }
    }
    Ok(())
}

/// [`load`] for a space-separated list.
pub fn loaded(mut value: Value, paths: &str) -> Result<Value> {
    load(&mut value, &paths.split_whitespace().collect::<Vec<_>>())?;
    Ok(value)
}

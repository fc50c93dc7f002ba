//! Shipping and payment methods, and the merchant's rules for them.

use serde_json::{Value, json};

use super::call::{Call, Visit};
use super::cart::Cart;
use super::entity::{entity, translate};
use super::error::Result;
use super::{State, criteria, reference};
use crate::demo::shop::ids;
use crate::demo::shop::pricing::{GERMANY, SHIPPING_METHODS, STANDARD_SHIPPING, ShippingMethod};
use crate::demo::shop::wire::truthy;

/// Standard shipping to this postcode costs 19.90 EUR on the Store API, which shows only once there is an address.
pub const ISLAND_POSTCODE: &str = "27498";
const ISLAND_PRICE: i64 = 1990;
const ABROAD_PRICE: i64 = 990;

pub struct PaymentMethod {
    key: &'static str,
    /// English, then German.
    names: (&'static str, &'static str),
    pub redirects: bool,
}

pub const INVOICE: &PaymentMethod = &PaymentMethod { key: "invoice", names: ("Invoice", "Rechnung"), redirects: false };
const PAYMENT_METHODS: [&PaymentMethod; 3] = [
    INVOICE,
    &PaymentMethod { key: "prepayment", names: ("Prepayment", "Vorkasse"), redirects: false },
    &PaymentMethod { key: "online", names: ("Online payment", "Online-Zahlung"), redirects: true },
];

pub fn list_shipping(call: &mut Call, _: &mut State) -> Result {
    let only_available = truthy(call.parameter("onlyAvailable"));
    let methods = SHIPPING_METHODS.iter().filter(|method| !only_available || is_available(&call.visit, method));
    criteria::list(call, "shipping_method", "", methods.map(|method| shipping(method)))
}

pub fn list_payment(call: &mut Call, _: &mut State) -> Result {
    let only_available = truthy(call.parameter("onlyAvailable"));
    let methods =
        offered_payments(&call.visit).filter(|method| !only_available || is_payable(&call.visit, method, &call.cart));
    criteria::list(call, "payment_method", "", methods.map(|method| payment(&call.visit, method)))
}

pub fn is_payable(visit: &Visit, method: &PaymentMethod, cart: &Cart) -> bool {
    let pieces: u64 = cart.lines.iter().map(|line| u64::from(line.quantity)).sum();
    method.key != "prepayment" || !visit.settings.prepayment_from_two_pieces || pieces >= 2
}

pub fn offered_payments(visit: &Visit) -> impl Iterator<Item = &'static PaymentMethod> {
    PAYMENT_METHODS.into_iter().filter(|method| !method.redirects || visit.settings.redirecting_payment)
}

/// Express is for Germany only.
pub fn is_available(visit: &Visit, method: &ShippingMethod) -> bool {
    method == STANDARD_SHIPPING || visit.country() == GERMANY
}

/// In gross euro cents, for the context's method.
pub fn shipping_price(visit: &Visit) -> i64 {
    match visit.context.shipping {
        method if method != STANDARD_SHIPPING => method.price,
        _ if visit.country() != GERMANY => ABROAD_PRICE,
        _ if visit.shipping_address().is_some_and(|address| address["zipcode"] == ISLAND_POSTCODE) => ISLAND_PRICE,
        method => method.price,
    }
}

pub fn shipping_id(method: &ShippingMethod) -> String {
    ids::stable("shipping", method.name)
}

/// Says nothing of what it costs: only a cart knows.
pub fn shipping(method: &ShippingMethod) -> Value {
    let delivery_time = reference::delivery_time();
    let fields = json!({
        "active": true, "position": method.id, "deliveryTimeId": delivery_time["id"],
        "deliveryTime": delivery_time, "prices": [], "taxType": "auto",
        "technicalName": format!("shipping_{}", method.name.to_lowercase()),
    });
    let unset = "translations availabilityRule mediaId media tags tax";
    let texts = json!({"name": method.name, "description": null, "trackingUrl": null});
    translate(entity("shipping_method", &shipping_id(method), fields, unset), texts)
}

pub fn payment_id(method: &PaymentMethod) -> String {
    ids::stable("payment", method.key)
}

pub fn payment(visit: &Visit, method: &PaymentMethod) -> Value {
    let fields = json!({
        "position": 1, "active": true, "afterOrderEnabled": true,
        "shortName": format!("{}_payment", method.key),
        "technicalName": format!("payment_{}", method.key),
        "synchronous": !method.redirects, "asynchronous": method.redirects,
        "prepared": false, "refundable": false, "recurring": false,
    });
    let name = visit.language.pick(method.names.0, method.names.1);
    let texts = json!({"name": name, "distinguishableName": name, "description": null});
    translate(entity("payment_method", &payment_id(method), fields, "translations mediaId media"), texts)
}

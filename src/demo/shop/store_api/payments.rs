//! Paying for an order, and paying again or in another way.

use std::time::SystemTime;

use serde_json::json;

use super::call::Call;
use super::error::{Error, Result};
use super::methods::{self, PaymentMethod};
use super::order::{self, Order};
use super::{State, orders};
use crate::demo::shop::pages;

/// The states of the latest transaction in which the method can be set.
const CHANGEABLE: [&str; 6] = ["open", "cancelled", "reminded", "failed", "chargeback", "unconfirmed"];

/// Without an open transaction, this answers as it does for an offline method: with no URL, and no error.
pub fn handle(call: &mut Call, state: &mut State) -> Result {
    let order = orders::find(call, state)?;
    let open = (0..=order.latest_transaction()).rfind(|index| order.payment_state(*index) == "open");
    let redirecting = open.filter(|index| order.entity["transactions"][index]["paymentMethod"]["asynchronous"] == true);
    let number = order.placed.number.clone();
    let token = redirecting.map(|transaction| state.payment_links.issue(call, number, transaction));
    call.reply_redirect(token.map(|token| pages::payment_url(call.visit.shop_url, &token)))
}

/// Looks neither at the order's own state nor at `afterOrderEnabled`.
pub fn set_method(call: &mut Call, state: &mut State) -> Result {
    let (account, id) = (call.buyer()?, call.body["orderId"].as_str().unwrap_or_default());
    let order = state.orders.iter_mut().find(|order| order.entity["id"] == id && order.account == account.id);
    let order = order.ok_or_else(|| {
        Error::new(404, "FRAMEWORK__ENTITY_NOT_FOUND", format!("order for id {id} not found."))
            .with(json!({"entity": "order", "identifier": id}))
    })?;
    let method = chosen_method(call, order)?;
    let latest = order.latest_transaction();
    if !CHANGEABLE.contains(&order.payment_state(latest)) {
        let detail = format!("The order has an active transaction - {id}");
        return Err(Error::new(400, "CHECKOUT__PAYMENT_METHOD_UNCHANGEABLE", detail).with(json!({"id": id})));
    }

    let is_same = order.entity["transactions"][latest]["paymentMethodId"] == methods::payment_id(method);
    if is_same && order.payment_state(latest) != "chargeback" {
        order.set_payment_state(latest, "open");
        return call.reply_success();
    }
    for earlier in 0..=latest {
        if order.payment_state(earlier) != "failed" {
            order.set_payment_state(earlier, "cancelled");
        }
    }
    let added = order::transaction(&call.visit, id, method, &order.entity["price"], SystemTime::now());
    if let Some(transactions) = order.entity["transactions"].as_array_mut() {
        transactions.push(added);
    }
    call.reply_success()
}

fn chosen_method(call: &Call, order: &Order) -> Result<&'static PaymentMethod> {
    const UNKNOWN: &str = "CHECKOUT__UNKNOWN_PAYMENT_METHOD";
    let id = call.body["paymentMethodId"].as_str().unwrap_or_default();
    let pieces = order.placed.lines.iter().map(|(_, quantity)| u64::from(*quantity)).sum();
    match methods::offered_payments(&call.visit).find(|method| methods::payment_id(method) == id) {
        Some(method) if methods::is_payable(&call.visit, method, pieces) => Ok(method),
        _ if call.visit.settings.version_6_5 => {
            let detail = format!("The payment method {id} could not be found.");
            Err(Error::new(404, UNKNOWN, detail).with(json!({"paymentMethodId": id})))
        }
        Some(_) => {
            let detail = format!("The payment method with id {id} is not available.");
            Err(Error::new(404, "CHECKOUT__ORDER_PAYMENT_METHOD_NOT_AVAILABLE", detail).with(json!({"id": id})))
        }
        None => {
            let detail = format!("Could not find payment method with id \"{id}\"");
            Err(Error::new(400, UNKNOWN, detail).with(json!({"entity": "payment method", "field": "id", "value": id})))
        }
    }
}

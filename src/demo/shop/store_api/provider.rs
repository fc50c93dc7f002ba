//! The buyer's way through a payment provider: its page, and the shop's route that takes the buyer back, once.

use std::collections::HashMap;

use serde_json::json;

use super::State;
use super::call::Call;
use super::error::Error;
use crate::demo::shop::wire::{Request, Response, filled, no_content, redirect};
use crate::demo::shop::{ids, pages};

/// By payment token. A link that has been used is None.
#[derive(Default)]
pub struct Links(HashMap<String, Option<Link>>);

struct Link {
    order_number: String,
    transaction: usize,
    finish_url: Option<String>,
    error_url: Option<String>,
}

impl Links {
    /// Gives the token of a new link. Earlier links to the same transaction stay valid.
    pub fn issue(&mut self, call: &Call, order_number: String, transaction: usize) -> String {
        let url = |name| filled(call.parameter(name)).map(str::to_owned);
        let link = Link { order_number, transaction, finish_url: url("finishUrl"), error_url: url("errorUrl") };
        let token = ids::token();
        self.0.insert(token.clone(), Some(link));
        token
    }
}

/// None if the Store API did not issue this token. A used link leads straight back to the shop, which refuses it.
pub fn page(state: &State, token: &str) -> Option<Response> {
    let back = format!("/payment/finalize-transaction?_sw_payment_token={token}");
    Some(match state.payment_links.0.get(token)? {
        Some(_) => pages::payment_choice(&back, &format!("{back}&amp;cancel=1")),
        None => redirect(&back),
    })
}

/// Its errors are raw JSON, although a browser asks.
pub fn finalize(state: &mut State, request: &Request) -> Response {
    let query = request.parameters();
    let Some(token) = query["_sw_payment_token"].as_str() else {
        return Error::missing_parameter("_sw_payment_token").into_response();
    };
    let Some(link) = state.payment_links.0.get_mut(token).and_then(Option::take) else {
        let detail = format!("The provided token {token} is invalidated and the payment could not be processed.");
        let error = Error::new(400, "CHECKOUT__PAYMENT_TOKEN_INVALIDATED", detail);
        return error.with(json!({"token": token})).into_response();
    };
    let is_paid = query["cancel"].is_null();
    if let Some(order) = state.orders.iter_mut().find(|order| order.placed.number == link.order_number) {
        order.set_payment_state(link.transaction, if is_paid { "paid" } else { "cancelled" });
    }
    let with_code = |url: String| {
        let separator = if url.contains('?') { '&' } else { '?' };
        format!("{url}{separator}error-code=CHECKOUT__CUSTOMER_CANCELED_EXTERNAL_PAYMENT")
    };
    let target = if is_paid { link.finish_url } else { link.error_url.map(with_code) };
    target.map_or_else(no_content, |url| redirect(&url))
}

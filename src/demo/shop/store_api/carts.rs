//! The cart routes. One bad item fails a whole request, and nothing of it is saved.

use serde_json::{Value, json};

use super::State;
use super::calculation::{Calculation, ERROR, NOTICE};
use super::call::Call;
use super::cart::Line;
use super::cart_view::{self, voucher_line_id};
use super::error::{Error, Result, valid_id};
use crate::demo::shop::ids;
use crate::demo::shop::pricing::{VOUCHER_CODE, VOUCHER_NAME};
use crate::demo::shop::wire::{entries, filled, no_content};

/// Comes before every route. A request saves its token's cart as it read it, so a read can undo a write beside it.
pub fn save_as_read(call: &mut Call, state: &mut State) -> Result<()> {
    if call.cart.lines.is_empty() {
        return Ok(());
    }
    state.sessions.save_cart(&call.token, &Calculation::of(&call.visit, &call.cart).cart)
}

/// The parameter `token` reads another cart, priced in the header's context, and saves it too. No other route heeds it.
pub fn read(call: &mut Call, state: &mut State) -> Result {
    let token = call.parameter("token").as_str().unwrap_or(&call.token);
    let cart = call.named_cart.as_ref().unwrap_or(&call.cart);
    let calculation = Calculation::of(&call.visit, cart);
    // Saving the adjustments is why a product's error is reported only once.
    if !cart.lines.is_empty() {
        state.sessions.save_cart(token, &calculation.cart)?;
    }
    // The token's own cart was adjusted and saved before this route read it, so a line that sold out goes unreported.
    let calculation = if token == call.token { Calculation::of(&call.visit, &calculation.cart) } else { calculation };
    call.reply(cart_view::cart(&call.visit, &calculation, token))
}

pub fn delete(call: &mut Call, state: &mut State) -> Result {
    state.sessions.take_cart(&call.token);
    call.cart = Default::default();
    Ok(no_content())
}

/// Without `items`, nothing is added and nothing is said.
pub fn add(call: &mut Call, state: &mut State) -> Result {
    let had_voucher = call.cart.code.is_some();
    let (mut unknown_code, mut is_voucher_added) = (None, false);
    for item in entries(&call.body["items"]) {
        let quantity = quantity(item)?.unwrap_or(1);
        let reference = item["referencedId"].as_str().or(item["id"].as_str()).unwrap_or_default();
        match item["type"].as_str().unwrap_or_default() {
            "product" => {
                let id = filled(&item["id"]).map_or_else(ids::random, str::to_owned);
                call.cart.add(Line { id, product_id: valid_id(reference)?.to_owned(), quantity });
            }
            "promotion" if reference.eq_ignore_ascii_case(VOUCHER_CODE) => {
                if std::mem::replace(&mut is_voucher_added, true) {
                    return Err(Error::new(
                        400,
                        "CHECKOUT__CART_LINE_ITEM_NOT_STACKABLE",
                        "Line item is not stackable.",
                    ));
                }
                call.cart.code.get_or_insert_with(|| reference.to_owned());
            }
            "promotion" => unknown_code = Some(reference),
            kind => {
                let detail = format!("Line item type \"{kind}\" is not supported.");
                let error = Error::new(400, "CHECKOUT__CART_LINE_ITEM_TYPE_NOT_SUPPORTED", detail);
                return Err(error.with(json!({"type": kind})));
            }
        }
    }
    let mut calculation = Calculation::of(&call.visit, &call.cart);
    if let Some(code) = unknown_code {
        let message = format!("Promotion with code {code} not found!");
        calculation.report("promotion-not-found", "", ERROR, message, json!({"code": code}))["promotionCode"] =
            json!(code);
    }
    // Success is reported under `errors` too.
    if calculation.discount.is_some() && !had_voucher {
        let (id, message) = (voucher_line_id(), format!("Discount {VOUCHER_NAME} has been added"));
        let parameters = json!({"name": VOUCHER_NAME, "discountLineItemId": id});
        calculation.report("promotion-discount-added", &format!("-{id}"), NOTICE, message, parameters);
    }
    save(call, state, calculation)
}

pub fn update(call: &mut Call, state: &mut State) -> Result {
    for item in entries(&call.body["items"]) {
        let line = call.cart.lines.iter_mut().find(|line| item["id"] == line.id);
        let line = line.ok_or_else(|| line_not_found(&item["id"]))?;
        line.quantity = quantity(item)?.unwrap_or(line.quantity);
    }
    save(call, state, Calculation::of(&call.visit, &call.cart))
}

pub fn remove(call: &mut Call, state: &mut State) -> Result {
    let ids = call.parameter("ids").clone();
    if entries(&ids).is_empty() {
        return Err(Error::missing_parameter("ids"));
    }
    let shown = cart_view::line_items(&call.visit, &Calculation::of(&call.visit, &call.cart));
    // Removing one of a code's lines removes them all.
    let is_voucher = |id: &Value| shown.iter().any(|line| line["id"] == *id && line["type"] == "promotion");
    for id in entries(&ids) {
        if let Some(index) = call.cart.lines.iter().position(|line| *id == line.id) {
            call.cart.lines.remove(index);
        } else if call.cart.code.take_if(|_| is_voucher(id)).is_none() {
            return Err(line_not_found(id));
        }
    }
    save(call, state, Calculation::of(&call.visit, &call.cart))
}

fn save(call: &mut Call, state: &mut State, calculation: Calculation) -> Result {
    state.sessions.save_cart(&call.token, &calculation.cart)?;
    let body = cart_view::cart(&call.visit, &calculation, &call.token);
    call.cart = calculation.cart;
    call.reply(body)
}

/// Zero is an error, not a removal.
fn quantity(item: &Value) -> Result<Option<u32>> {
    let given = &item["quantity"];
    match given.as_i64() {
        Some(quantity @ 1..) => Ok(Some(quantity.try_into().unwrap_or(u32::MAX))),
        Some(quantity) => {
            let detail = format!("The quantity must be a positive integer. Given: \"{quantity}\"");
            Err(Error::new(400, "CHECKOUT__CART_INVALID_LINE_ITEM_QUANTITY", detail)
                .with(json!({"quantity": quantity})))
        }
        None if given.is_null() => Ok(None),
        None => Err(Error::invalid("INVALID_TYPE_ERROR", "/quantity", "This value should be of type int.", given)),
    }
}

fn line_not_found(id: &Value) -> Error {
    let detail = format!("Line item with identifier {} not found.", id.as_str().unwrap_or_default());
    Error::new(404, "CHECKOUT__CART_LINE_ITEM_NOT_FOUND", detail).with(json!({"id": id}))
}

//! The routes below `/store-api`, and the document that describes them.

use serde_json::{Value, json};

use super::call::Call;
use super::error::{Error, Result};
use super::{
    State, accounts, addresses, carts, categories, context, countries, listing, logins, methods, orders, payments,
    products, reference,
};
use crate::demo::shop::wire::Request;

pub type Handler = fn(&mut Call, &mut State) -> Result;

/// Methods, path and handler. `*` stands for one segment.
pub const ROUTES: &[(&str, &str, Handler)] = &[
    ("GET", "_info/openapi3.json", openapi),
    ("GET", "context", context::read),
    ("PATCH", "context", context::update),
    ("GET, POST", "currency", reference::currencies),
    ("GET, POST", "language", reference::languages),
    ("GET, POST", "country", countries::list),
    ("GET, POST", "country-state/*", countries::list_states),
    ("GET, POST", "salutation", reference::salutations),
    ("GET, POST", "shipping-method", methods::list_shipping),
    ("GET, POST", "payment-method", methods::list_payment),
    ("POST", "search", listing::search),
    ("POST", "search-suggest", listing::suggest),
    ("POST", "product-listing/*", listing::of_category),
    ("GET, POST", "product", products::list),
    ("POST", "product/*", products::detail),
    ("POST", "product/*/find-variant", products::find_variant),
    ("POST", "product/*/reviews", products::reviews),
    ("POST", "product/*/cross-selling", products::cross_selling),
    ("GET, POST", "category", categories::list),
    ("GET, POST", "category/*", categories::detail),
    ("GET, POST", "navigation/*/*", categories::navigation),
    ("GET, POST", "checkout/cart", carts::read),
    ("DELETE", "checkout/cart", carts::delete),
    ("POST", "checkout/cart/line-item", carts::add),
    ("PATCH", "checkout/cart/line-item", carts::update),
    ("DELETE", "checkout/cart/line-item", carts::remove),
    ("POST", "checkout/cart/line-item/delete", carts::remove),
    ("POST", "checkout/order", orders::place),
    ("GET, POST", "handle-payment", payments::handle),
    ("GET, POST", "order", orders::list),
    ("POST", "order/payment", payments::set_method),
    ("POST", "order/state/cancel", orders::cancel),
    ("POST", "account/register", logins::register),
    ("POST", "account/login", logins::log_in),
    ("POST", "account/logout", logins::log_out),
    ("GET, POST", "account/customer", accounts::read),
    ("DELETE", "account/customer", accounts::delete),
    ("POST", "account/change-profile", accounts::change_profile),
    ("POST", "account/change-email", accounts::change_email),
    ("GET, POST", "account/list-address", addresses::list),
    ("POST", "account/address", addresses::create),
    ("PATCH", "account/address/*", addresses::update),
    ("DELETE", "account/address/*", addresses::delete),
    ("PATCH", "account/address/default-billing/*", addresses::make_default),
    ("PATCH", "account/address/default-shipping/*", addresses::make_default),
    ("GET, POST", "customer/wishlist", accounts::wishlist),
    ("POST", "customer/wishlist/add/*", accounts::wishlist),
    ("DELETE", "customer/wishlist/delete/*", accounts::wishlist),
];

/// Both errors give away the shop's internal URL, as Symfony's do.
pub fn find(request: &Request, path: &[&str], shop_url: &str) -> Result<Handler> {
    let routes: Vec<_> = ROUTES.iter().filter(|(_, pattern, _)| matches(pattern, path)).collect();
    if let Some((.., handler)) = routes.iter().find(|(methods, ..)| methods.split(", ").any(|m| request.method == m)) {
        return Ok(*handler);
    }
    let detail = format!("No route found for \"{} {shop_url}{}\"", request.method, request.path);
    let allowed: Vec<_> = routes.iter().map(|(methods, ..)| *methods).collect();
    Err(match allowed.as_slice() {
        [] => Error::framework(404, &detail),
        _ => Error::framework(405, &format!("{detail}: Method Not Allowed (Allow: {})", allowed.join(", "))),
    })
}

fn matches(pattern: &str, path: &[&str]) -> bool {
    pattern.split('/').count() == path.len()
        && pattern.split('/').zip(path).all(|(want, have)| want == *have || (want == "*" && !have.is_empty()))
}

fn openapi(call: &mut Call, _: &mut State) -> Result {
    let mut document: Value = serde_saphyr::from_str(include_str!("openapi.yaml"))
        .map_err(|error| Error::framework(500, &error.to_string()))?;
    document["servers"] = json!([{"url": format!("{}/store-api", call.visit.shop_url)}]);
    call.reply(document)
}

//! The tools on answers that a real Shopware gave.

use serde_json::json;

use super::*;
use crate::support::{Mock, MockAnswer, Seen};

const REGISTERED_TOKEN: &str = "TokenAfterRegistering0123456789a";
const TENT: &str = "37f632d6c2d1477f8d0d070d1346aef9";

fn recording(name: &str) -> Value {
    let path = format!("{}/tests/fixtures/shopware/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn ok(body: &Value) -> Value {
    json!({ "status": 200, "body": body })
}

/// A guest's checkout that goes well, but for the routes in `instead`.
fn replay(instead: Vec<(&'static str, Value)>) -> impl Fn(&Seen) -> MockAnswer {
    move |seen| {
        let path = seen.target.trim_start_matches("/store-api").split('?').next().unwrap();
        let usual = || match (seen.method.as_str(), path) {
            ("GET", "/context") => recording("context-includes"),
            ("PATCH", "/context") => recording("context-patch-country"),
            (_, "/country") => recording("countries-by-iso"),
            (_, "/salutation") => recording("salutations"),
            (_, "/account/register") => recording("register-guest-two-addresses"),
            (_, "/shipping-method") => recording("shipping-methods-for-country"),
            (_, "/payment-method") => recording("payment-methods"),
            (_, "/checkout/cart" | "/checkout/cart/line-item") => recording("cart-shipping-cost-for-country"),
            (_, "/checkout/order") => recording("order-create"),
            (_, "/handle-payment") => recording("handle-payment"),
            _ => ok(&json!({ "elements": [], "orders": { "elements": [] } })),
        };
        let answer = instead.iter().find(|(route, _)| *route == path).map_or_else(usual, |(_, it)| it.clone());
        let sent = seen.header("sw-context-token").unwrap_or("AFreshTokenOfTheShop0123456789ab");
        let is_rotated = answer["body"]["doubleOptInRegistration"] == false;
        MockAnswer::json(answer["status"].as_u64().unwrap() as u16, &answer["body"])
            .with("sw-context-token", if is_rotated { REGISTERED_TOKEN } else { sent })
    }
}

async fn replaying(instead: Vec<(&'static str, Value)>) -> (Gateway, Mock, Client) {
    let shop = Mock::start(replay(instead)).await;
    let gateway = Gateway::start(&shop.url, &config(Platform::Shopware, DIRECT)).await;
    let client = gateway.client("/mcp");
    (gateway, shop, client)
}

async fn checkout(client: &Client) -> Value {
    let mut checkout = details();
    checkout["fulfillment"] = ship_to("Ring 1", "1010", "AT");
    checkout["fulfillment"]["methods"][0]["destinations"][0]["first_name"] = "Erika".into();
    checkout["line_items"] = json!([{ "item": { "id": TENT }, "quantity": 1 }]);
    client.ok("create_checkout", json!({ "checkout": checkout })).await
}

fn sent_to(shop: &Mock, path: &str) -> Seen {
    shop.seen().into_iter().rfind(|seen| seen.target.ends_with(path)).unwrap()
}

#[tokio::test]
async fn hits_are_small_and_ranked() {
    let (_gateway, shop, client) = replaying(vec![("/search", recording("search"))]).await;
    let found = client.ok("search_catalog", json!({ "catalog": { "query": "alpine tent" } })).await;
    let first = &found["products"][0];
    assert_eq!((&first["title"], &first["variants"][0]["price"]["amount"]), (&json!("Alpine Tent"), &json!(14595)));
    let hits = found["products"].as_array().unwrap();
    assert!(hits.len() == 9 && hits.iter().all(|hit| hit.to_string().len() < 800), "{found}");
    assert_eq!(hits.iter().filter(|hit| hit["variants"][0]["availability"]["available"] == false).count(), 1);
    let request = sent_to(&shop, "/search");
    assert_eq!((&request.json()["p"], request.header("sw-context-token")), (&json!(1), None));
}

#[tokio::test]
async fn tiers_replace_the_base_price_and_a_parent_is_no_variant() {
    let mug = &recording("product-detail-tier-prices")["body"]["product"];
    let (_gateway, shop, client) = replaying(vec![("/product", ok(&json!({ "elements": [mug] })))]).await;
    let variant = &client.ok("get_product", json!({ "catalog": { "id": mug["id"] } })).await["product"]["variants"][0];
    assert_eq!(variant["price"]["amount"], 1495);
    assert_eq!(variant["metadata"]["quantity_prices"], json!([{ "min_quantity": 10, "amount": 1195 }]));

    // The recording did not ask for `parentId`.
    let (mut family, parent) = (recording("product-family-by-any-id"), "764a496d041444208ec7a57f697706e5");
    for row in family["body"]["elements"].as_array_mut().unwrap().iter_mut().filter(|row| row["id"] != parent) {
        row["parentId"] = parent.into();
    }
    shop.script(replay(vec![("/product", family)]));
    let product = &client.ok("get_product", json!({ "catalog": { "id": parent } })).await["product"];
    assert_eq!(each(&product["variants"], "/availability/available"), json!([true, true, true, true, false]));
    assert_eq!(each(&product["options"], "/name"), json!(["Colour", "Size"]));
}

#[tokio::test]
async fn a_cart_reports_each_line_that_came_out_otherwise() {
    let (_gateway, _shop, client) = replaying(vec![("/checkout/cart/line-item", recording("cart-replace-all"))]).await;
    let line = |id, quantity| json!({ "item": { "id": id }, "quantity": quantity });
    let lines =
        [line(TENT, 3), line("eb7eeac0ddd54f8c8c7a9756d6b5d2df", 10), line("f96cfd44e4264c008b36c8c759ab805a", 1)];
    let request = json!({ "line_items": lines, "discounts": { "codes": ["tenoff", "NOPE"] } });
    let cart = client.ok("create_cart", json!({ "cart": request })).await;
    assert_eq!(codes(&cart), json!(["quantity_adjusted", "out_of_stock", "discount_code_invalid"]));
    assert_eq!(each(&cart["totals"], "/amount"), json!([124_065, -12_407, 495, 112_153]));
}

#[tokio::test]
async fn an_order_is_sent_as_the_shop_took_it() {
    let (_gateway, shop, client) = replaying(Vec::new()).await;
    let ready = checkout(&client).await;
    assert_eq!((&ready["status"], amount(&ready, "total")), (&json!("ready_for_complete"), 15_585));

    let done = client.call("complete_checkout", json!({ "id": ready["id"] })).await;
    let registration = sent_to(&shop, "/account/register").json();
    assert_eq!(registration["storefrontUrl"], "https://shop.example.com");
    assert_eq!(registration["shippingAddress"]["salutationId"], "01a2d52e221e7108823983839e63f5b8");
    let (request, placed) = (sent_to(&shop, "/checkout/order"), &recording("order-create")["body"]);
    assert_eq!(request.header("sw-context-token"), Some(REGISTERED_TOKEN));
    assert_eq!(request.json()["hash"], recording("cart-shipping-cost-for-country")["body"]["hash"]);
    assert_eq!(done.structured()["order"]["label"], placed["orderNumber"]);
    // That order was of another cart.
    assert_eq!(codes(done.structured()), json!(["total_changed"]));
    assert!(!done.body.contains(REGISTERED_TOKEN) && !done.body.contains(placed["deepLinkCode"].as_str().unwrap()));

    shop.script(replay(vec![("/order", ok(&json!({ "orders": { "elements": [placed], "total": 1 } })))]));
    let order = client.ok("get_order", json!({ "id": ready["id"] })).await;
    assert_eq!((amount(&order, "total"), &order["status"], codes(&order)), (51_875, &json!("open"), json!([])));
    let asked = &sent_to(&shop, "/store-api/order").json()["associations"]["deliveries"]["associations"];
    assert!(asked["shippingOrderAddress"]["associations"]["countryState"].is_object());
}

#[tokio::test]
async fn objections_become_messages() {
    for (route, name, expected) in [
        ("/account/register", "register-guest-double-opt-in", json!(["identity_required"])),
        ("/account/register", "register-guest-merchant-required-fields", json!(["missing", "missing"])),
        ("/checkout/cart", "cart-blocked-shipping-salutation", json!(["salutation_missing_shipping_address"])),
        ("/checkout/cart", "cart-shipping-method-blocked", json!(["invalid"])),
    ] {
        let (_gateway, _shop, client) = replaying(vec![(route, recording(name))]).await;
        let blocked = client.ok("complete_checkout", json!({ "id": checkout(&client).await["id"] })).await;
        assert_eq!((&blocked["status"], codes(&blocked)), (&json!("incomplete"), expected), "{name}");
    }
}

#[tokio::test]
async fn a_refused_order_is_not_an_unknown_one_and_names_no_token() {
    let mut telling = recording("guest-order-blocked-cart");
    telling["body"]["errors"][0]["detail"] = format!("The cart {REGISTERED_TOKEN} is invalid").into();
    for (answer, code) in [
        (recording("order-hash-after-price-change"), "checkout_changed"),
        (recording("guest-order-blocked-cart"), "order_refused"),
        (telling, "order_refused"),
    ] {
        let (_gateway, _shop, client) = replaying(vec![("/checkout/order", answer)]).await;
        let refused = client.call("complete_checkout", json!({ "id": checkout(&client).await["id"] })).await;
        assert_eq!(codes(refused.structured()), json!([code]));
        assert!(!refused.body.contains(REGISTERED_TOKEN) && !refused.body.contains("cart token"));
    }
}

#[tokio::test]
async fn a_long_result_is_paged_without_gaps_and_its_best_name_still_comes_first() {
    let (_gateway, shop, client) = replaying(Vec::new()).await;
    let hit = recording("search")["body"]["elements"][0].clone();
    shop.script(move |seen| {
        if !seen.target.ends_with("/search") {
            return replay(Vec::new())(seen);
        }
        let (criteria, mut row) = (seen.json(), hit.clone());
        let numbers = if criteria["filter"].is_null() { 0..230 } else { 170..171 };
        let page = numbers.clone().skip((criteria["p"].as_u64().unwrap() as usize - 1) * 100).take(100).map(|number| {
            row["id"] = format!("{number:032x}").into();
            row["translated"]["name"] = if number == 170 { "Alpine Tent" } else { "Some Tent" }.into();
            row.clone()
        });
        MockAnswer::json(200, json!({ "elements": Value::from_iter(page), "total": numbers.len() }))
    });
    let (mut ids, mut cursor) = (Vec::new(), json!(""));
    while cursor.is_string() {
        let catalog = json!({ "query": "alpine tent", "pagination": { "limit": 45, "cursor": cursor } });
        let page = client.ok("search_catalog", json!({ "catalog": catalog })).await;
        let hits = page["products"].as_array().unwrap();
        ids.extend(hits.iter().map(|hit| u32::from_str_radix(hit["id"].as_str().unwrap(), 16).unwrap()));
        cursor = page["pagination"]["cursor"].clone();
    }
    assert_eq!(ids, Vec::from_iter([170].into_iter().chain(0..170).chain(171..230)));
}

#[tokio::test]
async fn large_families_are_read_whole_or_say_that_they_are_not() {
    for (families, whole) in [(8, 8), (21, 19)] {
        let (_gateway, shop, client) = replaying(Vec::new()).await;
        let price = recording("search")["body"]["elements"][0]["calculatedPrice"].clone();
        shop.script(move |seen| {
            let row = |number: usize| {
                json!({ "id": format!("{number:032x}"), "parentId": format!("f{:031x}", number / 150), "calculatedPrice": price })
            };
            let page = |rows: Vec<Value>, total: usize| MockAnswer::json(200, json!({ "elements": rows, "total": total }));
            match seen.target.rsplit('/').next().unwrap() {
                "search" => page((0..families).map(|family| row(family * 150)).collect(), families),
                "product" => {
                    let start = (seen.json()["page"].as_u64().unwrap() as usize - 1) * 100;
                    page((0..families * 150).skip(start).take(100).map(row).collect(), families * 150)
                }
                _ => replay(Vec::new())(seen),
            }
        });
        let found =
            client.ok("search_catalog", json!({ "catalog": { "query": "tent", "pagination": { "limit": 30 } } })).await;
        let mut expected = vec![json!({ "variant_count": 150 }); whole];
        expected.resize(families, json!({ "has_more_variants": true }));
        assert_eq!(each(&found["products"], "/metadata"), json!(expected));
        assert_eq!(codes(&found), json!(vec!["variants_incomplete"; families - whole]));
    }
}

#[tokio::test]
async fn a_found_order_tells_how_its_payment_stands() {
    for (state, messages, payments) in
        [("open", json!([]), 1), ("paid", json!([]), 0), ("failed", json!(["payment_failed"]), 0)]
    {
        let (_gateway, shop, client) = replaying(Vec::new()).await;
        let ready = checkout(&client).await;
        let order = json!({ "id": TENT, "orderNumber": "1", "transactions": [{ "stateMachineState": { "technicalName": state } }] });
        let found = ok(&json!({ "orders": { "elements": [order] } }));
        shop.script(replay(vec![("/checkout/order", json!({ "status": 502 })), ("/order", found)]));
        assert_eq!(codes(&client.ok("complete_checkout", json!({ "id": ready["id"] })).await), messages);
        let sent = |path| shop.seen().iter().filter(|seen| seen.target.ends_with(path)).count();
        assert_eq!((sent("/checkout/order"), sent("/handle-payment")), (1, payments));
    }
}

#[tokio::test]
async fn a_quote_has_the_providers_taxes_and_no_rounding_among_them() {
    let mut cart = recording("cart-shipping-cost-for-country");
    cart["body"]["price"]["calculatedTaxes"] = json!([{ "tax": 20.01 }, { "tax": 1.5 }]);
    let (_gateway, shop, client) = replaying(vec![("/checkout/cart", cart)]).await;
    assert_eq!(checkout(&client).await["included_tax"], 2151);
    assert_eq!(sent_to(&shop, "/checkout/cart").json()["taxed"], true);
    assert!(shop.seen().iter().any(|seen| seen.target.ends_with("/payment-method?onlyAvailable=1")));
}

#[tokio::test]
async fn blocked_shipping_methods_do_not_crowd_out_an_allowed_one() {
    let (_gateway, shop, client) = replaying(Vec::new()).await;
    let methods =
        ok(&json!({ "elements": Value::from_iter((0..10).map(|number| json!({ "id": number.to_string() }))) }));
    let selected = std::sync::Mutex::new(std::collections::HashMap::new());
    shop.script(move |seen| {
        let mut selected = selected.lock().unwrap();
        let selected: &mut Value = selected.entry(seen.header("sw-context-token").map(str::to_owned)).or_default();
        if seen.body.contains("shippingMethodId") {
            *selected = seen.json()["shippingMethodId"].take();
        }
        let mut instead = vec![("/shipping-method", methods.clone())];
        instead.extend((*selected != "9").then(|| ("/checkout/cart", recording("cart-shipping-method-blocked"))));
        replay(instead)(seen)
    });
    assert_eq!(
        each(&checkout(&client).await["fulfillment"]["methods"][0]["groups"][0]["options"], "/id"),
        json!(["9"])
    );
}

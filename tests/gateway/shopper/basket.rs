//! What a customer's shared basket and settings go through when an order meets trouble or another client.

use http::Method;
use serde_json::json;
use shopmcp::demo::shop::{ADA, Failure, VOUCHER_CODE};

use super::customer::{OtherApp, adas, checkout_of};
use super::*;
use crate::sign_in::sign_in;

/// Ada's market, her other app, and a checkout of another product than those in her basket.
async fn scene() -> (Market, OtherApp, Value) {
    let market = adas(Platform::Shopware, DIRECT).await;
    let app = OtherApp::open(&market.shop).await;
    let checkout = checkout_of(&market, &[("103_1", 1)]).await;
    (market, app, checkout)
}

/// Places the order, and lets its answer go missing.
async fn interrupt(market: &Market, checkout: &Value, failure: Failure) {
    market.shop.fail_next(Method::POST, "/checkout/order", failure);
    market.on("complete_checkout", checkout).await;
}

/// The last step of an order.
async fn empty(app: &OtherApp) {
    app.send(Method::DELETE, "/checkout/cart", json!({})).await;
}

fn item(sku: &str, quantity: u32) -> Value {
    json!({ "items": [{ "id": product_id(sku), "referencedId": product_id(sku), "type": "product", "quantity": quantity }] })
}

#[tokio::test]
async fn the_basket_outlives_an_order_that_ends_late_and_is_not_lent_meanwhile() {
    let (market, app, checkout) = scene().await;
    let before = app.basket().await;
    interrupt(&market, &checkout, Failure::Status(504)).await;
    market.client.ok("list_orders", json!({})).await;
    let second = market.on("complete_checkout", &checkout_of(&market, &[("103_1", 2)]).await).await;
    assert_eq!((codes(&second), market.requests_to("/checkout/order")), (json!(["order_refused"]), 1));

    empty(&app).await;
    market.on("get_checkout", &checkout).await;
    assert_eq!(app.basket().await, before);
}

#[tokio::test]
async fn the_basket_outlives_an_order_that_is_found_before_it_has_emptied_the_basket() {
    let (market, app, checkout) = scene().await;
    let before = app.basket().await;
    market.shop.configure(|settings| settings.error_after_order = Some("A_LISTENERS_ERROR"));
    market.shop.set_delay(std::time::Duration::from_millis(40));
    // The first refill fails, which leaves the basket as empty as the order's end would.
    let outage = async {
        crate::support::eventually("the order is sent", async || market.requests_to("/checkout/order") == 1).await;
        market.shop.fail_next(Method::POST, "/line-item", Failure::Status(500));
    };
    tokio::join!(interrupt(&market, &checkout, Failure::StatusAfterWork(504)), outage);
    market.shop.set_delay(std::time::Duration::ZERO);
    assert_eq!(market.on("get_checkout", &checkout).await["status"], "completed");

    empty(&app).await;
    market.client.ok("list_orders", json!({})).await;
    assert_eq!(app.basket().await, before);
}

#[tokio::test]
async fn an_order_that_is_found_frees_the_basket() {
    let (market, app, checkout) = scene().await;
    interrupt(&market, &checkout, Failure::HangUp).await;
    empty(&app).await;
    let second = market.on("complete_checkout", &checkout_of(&market, &[("103_1", 2)]).await).await;
    assert_eq!((&second["status"], &app.basket().await[0]), (&json!("completed"), &json!([])));
}

#[tokio::test]
async fn a_product_that_was_added_meanwhile_keeps_the_larger_quantity() {
    let (market, app, checkout) = scene().await;
    interrupt(&market, &checkout, Failure::Status(504)).await;
    empty(&app).await;
    for added in [item("205_1", 1), item("108_1", 4)] {
        app.send(Method::POST, "/checkout/cart/line-item", added).await;
    }
    for _ in 0..2 {
        market.client.ok("list_orders", json!({})).await;
        assert_eq!(app.basket().await[0], json!([3, 4, 1]));
    }
}

#[tokio::test]
async fn a_parked_basket_returns_under_a_new_secret() {
    let (market, app, checkout) = scene().await;
    let before = app.basket().await;
    interrupt(&market, &checkout, Failure::Status(504)).await;
    empty(&app).await;
    let rotated = config(Platform::Shopware, "true, signIn: true").replacen(
        "secret:",
        "secret: another-secret-of-the-tests-0123456789\npreviousSecrets:\n  -",
        1,
    );
    let gateway = start(&market.shop, &rotated).await;
    sign_in(&gateway, "/mcp", &ADA).await.ok("list_orders", json!({})).await;
    assert_eq!(app.basket().await, before);
}

#[tokio::test]
async fn settings_that_could_not_be_put_back_return_unless_the_customer_has_chosen_others() {
    for chooses in [false, true] {
        let (market, app, checkout) = scene().await;
        let address = async || app.basket().await[2].clone();
        let mut expected = address().await;
        // The switch to the new address is made, and the switch back is not.
        for failure in [Failure::StatusAfterWork(502), Failure::Status(502)] {
            market.shop.fail_next(Method::PATCH, "/context", failure);
        }
        let change = json!({ "fulfillment": ship_to("Neuer Weg 2", "12345", "DE") });
        market.client.failing("update_checkout", json!({ "id": checkout["id"], "checkout": change })).await;
        assert_ne!(address().await, expected);
        if chooses {
            expected = app.add_address("Eigene GmbH").await;
            app.send(Method::PATCH, "/context", json!({ "shippingAddressId": expected })).await;
        }
        market.client.ok("list_orders", json!({})).await;
        assert_eq!(address().await, expected);
    }
}

#[tokio::test]
async fn a_code_with_two_discounts_is_parked_ordered_and_removed() {
    let (market, app, checkout) = scene().await;
    market.shop.configure(|settings| settings.voucher_with_two_discounts = true);
    let before = app.basket().await;
    let with = async |codes: Value| market.update(&checkout, json!({ "discounts": { "codes": codes } })).await;
    assert_eq!(
        each(&with(json!([VOUCHER_CODE])).await["discounts"]["applied"], "/code"),
        json!([VOUCHER_CODE, VOUCHER_CODE])
    );
    assert_eq!(with(json!([])).await["discounts"], Value::Null);
    with(json!([VOUCHER_CODE])).await;
    assert_eq!(market.on("complete_checkout", &checkout).await["status"], "completed");
    assert_eq!(app.basket().await, before);
}

#[tokio::test]
async fn a_code_for_customers_only_can_be_removed() {
    let (market, _app, checkout) = scene().await;
    market.shop.configure(|settings| settings.voucher_for_customers = true);
    let with = async |codes: Value| market.update(&checkout, json!({ "discounts": { "codes": codes } })).await;
    assert_eq!(with(json!([VOUCHER_CODE])).await["discounts"]["codes"], json!([VOUCHER_CODE]));
    let without = with(json!([])).await;
    assert_eq!((&without["discounts"], quantities(&without)), (&Value::Null, json!([1])));
}

#[tokio::test]
async fn payment_methods_are_judged_by_the_checkout_and_not_by_the_basket() {
    let (market, app, checkout) = scene().await;
    market.shop.configure(|settings| settings.prepayment_from_two_pieces = true);
    let offered = async |pieces| {
        let updated = market.update(&checkout, json!({ "line_items": market.lines(&[("103_1", pieces)]) })).await;
        each(&updated["payment"]["instruments"], "/display/name")
    };
    assert_eq!(offered(1).await, json!(["Invoice"]));
    empty(&app).await;
    assert_eq!(offered(2).await, json!(["Invoice", "Prepayment"]));
}

#[tokio::test]
async fn the_lent_basket_is_read_with_the_taxes_that_its_order_will_have() {
    let (market, _app, checkout) = scene().await;
    market.on("complete_checkout", &checkout).await;
    let mut before_order = market.shop.requests();
    before_order.truncate(before_order.iter().position(|it| it.path.ends_with("/checkout/order")).unwrap());
    let read = before_order.iter().rfind(|it| it.path.ends_with("/checkout/cart")).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&read.body).unwrap()["taxed"], true);
}

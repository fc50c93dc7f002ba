//! The addresses that reach Shopware are those that were reviewed.

use http::Method;
use serde_json::json;

use super::customer::{OtherApp, adas, checkout_of};
use super::*;
use crate::support::assert_contains;

/// The order that was placed last, with its addresses.
async fn last_order(market: &Market) -> Value {
    let placing = market.shop.requests().into_iter().rfind(|it| it.path.ends_with("/checkout/order")).unwrap();
    let criteria = json!({
        "sort": [{ "field": "orderDateTime", "order": "DESC" }],
        "associations": { "deliveries": { "associations": { "shippingOrderAddress": {} } } },
    });
    let request = http().request(Method::POST, format!("{}/store-api/order", market.shop.url()));
    let request = ["sw-access-key", "sw-context-token", "content-type"]
        .into_iter()
        .fold(request, |request, name| request.header(name, &placing.headers[name]));
    Reply::of(request.body(criteria.to_string())).await.message["orders"]["elements"][0].take()
}

#[tokio::test]
async fn the_selected_saved_address_is_used_as_it_is() {
    let market = adas(Platform::Shopware, "true").await;
    let app = OtherApp::open(&market.shop).await;
    app.add_address("Erste GmbH").await;
    let second = app.add_address("Zweite GmbH").await;
    let checkout = checkout_of(&market, &[("103_1", 1)]).await;
    let fulfillment = json!({ "methods": [{ "selected_destination_id": second }] });
    let mut echo =
        market.update(&checkout, json!({ "fulfillment": fulfillment, "buyer": { "phone_number": "040 123" } })).await;
    echo["fulfillment"]["methods"][0]["destinations"][0].as_object_mut().unwrap().remove("company").unwrap();
    assert_eq!(codes(&market.update(&checkout, echo).await), json!(["phone_unused"]));

    let page = Page::load(&market.on("complete_checkout", &checkout).await["continue_url"]).await;
    assert!(page.html.contains("Zweite GmbH") && !page.html.contains("040 123"));
    page.click().await;
    let address = &last_order(&market).await["deliveries"][0]["shippingOrderAddress"];
    assert_eq!((&address["company"], &address["department"]), (&json!("Zweite GmbH"), &json!("Einkauf")));
    assert_eq!(market.requests_to("/account/address"), 2);
}

#[tokio::test]
async fn a_guests_order_is_billed_to_the_name_on_the_page() {
    let mut payer = ship_to("Zahlweg 3", "12345", "DE")["methods"][0]["destinations"][0].take();
    (payer["first_name"], payer["last_name"]) = ("Firma".into(), "Payer".into());
    let mut gift = ship_to("Klippe 2", "12345", "DE");
    gift["methods"][0]["destinations"][0]["first_name"] = "Erika".into();
    for (change, billed, name) in [
        (json!({ "payment": { "instruments": [{ "billing_address": payer }] } }), "Firma Payer", "Firma"),
        (json!({ "fulfillment": gift }), "Gustav Gast", "Gustav"),
    ] {
        let market = Market::open(Platform::Shopware, "true").await;
        let checkout = market.checkout().await;
        market.update(&checkout, change).await;
        let page = Page::load(&market.on("complete_checkout", &checkout).await["continue_url"]).await;
        assert_contains(page.html.split("Billing address").nth(1).unwrap().split("Buyer").next().unwrap(), &[billed]);
        page.click().await;
        let order = last_order(&market).await;
        assert_eq!(
            (&order["billingAddress"]["firstName"], &order["orderCustomer"]["firstName"]),
            (&json!(name), &json!("Gustav"))
        );
    }
}

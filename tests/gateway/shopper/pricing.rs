//! A total is the shop's own, and says what it does not know yet.

use serde_json::json;
use shopmcp::demo::shop::{ADA, BEN, ISLAND_POSTCODE, VOUCHER_CODE};

use super::customer::{adas, checkout_of};
use super::*;
use crate::sign_in::sign_in;
use crate::support::assert_contains;

#[tokio::test]
async fn a_total_is_an_estimate_until_address_and_methods_are_complete() {
    for platform in BOTH {
        let market = Market::open(platform, DIRECT).await;
        assert_contains(message(&market.cart(&[("108_1", 1)]).await, "estimate"), &["shipping"]);
        let checkout = checkout_of(&market, &[("108_1", 1)]).await;
        assert_contains(message(&checkout, "estimate"), &["the country"]);
        assert_eq!(message(&market.update(&checkout, details()).await, "estimate"), "");
    }
}

#[tokio::test]
async fn a_country_alone_prices_the_shipping() {
    for market in [Market::open(Platform::Shopware, DIRECT).await, adas(Platform::Shopware, DIRECT).await] {
        let checkout = checkout_of(&market, &[("108_1", 1)]).await;
        let fulfillment = json!({ "methods": [{ "destinations": [{ "address_country": "AT" }] }] });
        let abroad = market.update(&checkout, json!({ "fulfillment": fulfillment })).await;
        assert_eq!((each(options(&abroad), "/title"), amount(&abroad, "fulfillment")), (json!(["Standard"]), 990));
        assert_contains(message(&abroad, "estimate"), &["the whole address"]);
    }
}

#[tokio::test]
async fn a_price_by_postcode_is_a_change_to_confirm_that_stands_until_the_details_change() {
    let market = Market::open(Platform::Shopware, DIRECT).await;
    let checkout = market.checkout().await;
    market.update(&checkout, json!({ "fulfillment": ship_to("Klippe 2", ISLAND_POSTCODE, "DE") })).await;
    let changed = market.on("complete_checkout", &checkout).await;
    assert_eq!((codes(&changed), amount(&changed, "fulfillment")), (json!(["checkout_changed"]), 1990));
    assert_eq!(amount(&market.update(&checkout, json!({ "note": "Ring twice" })).await, "fulfillment"), 1990);

    assert_eq!(codes(&market.on("complete_checkout", &checkout).await), json!([]));
    let order = &market.shop.orders()[0];
    assert_eq!((order.total, order.comment.as_deref(), market.shop.guests_registered()), (8980, Some("Ring twice"), 1));
}

#[tokio::test]
async fn shipping_is_judged_with_the_chosen_payment_method() {
    for market in [Market::open(Platform::Shopware, DIRECT).await, adas(Platform::Shopware, DIRECT).await] {
        market.shop.configure(|settings| settings.cash_on_delivery = true);
        let checkout = market.checkout().await;
        assert_eq!(each(options(&checkout), "/totals/0/amount"), json!([490, 990]));
        let cash = market.update(&checkout, pay_by(&checkout, "Cash on delivery")).await;
        assert_eq!(each(options(&cash), "/totals/0/amount"), json!([490, 1590, 1500]));
        market.update(&checkout, ship_by(&cash, "Courier")).await;
        assert_eq!(market.on("complete_checkout", &checkout).await["status"], "completed");
        assert_eq!(market.shop.orders()[0].total, 6990 + 1500);
    }
}

#[tokio::test]
async fn a_business_guest_gets_a_tax_free_delivery() {
    let market = Market::open(Platform::Shopware, DIRECT).await;
    market.shop.configure(|settings| settings.tax_free_for_business = true);
    let checkout = market.checkout().await;
    let buyer = json!({ "company": "Alpen GmbH", "vat_id": "wrong" });
    let gross =
        market.update(&checkout, json!({ "buyer": buyer, "fulfillment": ship_to("Ring 1", "1010", "AT") })).await;
    assert_eq!(each(&market.on("complete_checkout", &checkout).await["messages"], "/path"), json!(["$.buyer.vat_id"]));

    market.update(&checkout, json!({ "buyer": { "vat_id": "ATU12345678" } })).await;
    let net = market.on("complete_checkout", &checkout).await;
    assert_eq!(
        (amount(&gross, "total"), amount(&net, "total"), codes(&net)),
        (7980, 6706, json!(["checkout_changed"]))
    );
    market.on("get_checkout", &checkout).await;
    market.on("complete_checkout", &checkout).await;
    assert_eq!(market.shop.orders()[0].total, 6706);
}

#[tokio::test]
async fn a_customer_sees_their_own_prices_and_methods() {
    let market = Market::open(Platform::Shopware, &format!("{DIRECT}, signIn: true")).await;
    market.shop.configure(|settings| (settings.own_prices_for_ben, settings.methods_for_customers) = (true, true));
    assert_eq!(each(options(&market.checkout().await), "/title"), json!(["Standard", "Express"]));

    let market = Market { client: sign_in(&market.gateway, "/mcp", &BEN).await, ..market };
    let checkout = checkout_of(&market, &[("108_1", 2)]).await;
    market.update(&checkout, pay_by(&checkout, "Direct debit")).await;
    for method in ["Member delivery", "Express"] {
        let ready = market.update(&checkout, ship_by(&checkout, method)).await;
        assert_eq!((&ready["status"], amount(&ready, "subtotal")), (&json!("ready_for_complete"), 5000), "{ready}");
        assert_contains(message(&ready, "estimate"), &["this customer"]);
    }
    let reviewed = market.on("get_checkout", &checkout).await;
    assert_eq!(codes(&market.on("complete_checkout", &checkout).await), json!([]));
    assert_eq!(market.shop.orders()[0].total, amount(&reviewed, "total"));
}

#[tokio::test]
async fn without_a_hash_a_last_moment_change_shows_what_was_really_ordered() {
    let market = Market::open(Platform::Shopware, DIRECT).await;
    market.shop.configure(|settings| settings.version_6_5 = true);
    let checkout = market.checkout().await;
    market.shop.set_delay(Duration::from_millis(300));
    let meanwhile = async {
        eventually("the order is sent", async || market.requests_to("/checkout/order") == 1).await;
        market.shop.set_price("108_1", 4000);
    };
    let (done, ()) = tokio::join!(market.on("complete_checkout", &checkout), meanwhile);
    assert_eq!((codes(&done), &done["line_items"][0]["item"]["price"]), (json!(["total_changed"]), &json!(4000)));
    assert_eq!(each(&done["totals"], "/amount"), json!([8000, 490, 8490]));
}

#[tokio::test]
async fn a_line_that_sells_out_at_the_last_moment_is_named_on_every_version() {
    for version_6_5 in [false, true] {
        let market = Market::open(Platform::Shopware, DIRECT).await;
        market.shop.configure(|settings| settings.version_6_5 = version_6_5);
        let checkout = market.checkout().await;
        market.shop.set_delay(Duration::from_millis(300));
        let meanwhile = async {
            eventually("the order is sent", async || market.requests_to("/checkout/order") == 1).await;
            market.shop.set_stock("108_1", 1);
        };
        let (result, ()) = tokio::join!(market.on("complete_checkout", &checkout), meanwhile);
        assert_eq!(
            (codes(&result), market.shop.orders_placed()),
            (json!(["quantity_adjusted", "checkout_changed"]), 0)
        );
    }
}

#[tokio::test]
async fn text_that_looks_like_a_tag_reaches_the_merchant() {
    let market = Market::open(Platform::Shopware, DIRECT).await;
    let checkout = market.update(&market.checkout().await, json!({ "note": "Only if <30kg, or < 2m <3" })).await;
    assert_eq!(checkout["note"], "Only if < 30kg, or < 2m < 3");
    market.on("complete_checkout", &checkout).await;
    assert_eq!(json!(market.shop.orders()[0].comment), checkout["note"]);
}

#[tokio::test]
async fn what_depends_on_the_destination_is_not_taken_from_a_customers_usual_address() {
    for customer in [&ADA, &BEN] {
        let market = Market::open(Platform::Shopware, &format!("{DIRECT}, signIn: true")).await;
        market.shop.configure(|settings| (settings.voucher_for_abroad, settings.own_prices_for_ben) = (true, true));
        let market = Market { client: sign_in(&market.gateway, "/mcp", customer).await, ..market };
        let change =
            json!({ "fulfillment": ship_to("Ring 1", "1010", "AT"), "discounts": { "codes": [VOUCHER_CODE] } });
        let checkout = market.update(&checkout_of(&market, &[("108_1", 2)]).await, change).await;
        assert_eq!((codes(&checkout), message(&checkout, "estimate").is_empty()), (json!([]), customer == &ADA));
        for tool in ["complete_checkout", "get_checkout"] {
            market.on(tool, &checkout).await;
        }
        let done = market.on("complete_checkout", &checkout).await;
        assert_eq!(
            (&done["discounts"]["codes"], market.shop.orders()[0].total),
            (&json!([VOUCHER_CODE]), amount(&done, "total"))
        );
    }
}

//! Baskets that were left parked.

use super::upgraded::log_in_to_shopware;
use super::*;
use crate::sign_in::sign_in;

#[tokio::test]
async fn a_parked_basket_is_put_back_with_its_address_and_methods() {
    let (upgraded, loan) = (Upgraded::start(CONFIG).await, fixture("loan"));
    let usual = upgraded.settings().await;
    upgraded.park_basket(&loan).await;
    upgraded.lend_basket(&loan).await;
    restore(&upgraded.gateway, &loan["settings_borrowed"]).await;
    assert_ne!(upgraded.settings().await, usual);

    let client = upgraded.customer("shopware");
    for _ in 0..2 {
        client.ok("list_orders", json!({})).await;
        assert_eq!((upgraded.basket().await, &upgraded.settings().await), (adas_own_basket(), &usual));
        assert_eq!(upgraded.cart(text(&loan["parking_token"])).await, json!([]));
    }
}

#[tokio::test]
async fn a_parked_basket_is_put_back_when_the_store_has_lost_everything() {
    let (upgraded, loan) = (Upgraded::with_empty_store(CONFIG).await, fixture("loan"));
    upgraded.park_basket(&loan).await;
    sign_in(&upgraded.gateway, &endpoint("shopware"), &ADA).await.ok("list_orders", json!({})).await;
    // Signing in may have replaced the customer's token.
    let token = log_in_to_shopware(&upgraded.shop).await;
    assert_eq!(upgraded.cart(&token).await, adas_own_basket());
    assert_eq!(upgraded.cart(text(&loan["parking_token"])).await, json!([]));
}

#[tokio::test]
async fn a_parked_copy_stays_while_an_order_that_was_sent_may_still_empty_the_basket() {
    let (upgraded, loan) = (Upgraded::start(CONFIG).await, fixture("loan"));
    upgraded.park_basket(&loan).await;
    upgraded.lend_basket(&loan).await;
    restore(&upgraded.gateway, &loan["order_sent"]).await;
    upgraded.customer("shopware").ok("list_orders", json!({})).await;
    assert_eq!(upgraded.cart(text(&loan["parking_token"])).await, adas_own_basket());
}

#[tokio::test]
async fn an_order_that_ended_late_is_found_and_the_basket_put_back() {
    let (upgraded, loan) = (Upgraded::start(CONFIG).await, fixture("loan"));
    let usual = upgraded.settings().await;
    upgraded.park_basket(&loan).await;
    upgraded.lend_basket(&loan).await;
    restore(&upgraded.gateway, &loan["order_sent"]).await;
    let reference = json!({ "campaignCode": loan["order_reference"] });
    let order = upgraded.as_ada(Method::POST, "/checkout/order", reference).await;

    // The loan was made for this checkout.
    let is_lender = |checkout: &Value| checkout["platform"] == "shopware" && checkout["owner"] == "customer";
    let checkout = checkouts("unknown").into_iter().find(is_lender).unwrap();
    let client = upgraded.restore_checkout(&checkout).await;
    let result = client.ok("get_checkout", id_of(&checkout)).await;
    assert_eq!((text(&result["status"]), &result["order"]["label"]), ("completed", &order["orderNumber"]));

    client.ok("list_orders", json!({})).await;
    assert_eq!((upgraded.basket().await, upgraded.settings().await), (adas_own_basket(), usual));
    assert_eq!(upgraded.shop.orders_placed(), 1);
}

/// What 0.1.0 parked, as [`Upgraded::cart`] gives it.
fn adas_own_basket() -> Value {
    json!([[product_id("205_1"), 3], [product_id(HEADLAMP), 3], [VOUCHER_CODE, 1]])
}

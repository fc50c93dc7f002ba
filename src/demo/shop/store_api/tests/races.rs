//! The clock is paused, so these races do not depend on the machine's speed.

use super::*;
use crate::demo::shop::testing::{overlap, send_directly};

async fn call(shop: &SampleShop, token: &str, line: &str, body: Value) -> Answer {
    let headers = [("sw-access-key", ACCESS_KEY), ("sw-context-token", token)];
    send_directly(shop, &line.replacen(' ', " /store-api/", 1), &headers, body).await
}

async fn add(shop: &SampleShop, sku: &str) -> Answer {
    call(shop, "t", "POST checkout/cart/line-item", json!({"items": [item(sku, 1)]})).await
}

fn line_count(shop: &SampleShop) -> usize {
    shop.shop.store_api.lock().sessions.cart("t").lines.len()
}

#[tokio::test(start_paused = true)]
async fn parallel_calls_lose_an_item_and_order_twice() {
    let shop = start().await;
    assert_eq!(overlap(add(&shop, "108_1"), add(&shop, "201_1")).await, [200, 200]);
    assert_eq!(line_count(&shop), 1);

    let login = call(&shop, "t", "POST account/login", json!({"username": ADA.email, "password": ADA.password})).await;
    let order = || call(&shop, login.header("sw-context-token"), "POST checkout/order", json!({}));
    overlap(order(), order()).await;
    assert_eq!(shop.orders_placed(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_read_undoes_an_add_and_brings_a_deleted_cart_back() {
    let shop = start().await;
    let own = || call(&shop, "t", "GET currency", json!({}));
    let named = || call(&shop, "other", "POST checkout/cart", json!({"token": "t"}));
    overlap(add(&shop, "108_1"), own()).await;
    assert_eq!(line_count(&shop), 1, "an empty cart is not saved");
    overlap(add(&shop, "201_1"), own()).await;
    overlap(add(&shop, "201_1"), named()).await;
    assert_eq!(line_count(&shop), 1);
    assert_eq!(overlap(call(&shop, "t", "DELETE checkout/cart", json!({})), own()).await, [204, 200]);
    assert_eq!(line_count(&shop), 1);
}

use std::time::Duration;

use serde_json::{Value, json};

use super::testing::{Answer, send, start};
use super::{ACCESS_KEY, Failure, SampleShop, product_id};

const HEADERS: &[(&str, &str)] = &[("sw-access-key", ACCESS_KEY), ("sw-context-token", "t")];

async fn add(shop: &SampleShop) -> Answer {
    let items = json!({"items": [{"id": product_id("108_1"), "type": "product"}]});
    send(shop, "POST /store-api/checkout/cart/line-item", HEADERS, items).await.unwrap()
}

async fn quantity(shop: &SampleShop) -> Value {
    let mut cart = send(shop, "GET /store-api/checkout/cart", HEADERS, Value::Null).await.unwrap().body;
    cart.pointer_mut("/lineItems/0/quantity").map(Value::take).unwrap_or_default()
}

#[tokio::test]
async fn late_work_is_done_after_the_error_page() {
    let shop = start().await;
    shop.fail_nth(0, Failure::Late(504));
    assert_eq!(add(&shop).await.status, 504);
    let request = shop.last_request().unwrap();
    assert!(request.answered.unwrap() - request.arrived >= Duration::from_millis(1200));
    assert_eq!((quantity(&shop).await, shop.is_idle()), (Value::Null, false));
    while !shop.is_idle() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert!(request.arrived.elapsed() >= Duration::from_millis(2700));
    assert_eq!(quantity(&shop).await, 1);
}

#[tokio::test]
async fn a_bot_check_takes_the_nth_request_and_does_no_work() {
    let shop = start().await;
    add(&shop).await;
    shop.fail_nth(1, Failure::BotCheck);
    assert_eq!(add(&shop).await.status, 200);
    let checked = add(&shop).await;
    assert_eq!((checked.status, checked.header("content-type")), (202, "text/html; charset=UTF-8"));
    assert_eq!(quantity(&shop).await, 2);
    assert!(shop.requests().windows(2).all(|pair| pair[0].answered.unwrap() <= pair[1].arrived));
}

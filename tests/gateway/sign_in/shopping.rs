//! Sign-in together with the shopper tools.

use serde_json::{Value, json};
use shopmcp::demo::shop::{ADA, BEN, SampleShop, product_id};

use super::{GLUE, STORE, sign_in, start_with};
use crate::support::Gateway;

async fn start() -> (Gateway, SampleShop) {
    start_with("true\n    shopper: true").await
}

#[tokio::test]
async fn a_guests_cart_id_keeps_working_and_a_customers_works_for_nobody_else() {
    let (gateway, _shop) = start().await;
    for (path, item) in [(GLUE, "108_1".to_owned()), (STORE, product_id("108_1"))] {
        let guest = gateway.client(path);
        let (ada, ben) = (sign_in(&gateway, path, &ADA).await, sign_in(&gateway, path, &BEN).await);
        let cart = json!({ "cart": { "line_items": [{ "item": { "id": item }, "quantity": 2 }] } });
        let id_of = |cart: Value| json!({ "id": cart["id"] });

        let of_guest = id_of(guest.ok("create_cart", cart.clone()).await);
        let of_ada = id_of(ada.ok("create_cart", cart).await);
        for id in [&of_guest, &of_ada] {
            assert_eq!(ada.ok("get_cart", id.clone()).await["line_items"][0]["quantity"], 2);
        }
        for stranger in [guest, ben] {
            assert_eq!(stranger.ok("get_cart", of_ada.clone()).await["messages"][0]["code"], "not_found");
        }
    }
}

#[tokio::test]
async fn list_orders_asks_for_sign_in_and_outlasts_glues_access_token() {
    let (gateway, shop) = start().await;
    for path in [GLUE, STORE] {
        let guest = gateway.client(path);
        assert_eq!(guest.tool("list_orders").await["securitySchemes"][0]["type"], "oauth2");
        assert_eq!(guest.call("list_orders", json!({})).await.status, 401);

        let ada = sign_in(&gateway, path, &ADA).await;
        shop.expire_glue_access_tokens(ADA.reference);
        assert_eq!(ada.ok("list_orders", json!({})).await["orders"].as_array().unwrap().len(), 1);
    }
}

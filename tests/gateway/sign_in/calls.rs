//! Calls as the customer, and the shop's token behind them.

use std::time::Duration;

use futures_util::future::join_all;
use http::Method;
use serde_json::{Value, json};
use shopmcp::demo::shop::{ADA, BEN, Failure, OTHER_ACCESS_KEY, SampleShop, product_id};

use super::{App, GLUE, STORE, config, sign_in, start, start_with, status_of_orders, text};
use crate::support::{Client, Gateway, Mock, MockAnswer, assert_contains};

const CONTEXT: &str = "shopware-store-api-context";

fn one_of(sku: &str) -> Value {
    let id = product_id(sku);
    json!({ "items": [{ "type": "product", "id": id, "referencedId": id, "quantity": 1 }] })
}

fn requests_to(shop: &SampleShop, path_end: &str) -> usize {
    shop.requests().iter().filter(|request| request.path.ends_with(path_end)).count()
}

/// Ada in another of her Store API clients.
async fn elsewhere(gateway: &Gateway) -> Client {
    let client = gateway.client("/plain").with("sw-context-token", "another-app");
    let reply = client.call("login", json!({ "email": ADA.email, "password": ADA.password })).await;
    client.with("sw-context-token", reply.header("sw-context-token"))
}

#[tokio::test]
async fn each_customer_reaches_only_their_own_orders_and_cart() {
    let (gateway, _shop) = start().await;
    let (ada, ben) = (sign_in(&gateway, GLUE, &ADA).await, sign_in(&gateway, GLUE, &BEN).await);
    let order = json!({ "id": ada.ok("my-orders", json!({})).await["data"][0]["id"] });
    ada.ok("my-order", order.clone()).await;
    assert_eq!(ben.failing("my-order", order).await["statusCode"], 404);

    let (ada, ben) = (sign_in(&gateway, STORE, &ADA).await, sign_in(&gateway, STORE, &BEN).await);
    let orders = ben.call("my-orders", json!({})).await.body;
    assert!(orders.contains(BEN.email) && !orders.contains(ADA.email));
    ada.ok("add", one_of("101_1")).await;
    assert_eq!(ada.ok("browse", json!({})).await["lineItems"][0]["quantity"], 1);
    assert_eq!(ben.ok("browse", json!({})).await["lineItems"], json!([]));
    assert_eq!(gateway.client(STORE).ok("browse", json!({})).await["lineItems"], json!([]));
}

#[tokio::test]
async fn roles_are_the_customers_and_guests_go_on_as_before() {
    let (gateway, shop) = start().await;
    let (guest, ada) = (gateway.client(GLUE), sign_in(&gateway, GLUE, &ADA).await);
    assert!(!guest.tool_names().await.contains(&"my-carts".to_owned()));
    assert_eq!(guest.call("my-carts", json!({})).await.status, 401);
    assert_eq!(ada.tool("my-carts").await["securitySchemes"], json!([{ "type": "oauth2", "scopes": ["account"] }]));
    assert_eq!(guest.tool("browse").await["securitySchemes"][0], json!({ "type": "noauth" }));
    guest.ok("browse", json!({})).await;

    let ada = ada.with("x-anonymous-customer-unique-id", "guest-1");
    ada.ok("my-carts", json!({})).await;
    ada.ok("guest-add", json!({ "sku": "101_1", "quantity": 1 })).await;
    assert_eq!(shop.last_request().unwrap().header("authorization"), None);
}

#[tokio::test]
async fn the_shops_token_reaches_no_client_and_the_gateways_no_shop() {
    let (gateway, shop) = start().await;
    let app = App::register(&gateway, STORE).await;
    let tokens = app.tokens(&ADA).await;
    let secret = shop.last_request().unwrap().header("sw-context-token").unwrap().to_owned();
    let with_own_headers = app.client(&tokens).with("sw-context-token", "own").with("sw-access-key", OTHER_ACCESS_KEY);
    for client in [app.client(&tokens), app.client(&tokens).legacy().await, with_own_headers] {
        for (tool, arguments, shown) in [
            ("add", one_of("101_1"), r#""token":"[hidden]""#),
            ("browse", json!({}), r#""token":"[hidden]""#),
            ("place", json!({ "hash": "stale" }), "cart token: [hidden]"),
            (CONTEXT, json!({}), r#""token":null"#),
            (CONTEXT, json!({}), r#""customerAuthenticated":true"#),
        ] {
            let reply = client.call(tool, arguments).await;
            assert_contains(&reply.body, &[shown]);
            assert!(!format!("{reply:?}").contains(&secret), "{tool}");
            assert_eq!(reply.header("sw-context-token"), "");
        }
    }
    assert!(shop.requests().iter().all(|request| request.header("authorization").is_none()));
}

#[tokio::test]
async fn no_tool_logs_in_or_out_beside_the_gateway() {
    let (gateway, shop) = start().await;
    for (path, routes) in
        [(GLUE, ["token", "access-tokens", "refresh-tokens"]), (STORE, ["login", "Logout", "register"])]
    {
        let ada = sign_in(&gateway, path, &ADA).await;
        let before = shop.request_count();
        for route in routes {
            assert_eq!(ada.failing("post", json!({ "route": route })).await["statusCode"], 400);
        }
        assert_eq!(gateway.client(path).call("post", json!({ "route": routes[0] })).await.status, 401);
        assert_eq!(shop.request_count(), before);
    }
}

#[tokio::test]
async fn signing_in_leaves_the_shared_basket_and_other_clients_alone() {
    let (gateway, _shop) = start().await;
    let other_client = elsewhere(&gateway).await;
    sign_in(&gateway, STORE, &ADA).await.ok("add", one_of("101_1")).await;
    let second = sign_in(&gateway, STORE, &ADA).await;
    assert_eq!(second.ok("browse", json!({})).await["lineItems"][0]["quantity"], 1);
    assert_eq!(other_client.ok("me", json!({})).await["email"], ADA.email);
}

#[tokio::test]
async fn a_customers_writes_take_turns_and_share_one_rate_limit_across_sign_ins() {
    let shop = crate::support::sample_shop().await;
    let limited = config("true").replace("  /store:\n", "  /store:\n    rateLimit: { caller: [7/1m] }\n");
    let gateway = Gateway::start(shop.url(), &limited).await;
    let clients = [sign_in(&gateway, STORE, &ADA).await, sign_in(&gateway, STORE, &ADA).await];
    shop.set_delay(Duration::from_millis(10));
    join_all(clients.iter().cycle().take(6).map(|client| client.ok("add", one_of("101_1")))).await;
    assert_eq!(shop.peak_in_flight(), 1);
    assert_eq!(clients[0].ok("browse", json!({})).await["lineItems"][0]["quantity"], 6);
    assert_eq!(status_of_orders(&clients[1]).await, 429);
    assert_eq!(status_of_orders(&sign_in(&gateway, STORE, &BEN).await).await, 200);
}

#[tokio::test]
async fn glues_token_is_renewed_once_and_a_write_happens_once() {
    let (gateway, shop) = start().await;
    let ada = sign_in(&gateway, GLUE, &ADA).await;
    shop.expire_glue_access_tokens(ADA.reference);
    assert_eq!(join_all((0..6).map(|_| status_of_orders(&ada))).await, [200; 6]);
    assert_eq!(requests_to(&shop, "/refresh-tokens"), 1);

    shop.expire_glue_access_tokens(ADA.reference);
    shop.fail_next(Method::POST, "/refresh-tokens", Failure::Status(500));
    assert_contains(text(&ada.failing("new-wishlist", json!({ "name": "Gifts" })).await, "message"), &["never sent"]);
    // The shop would refuse a second list of that name.
    ada.ok("new-wishlist", json!({ "name": "Gifts" })).await;
}

#[tokio::test]
async fn a_lapsed_login_is_a_401_and_is_never_served_as_a_guests() {
    let (gateway, shop) = start().await;
    let app = App::register(&gateway, GLUE).await;
    let (calling, refreshing) = (app.tokens(&ADA).await, app.tokens(&ADA).await);
    shop.expire_glue_login(ADA.reference);
    assert_eq!(status_of_orders(&app.client(&calling)).await, 401);
    for tokens in [calling, refreshing] {
        assert_eq!(app.refresh(&tokens).await.message["error"], "invalid_grant");
    }

    let app = App::register(&gateway, STORE).await;
    for is_logout in [false, true] {
        for (tool, arguments) in [("my-orders", json!({})), ("browse", json!({})), ("add", one_of("101_1"))] {
            let tokens = app.tokens(&ADA).await;
            if is_logout {
                elsewhere(&gateway).await.ok("logout", json!({})).await;
            } else {
                assert!(shop.expire_store_api_login(&ADA));
            }
            assert_eq!(app.client(&tokens).call(tool, arguments).await.status, 401, "{tool}");
            assert_eq!(app.refresh(&tokens).await.message["error"], "invalid_grant");
        }
    }
    assert_eq!(requests_to(&shop, "/line-item"), 0);
}

#[tokio::test]
async fn an_outage_signs_nobody_out() {
    let (gateway, shop) = start().await;
    for path in [GLUE, STORE] {
        let app = App::register(&gateway, path).await;
        let tokens = app.tokens(&ADA).await;
        shop.configure(|settings| settings.maintenance = true);
        assert_eq!(app.client(&tokens).failing("browse", json!({})).await["statusCode"], 503);
        let tokens = app.refresh(&tokens).await.message;
        shop.configure(|settings| settings.maintenance = false);
        assert_eq!(status_of_orders(&app.client(&tokens)).await, 200);
    }
}

#[tokio::test]
async fn a_rotated_token_is_followed_only_while_it_is_the_same_customers() {
    let shop = Mock::start(|seen| {
        let token = match (seen.target.rsplit('/').next().unwrap(), seen.header("sw-context-token")) {
            ("change-password", _) => "ada-second",
            ("switch", _) => "ben-first",
            (_, sent) => sent.unwrap_or("ada-first"),
        };
        MockAnswer::json(200, json!({ "id": token[..3], "contextToken": token })).with("sw-context-token", token)
    })
    .await;
    let gateway = Gateway::start(&shop.url, &config("true")).await;
    let ada = sign_in(&gateway, STORE, &ADA).await;
    assert_eq!(ada.ok("post", json!({ "route": "change-password" })).await["contextToken"], "[hidden]");
    assert_eq!(status_of_orders(&ada).await, 200);
    assert_eq!(shop.last().header("sw-context-token"), Some("ada-second"));

    assert_eq!(ada.ok("post", json!({ "route": "switch" })).await["contextToken"], "[hidden]");
    assert_eq!(status_of_orders(&ada).await, 401);
}

#[tokio::test]
async fn the_challenge_can_come_in_the_results_meta() {
    let (gateway, _shop) = start_with("{ challenge: meta }").await;
    let modern = gateway.client(STORE);
    for client in [&modern.legacy().await, &modern] {
        let reply = client.call("my-orders", json!({})).await;
        assert_eq!((reply.status, &reply.result()["isError"]), (200, &json!(true)));
        let challenge = reply.result()["_meta"]["mcp/www_authenticate"][0].as_str().unwrap();
        assert_contains(
            challenge,
            &["Bearer resource_metadata=", "oauth-protected-resource/store", "error_description="],
        );
    }
    let reply = modern.call("my-orders", json!({})).await;
    assert_eq!(reply.result()["resultType"], "complete");
    assert_eq!(reply.result()["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "shopmcp");
    assert_eq!(status_of_orders(&modern.with("authorization", "Bearer stale")).await, 401);
}

#[tokio::test]
async fn a_required_sign_in_is_asked_for_at_connect_and_serves_no_guest() {
    let (gateway, _shop) = super::start_with("{ required: true, challenge: meta }").await;
    let guest = gateway.client(STORE);
    for reply in [guest.speaking(crate::support::LEGACY).initialize().await, guest.call("browse", json!({})).await] {
        assert_eq!(reply.status, 401);
        assert_contains(reply.header("www-authenticate"), &["resource_metadata"]);
    }
    let customer = sign_in(&gateway, STORE, &ADA).await.legacy().await;
    assert_eq!(customer.tool("browse").await["securitySchemes"], json!([{ "type": "oauth2", "scopes": ["account"] }]));
}

#[tokio::test]
async fn a_login_is_renewed_although_neighbours_have_opened_the_breaker_for_the_address() {
    let (gateway, shop) = start().await;
    let app = App::register(&gateway, GLUE).await;
    let tokens = app.tokens(&ADA).await;
    for number in 0..10 {
        shop.fail_nth(0, Failure::Status(504));
        let guest = gateway.client(GLUE).with("x-anonymous-customer-unique-id", &format!("g{number}"));
        guest.failing("browse", json!({})).await;
    }
    assert!(gateway.server.gateway.catalog().upstreams["glue"].breaker.is_open());
    assert_eq!((app.refresh(&tokens).await.status, requests_to(&shop, "/refresh-tokens")), (200, 1));
}

use serde_json::json;

use super::{CONFIG, Scrape};
use crate::support::{Gateway, LEGACY, Mock, MockAnswer};

const UNKNOWN_KEY: &str = r#"{"errors":[{"code":"FRAMEWORK__ROUTING_SALES_CHANNEL_NOT_FOUND"}]}"#;

fn shopware() -> String {
    CONFIG.replace("platform: rest", "platform: shopware, accessKey: SWSCCONFIGURED")
}

#[tokio::test]
async fn a_shop_that_turns_the_gateway_away_is_not_the_callers_fault() {
    let page = |status| MockAnswer::new(status, "text/html", "<title>Access denied</title>");
    let (blocked, refused) = (["outcome=shop_blocked", "fault=shop"], ["outcome=shop_refused", "fault=caller"]);
    let cases = [
        (MockAnswer::json(301, "").with("location", "/login"), blocked),
        (MockAnswer::json(429, "{}"), blocked),
        (page(401), blocked),
        (page(403), blocked),
        (page(404), refused),
        (MockAnswer::json(403, "{}"), refused),
        (MockAnswer::new(401, "text/html", ""), refused),
        (MockAnswer::new(401, "text/html", r#"{"message":"Expired"}"#), refused),
    ];
    let shop = Mock::ok().await;
    for (answer, labels) in cases {
        let gateway = Gateway::start(&shop.url, CONFIG).await;
        shop.answer(answer);
        let error = gateway.client("/mcp").failing("stock", json!({ "sku": "1" })).await;
        assert_eq!(error.get("outcome"), None);
        assert_eq!(Scrape::of(&gateway).await.get("shopmcp_requests_total", &labels), 1.0, "{error}");
    }
}

#[tokio::test]
async fn a_callers_own_wrong_key_is_the_callers_fault() {
    let shop = Mock::start(|_| MockAnswer::json(412, UNKNOWN_KEY)).await;
    let gateway = Gateway::start(&shop.url, &shopware()).await;
    let client = gateway.client("/mcp").with("sw-access-key", "SWSCOWN");
    assert_eq!(client.speaking(LEGACY).initialize().await.status, 412);
    client.call("stock", json!({ "sku": "1" })).await;
    assert_eq!(Scrape::of(&gateway).await.get("shopmcp_requests_total", &["outcome=wrong_key", "fault=caller"]), 2.0);
}

#[tokio::test]
async fn only_calls_that_need_the_shop_count_towards_its_failure_rate() {
    let shop = Mock::ok().await;
    let gateway = Gateway::start(&shop.url, &shopware()).await;
    let client = gateway.client("/mcp");
    shop.answer(MockAnswer::json(503, "{}"));
    // This one asks the shop about the key, and succeeds without its verdict.
    assert_eq!(client.speaking(LEGACY).initialize().await.status, 200);
    client.tools().await;
    client.call("stock", json!({})).await;
    for _ in 0..12 {
        client.call("stock", json!({ "sku": "1" })).await;
    }
    let scrape = Scrape::of(&gateway).await;
    assert!(scrape.get("shopmcp_requests_total", &["outcome=breaker_open"]) > 0.0);
    assert_eq!(scrape.get("shopmcp_requests_total", &["fault=shop"]), 12.0);
    assert_eq!(scrape.get("shopmcp_shop_calls_total", &["endpoint=/mcp"]), 12.0);
}

#[tokio::test]
async fn a_configured_key_that_the_shop_has_forgotten_is_not_the_callers_fault() {
    let shop = Mock::start(|_| MockAnswer::json(412, UNKNOWN_KEY)).await;
    let gateway = Gateway::start(&shop.url, &shopware()).await;
    let client = gateway.client("/mcp");
    assert_eq!(client.speaking(LEGACY).initialize().await.status, 412);
    client.call("stock", json!({ "sku": "1" })).await;
    assert_eq!(Scrape::of(&gateway).await.get("shopmcp_requests_total", &["outcome=shop_blocked", "fault=shop"]), 2.0);
}

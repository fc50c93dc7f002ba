use serde_json::json;

use super::{CONFIG, Scrape, admin_url};
use crate::support::{Gateway, Mock, MockAnswer, Reply, http};

const TOKEN: &str = "0123456789abcdef";
const REPORTS: [&str; 1] = ["/metrics"];

async fn status(gateway: &Gateway, path: &str, headers: &[(&str, &str)]) -> u16 {
    let request =
        headers.iter().fold(http().get(admin_url(gateway, path)), |it, (name, value)| it.header(*name, *value));
    Reply::of(request).await.status
}

#[tokio::test]
async fn a_shop_that_is_down_leaves_the_gateway_ready() {
    let shop = Mock::start(|_| MockAnswer::json(503, "{}")).await;
    let gateway = Gateway::start(&shop.url, CONFIG).await;
    for _ in 0..11 {
        gateway.client("/mcp").failing("stock", json!({ "sku": "1" })).await;
    }
    assert_eq!(Scrape::of(&gateway).await.get("shopmcp_upstream_breaker_open", &["upstream=shop"]), 1.0);
    for base in [admin_url(&gateway, ""), gateway.url.clone()] {
        for path in ["/healthz", "/readyz"] {
            assert_eq!(Reply::of(http().get(format!("{base}{path}")).header("host", "10.0.0.7")).await.status, 200);
        }
    }
    assert_eq!(Reply::of(http().get(format!("{}/metrics", gateway.url))).await.status, 404);
}

#[tokio::test]
async fn without_a_token_only_loopback_names_are_served() {
    let shop = Mock::ok().await;
    let gateway = Gateway::start(&shop.url, CONFIG).await;
    let hosts = [("localhost:9090", 200), ("[::1]:1", 200), ("rebound.example", 403), ("127.0.0.1.example", 403)];
    for path in REPORTS {
        for (host, expected) in hosts {
            assert_eq!(status(&gateway, path, &[("host", host)]).await, expected, "{host}{path}");
        }
    }
}

#[tokio::test]
async fn a_token_guards_all_but_health_and_the_empty_page() {
    let shop = Mock::ok().await;
    let gateway = Gateway::start(&shop.url, &format!("{CONFIG}adminToken: '{TOKEN}'")).await;
    for path in REPORTS {
        assert_eq!(status(&gateway, path, &[]).await, 401);
        for wrong in ["Bearer", &format!("Bearer {TOKEN}0"), &format!("Basic  {TOKEN}"), TOKEN] {
            assert_eq!(status(&gateway, path, &[("authorization", wrong)]).await, 401, "{wrong}");
        }
        let headers = [("authorization", &*format!("bearer {TOKEN}")), ("host", "gateway-1:9090")];
        assert_eq!(status(&gateway, path, &headers).await, 200);
    }
    assert_eq!(status(&gateway, "/readyz", &[]).await, 200);
}

//! Two gateways on one Redis.

use std::net::TcpListener;
use std::process::Stdio;

use futures_util::future::join_all;
use serde_json::json;
use tokio::process::Command;

use super::*;
use crate::support::{eventually, folder};

#[tokio::test]
#[ignore = "needs redis-server"]
async fn replicas_place_one_order_and_none_without_redis() {
    for platform in BOTH {
        let (folder, port) = (folder(&[]), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
        let arguments = ["--port", &port.to_string(), "--save", "", "--bind", "127.0.0.1"];
        let mut redis = Command::new("redis-server")
            .args(arguments)
            .current_dir(&folder)
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let (shop, config) =
            (sample_shop().await, format!("{}\nredis: redis://127.0.0.1:{port}", config(platform, DIRECT)));
        let (gateway, other) = (start(&shop, &config).await, start(&shop, &config).await);
        for replica in [&gateway, &other] {
            eventually("Redis answers", async || replica.server.gateway.store.ping().await.is_ok()).await;
        }
        let clients = [gateway.client("/mcp"), other.client("/mcp")];
        let market = Market { platform, client: clients[0].clone(), shop, gateway };

        let (first, second) = (market.checkout().await, market.checkout().await);
        let calls =
            clients.iter().cycle().take(8).map(|client| client.ok("complete_checkout", json!({ "id": first["id"] })));
        assert!(join_all(calls).await.iter().all(|result| result["status"] == "completed"));
        redis.kill().await.unwrap();
        assert_eq!(clients[1].failing("complete_checkout", json!({ "id": second["id"] })).await["statusCode"], 503);
        assert_eq!((market.shop.orders_placed(), market.requests_to(market.order_route())), (1, 1));
    }
}

//! Two gateways on one Redis.

use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use shopmcp::demo::shop::ADA;
use tokio::process::Command;

use super::{App, GLUE, config, status_of_orders};
use crate::support::{Gateway, eventually, folder, sample_shop};

#[tokio::test]
#[ignore = "needs redis-server"]
async fn replicas_share_codes_renewals_and_revocations_and_refuse_without_redis() {
    let (folder, port) = (folder(&[]), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    let mut redis = Command::new("redis-server");
    redis.args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()]);
    let mut redis = redis.current_dir(&folder).stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let (shop, config) = (sample_shop().await, format!("{}redis: redis://127.0.0.1:{port}", config("true")));
    let gateways = [Gateway::start(shop.url(), &config).await, Gateway::start(shop.url(), &config).await];
    for gateway in &gateways {
        eventually("Redis answers", async || gateway.server.gateway.store.ping().await.is_ok()).await;
    }
    let id = App::register(&gateways[0], GLUE).await.id;
    let apps = gateways.each_ref().map(|gateway| App { url: format!("{}{GLUE}", gateway.url), id: id.clone() });

    let code = apps[0].code(&ADA).await;
    let replies = join_all(apps.iter().cycle().take(8).map(|app| app.redeem(&code, &[]))).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 200).count(), 1);

    let first = apps[1].redeem(&apps[0].code(&ADA).await, &[]).await.message;
    let clients = apps.each_ref().map(|app| app.client(&first));
    shop.expire_glue_access_tokens(ADA.reference);
    assert_eq!(join_all(clients.iter().cycle().take(6).map(status_of_orders)).await, [200; 6]);
    assert_eq!(shop.requests().iter().filter(|request| request.path == "/refresh-tokens").count(), 1);

    let second = apps[0].refresh(&first).await.message;
    assert_eq!(apps[1].refresh(&first).await.status, 200);
    assert_eq!(apps[1].refresh(&second).await.status, 200);
    assert_eq!(apps[1].refresh(&first).await.message["error"], "invalid_grant");
    assert_eq!(status_of_orders(&apps[0].client(&second)).await, 401);

    // Redis stalls while the shop is using up its own refresh token. The shop is slow enough for the gateway to notice
    // that first, or Redis would still find the new login in its socket.
    let tokens = apps[0].tokens(&ADA).await;
    let (before, pid) = (shop.request_count(), redis.id().unwrap());
    shop.set_delay(Duration::from_millis(1200));
    let stall = async {
        eventually("the shop is asked", async || shop.request_count() > before).await;
        let script = format!("kill -STOP {pid}; sleep 2; kill -CONT {pid}");
        Command::new("sh").args(["-c", &script]).status().await.unwrap();
    };
    tokio::join!(apps[0].refresh(&tokens), stall);
    shop.set_delay(Duration::ZERO);
    eventually("Redis answers", async || gateways[0].server.gateway.store.ping().await.is_ok()).await;
    let tokens = apps[0].refresh(&tokens).await.message;
    assert_eq!(apps[0].refresh(&tokens).await.status, 200, "{tokens}");

    redis.kill().await.unwrap();
    assert_eq!(apps[0].client(&tokens).failing("my-orders", json!({})).await["statusCode"], 503);
    assert_eq!(apps[0].refresh(&tokens).await.message["error"], "temporarily_unavailable");
}

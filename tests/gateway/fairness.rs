//! What one address can take, and what its neighbours and others keep.

use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

use crate::support::{Client, Gateway, MockAnswer, assert_contains, config, eventually, mocked, problems};

const SHOPWARE: &str = "platform: shopware, accessKey: key";

fn endpoint(more: &str) -> String {
    format!("\n    tools: {{ read: {{ request: GET /thing }} }}{more}\ntrustedProxies: [127.0.0.1]")
}

fn from(client: &Client, host: u8) -> Client {
    client.with("x-forwarded-for", &format!("192.0.2.{host}"))
}

async fn ask_from(gateway: &Gateway, host: u8) -> (String, TcpStream) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, host], 0).into()).unwrap();
    let (mut stream, mut start) = (socket.connect(gateway.server.address).await.unwrap(), [0; 12]);
    stream.write_all(b"GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n").await.unwrap();
    stream.read_exact(&mut start).await.unwrap();
    (String::from_utf8_lossy(&start[9..]).into(), stream)
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs more than one loopback address")]
async fn one_address_cannot_take_all_connections() {
    let (gateway, ..) = mocked("platform: rest", &endpoint("\nlimits: { connections: 8 }")).await;
    let held = join_all((0..8).map(|_| ask_from(&gateway, 2))).await;
    assert_eq!(held.iter().filter(|(status, _)| status == "200").count(), 4);
    assert_eq!(ask_from(&gateway, 3).await.0, "200");
}

#[tokio::test]
async fn one_address_cannot_take_all_streams() {
    let (_gateway, _shop, client) = mocked("platform: rest", &endpoint("\nlimits: { streams: 8 }")).await;
    let listen = || from(&client, 1).prepare("subscriptions/listen", json!({ "notifications": {} })).send();
    let held = join_all((0..8).map(|_| listen())).await;
    assert_eq!(held.iter().flatten().filter(|response| response.status() == 200).count(), 4);
    from(&client, 2).listen().await;
}

#[tokio::test]
async fn a_shared_address_has_a_larger_share_of_streams_and_sessions() {
    let settings = "\nlimits: { streams: 8, sessions: 20 }\nsharedAddresses: [192.0.2.9]";
    let (_gateway, _shop, client) = mocked(SHOPWARE, &endpoint(settings)).await;
    let oldest = from(&client, 1).legacy().await;
    for host in [9; 15].into_iter().chain(2..7) {
        from(&client, host).legacy().await;
    }
    assert_eq!(oldest.call("read", json!({})).await.status, 404, "the shared address was not over its share");

    let listen = || from(&client, 9).prepare("subscriptions/listen", json!({ "notifications": {} })).send();
    let held = join_all((0..8).map(|_| listen())).await;
    assert_eq!(held.iter().flatten().filter(|response| response.status() == 200).count(), 7);
}

#[tokio::test]
async fn a_flood_of_sessions_ends_only_its_own() {
    let (_gateway, _shop, client) = mocked(SHOPWARE, &endpoint("\nlimits: { sessions: 20 }")).await;
    let shopper = from(&client, 1).legacy().await;
    for host in [2; 40].into_iter().chain(3..8) {
        from(&client, host).legacy().await;
    }
    shopper.ok("read", json!({})).await;
}

#[tokio::test]
async fn made_up_tokens_open_the_breaker_only_for_their_address() {
    let (_gateway, shop, client) = mocked(SHOPWARE, &endpoint("")).await;
    shop.answer(MockAnswer::json(504, "{}"));
    for number in 0..12 {
        from(&client, 1).with("sw-context-token", &format!("t{number}")).failing("read", json!({})).await;
    }
    shop.answer(MockAnswer::json(200, "{}"));
    from(&client, 2).ok("read", json!({})).await;
}

#[tokio::test]
async fn made_up_tokens_do_not_win_the_queue() {
    let upstream = format!("{SHOPWARE}, maxConcurrency: 1, maxQueue: 4, timeout: 60s");
    let (gateway, shop, client) = mocked(&upstream, &endpoint("")).await;
    shop.answer(MockAnswer::json(200, "{}").after(500));
    let flood = join_all((0..5).map(async |number| {
        from(&client, 1).with("sw-context-token", &format!("t{number}")).call("read", json!({})).await
    }));
    let other = async {
        let queued = || gateway.server.gateway.catalog().upstreams["shop"].queue.queued();
        eventually("the queue is full", async || queued() == 4).await;
        from(&client, 2).ok("read", json!({})).await;
    };
    tokio::join!(flood, other);
}

#[tokio::test]
async fn pings_leave_the_rate_for_calls_and_a_shared_address_has_a_hundred_times_as_much() {
    let settings = "\n    rateLimit: { ip: [2/1m] }\nsharedAddresses: [192.0.2.9]";
    let (_gateway, _shop, client) = mocked("platform: rest", &endpoint(settings)).await;
    let pings = format!("[{}]", [r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#; 5].join(","));
    assert_eq!(from(&client, 1).speaking("2025-03-26").post(pings).await.body.matches("throttled").count(), 3);
    for (host, allowed) in [(1, 2), (9, 200)] {
        for _ in 0..allowed {
            from(&client, host).ok("read", json!({})).await;
        }
        assert_eq!(from(&client, host).call("read", json!({})).await.status, 429);
    }
}

#[test]
fn settings_that_imply_an_untrusted_proxy_are_reported() {
    for (settings, is_reported) in [
        ("publicUrl: https://shop.example", true),
        ("allowedHosts: [shop.example]", true),
        ("publicUrl: https://shop.example\ntrustedProxies: [10.0.0.0/8]", true),
        ("publicUrl: https://shop.example\nlisten: 0.0.0.0:80", true),
        ("publicUrl: https://shop.example\ntrustedProxies: [127.0.0.1]", false),
        ("publicUrl: http://shop.example\nlisten: 0.0.0.0:80", false),
    ] {
        let report = problems(&[("gateway.yaml", &config("platform: rest", &format!("\n{settings}")))]);
        assert_eq!(report.contains("proxy that is not trusted"), is_reported, "{settings}");
        assert_contains(&report, &["trustedProxies"][..usize::from(is_reported)]);
    }
}

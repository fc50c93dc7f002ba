//! MCP over Streamable HTTP, in both eras.

use http::Method;
use serde_json::{Value, json};

use crate::support::{Client, Gateway, LEGACY, MODERN, Mock, Reply, config, http, mocked};

const TOOL: &str = "
    tools:
      probe:
        request: GET /probe
        parameters: [{ name: region, schema: { type: string, x-mcp-header: Region } }]";

async fn serve() -> (Gateway, Mock, Client) {
    mocked("platform: rest", TOOL).await
}

#[tokio::test]
async fn initialize_echoes_a_legacy_version_or_offers_the_newest_and_keeps_no_session() {
    let (_gateway, _shop, client) = serve().await;
    for (asked, offered) in
        [("2025-03-26", "2025-03-26"), ("2025-06-18", "2025-06-18"), (LEGACY, LEGACY), ("1999-01-01", LEGACY)]
    {
        let reply = client.speaking(asked).initialize().await;
        assert_eq!((&reply.result()["protocolVersion"], reply.header("mcp-session-id")), (&json!(offered), ""));
    }
    let legacy = client.legacy().await;
    assert_eq!(legacy.send("ping", json!({})).await.result(), &json!({}));
    let accepted = legacy.post(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#).await;
    assert_eq!((accepted.status, accepted.body.as_str()), (202, ""));
    for method in [Method::GET, Method::DELETE] {
        assert_eq!(Reply::of(legacy.request(method)).await.status, 405);
    }
}

#[tokio::test]
async fn modern_results_carry_their_type_and_lists_their_cache_hints() {
    let (_gateway, _shop, client) = serve().await;
    for method in ["server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list"] {
        let result = client.send(method, json!({})).await.result().clone();
        assert_eq!([&result["resultType"], &result["cacheScope"]], ["complete", "private"], "{method}");
        assert!(result["ttlMs"].is_u64() && result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "shopmcp");
    }
    assert_eq!(client.send("server/discover", json!({})).await.result()["supportedVersions"][0], MODERN);
    let failed = client.call("probe", json!({ "wrong": 1 })).await;
    assert_eq!((&failed.result()["resultType"], failed.result().get("ttlMs")), (&json!("complete"), None));
}

#[tokio::test]
async fn unknown_methods_and_tools_get_each_eras_answer() {
    let (_gateway, _shop, client) = serve().await;
    for method in ["nonsense", "ping", "initialize"] {
        assert_eq!(client.send(method, json!({})).await.refusal(), (404, -32601));
    }
    assert_eq!(client.speaking(LEGACY).send("server/discover", json!({})).await.refusal(), (200, -32601));
    assert_eq!(client.call("nonsense", json!({})).await.refusal(), (200, -32602));
    assert_eq!(client.call("probe", json!([1])).await.refusal(), (200, -32602));
    assert_eq!(client.send("tools/list", json!({ "cursor": "x" })).await.refusal(), (200, -32602));
}

#[tokio::test]
async fn modern_headers_must_repeat_the_body() {
    let (_gateway, shop, client) = serve().await;
    let mismatches = [
        ("mcp-method", "tools/list"),
        ("mcp-name", "other"),
        ("mcp-name", "=?base64?cHJvYmU?="),
        ("mcp-protocol-version", LEGACY),
        ("mcp-param-region", "eu"),
    ];
    for (name, value) in mismatches {
        assert_eq!(client.with(name, value).call("probe", json!({})).await.refusal(), (400, -32020), "{name}: {value}");
    }
    assert_eq!(client.call("probe", json!({ "region": "eu" })).await.refusal(), (400, -32020));
    assert_eq!(shop.count(), 0);
    client
        .with("mcp-name", "=?base64?cHJvYmU=?=")
        .with("mcp-param-region", "eu")
        .ok("probe", json!({ "region": "eu" }))
        .await;
}

#[tokio::test]
async fn versions_and_meta_are_checked() {
    let (_gateway, _shop, client) = serve().await;
    assert_eq!(client.post(r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#).await.refusal(), (400, -32602));
    assert_eq!(client.speaking("1999-01-01").send("tools/list", json!({})).await.refusal(), (400, -32022));

    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2099-01-01", "io.modelcontextprotocol/clientCapabilities": {} });
    let reply = client.speaking("2099-01-01").send("tools/list", json!({ "_meta": meta })).await;
    let supported = [MODERN, LEGACY, "2025-06-18", "2025-03-26"];
    assert_eq!(reply.message["error"]["data"], json!({ "supported": supported, "requested": "2099-01-01" }));
}

#[tokio::test]
async fn malformed_messages_get_the_specified_error_and_their_id_if_readable() {
    let (_gateway, _shop, client) = serve().await;
    let cases: [(&[u8], i64, Value); 9] = [
        (b"", -32700, Value::Null),
        (b"{\"jsonrpc\":", -32700, Value::Null),
        (b"\"\xff\"", -32700, Value::Null),
        (b"7", -32600, Value::Null),
        (br#"{"jsonrpc":"1.0","id":"a","method":"ping"}"#, -32600, json!("a")),
        (br#"{"jsonrpc":"2.0","id":4}"#, -32600, json!(4)),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, Value::Null),
        (br#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, -32600, Value::Null),
        (br#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"a","name":"probe"}}"#, -32600, json!(2)),
    ];
    for (body, code, id) in cases {
        let reply = client.speaking(LEGACY).post(body).await;
        assert_eq!((reply.refusal(), &reply.message["id"]), ((400, code), &id), "{}", String::from_utf8_lossy(body));
    }
    let long_id = client.speaking(LEGACY).post(r#"{"jsonrpc":"2.0","id":340434161094042557891,"method":"ping"}"#).await;
    assert_eq!(long_id.body, r#"{"jsonrpc":"2.0","id":340434161094042557891,"result":{}}"#);
}

#[tokio::test]
async fn batches_exist_only_in_their_revision() {
    let (_gateway, _shop, client) = serve().await;
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled" });
    let batch = json!([
        { "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "probe" } },
        notification,
        { "jsonrpc": "2.0", "id": 2, "method": "initialize" },
    ]);
    let old = client.speaking("2025-03-26");
    let answers = old.post(batch.to_string()).await.message;
    assert_eq!(
        [&answers[0]["result"]["structuredContent"]["ok"], &answers[1]["error"]["code"], &answers[2]],
        [&json!(true), &json!(-32600), &Value::Null]
    );
    assert_eq!(old.post(json!([notification]).to_string()).await.status, 202);
    assert_eq!(old.post("[]").await.refusal(), (400, -32600));
    assert_eq!(client.speaking(LEGACY).post(batch.to_string()).await.refusal(), (400, -32600));
}

#[tokio::test]
async fn foreign_hosts_and_origins_are_refused_and_allowed_ones_get_cors() {
    let settings = "\npublicUrl: https://shop.example.com\nallowedOrigins: [https://app.example.com]";
    let gateway = Gateway::start("http://127.0.0.1:9", &(config("platform: rest", TOOL) + settings)).await;
    let status =
        async |name, value| gateway.client("/mcp").with(name, value).send("tools/list", json!({})).await.status;
    for (name, value) in [
        ("host", "evil.example"),
        ("host", "localhost.evil.example"),
        ("origin", "https://evil.example"),
        ("origin", "null"),
        ("origin", "http://shop.example.com"),
    ] {
        assert_eq!(status(name, value).await, 403, "{name}: {value}");
    }
    for (name, value) in [
        ("host", "Shop.Example.com"),
        ("host", "[::1]:1"),
        ("origin", "https://shop.example.com"),
        ("origin", "http://localhost:6274"),
    ] {
        assert_eq!(status(name, value).await, 200, "{name}: {value}");
    }
    let browser = gateway
        .client("/mcp")
        .with("origin", "https://app.example.com")
        .with("access-control-request-headers", "mcp-name");
    let preflight = Reply::of(browser.request(Method::OPTIONS)).await;
    assert_eq!(
        [preflight.header("access-control-allow-origin"), preflight.header("access-control-allow-headers")],
        ["https://app.example.com", "mcp-name"]
    );
    assert!(
        browser
            .send("tools/list", json!({}))
            .await
            .header("access-control-expose-headers")
            .contains("WWW-Authenticate")
    );
}

#[tokio::test]
async fn the_server_card_is_public_and_cacheable() {
    let gateway = Gateway::start(
        "http://127.0.0.1:9",
        &(config("platform: rest", TOOL) + "\npublicUrl: https://shop.example.com"),
    )
    .await;
    let url = format!("{}/mcp/server-card", gateway.url);
    let card = Reply::of(http().get(&url).header("origin", "https://any.example")).await;
    assert_eq!(
        [card.header("content-type"), card.header("access-control-allow-origin")],
        ["application/mcp-server-card+json", "*"]
    );
    assert_eq!(
        [&card.message["name"], &card.message["remotes"][0]["url"]],
        ["com.example.shop/mcp", "https://shop.example.com/mcp"]
    );
    assert_eq!(Reply::of(http().get(&url).header("if-none-match", card.header("etag"))).await.status, 304);
}

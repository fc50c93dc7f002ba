//! Costs that are bounded before they are spent, and the budget for all that is in flight.
//!
//! `benches/run.py memory` shows what the process takes under such loads.

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::restarts::{Process, files};
use crate::support::{Gateway, LEGACY, Mock, MockAnswer, assert_contains, config, eventually, mocked, problems};

const TOOLS: &str = "
    tools:
      read: { request: GET /thing, parameters: [{ name: filter, schema: { type: object } }] }
      cached: { request: GET /thing, cache: 1m }
      plain: { request: GET /thing, select: { last: '$.items[*].last' } }
      deep: { request: GET /thing, select: { last: $..last } }
      write: { request: POST /thing }";
const SMALL_BUDGET: &str = "\nlimits: { memory: 64MiB, clientTimeout: 60s }\ntrustedProxies: [127.0.0.1]";

fn booked(gateway: &Gateway) -> usize {
    gateway.server.gateway.services.memory.taken()
}

async fn send_raw(gateway: &Gateway, length: usize, body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(gateway.server.address).await.unwrap();
    let head =
        format!("POST /mcp HTTP/1.1\r\nhost: localhost\r\nx-forwarded-for: 192.0.2.1\r\ncontent-length: {length}");
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await.unwrap();
    stream
}

#[tokio::test]
async fn a_long_key_is_not_repeated_into_a_huge_url_or_form() {
    let form =
        json!({ "content": { "application/x-www-form-urlencoded": { "schema": { "properties": { "filter": {} } } } } });
    let paths = json!({ "/form": { "post": { "operationId": "form", "requestBody": form } } });
    let (shop, document) = (Mock::ok().await, json!({ "openapi": "3.0.3", "paths": paths }).to_string());
    let config =
        config("platform: rest, php: true", &format!("{TOOLS}\n    openapi: {{ document: api.json, expose: all }}"));
    let gateway = Gateway::with_files(&shop.url, &config, &[("api.json", &document)]).await;
    let arguments = json!({ "filter": { "k".repeat(6000): vec![""; 3000] } });
    for (tool, cause) in [("read", "URL of more than"), ("form", "far larger than they are")] {
        assert_contains(&gateway.client("/mcp").failing(tool, arguments.clone()).await.to_string(), &[cause]);
    }
    assert_eq!(shop.count(), 0);
    let items = vec![json!({ "id": 1, "quantity": 2 }); 2000];
    gateway.client("/mcp").ok("form", json!({ "filter": { "line_items": items } })).await;
}

/// Such a call is refused either way, so only the process's peak shows whether that came before the cost.
#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
async fn a_huge_url_and_a_flood_of_schema_errors_are_refused_before_they_are_built() {
    let lists = "{ type: object, additionalProperties: { additionalProperties: { items: { type: object } } } }";
    let tool = format!("\n      strict: {{ request: GET /thing, parameters: [{{ name: filter, schema: {lists} }}] }}");
    let (shop, files) = (Mock::ok().await, files("platform: rest, php: true", &format!("{TOOLS}{tool}")));
    let mut process = Process::spawn(&files, &shop.url);
    let (client, status) = (process.client().await, format!("/proc/{}/status", process.child.id().unwrap()));
    let peak_mib = || {
        let status = std::fs::read_to_string(&status).unwrap();
        status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap().parse::<usize>().unwrap() >> 10
    };
    let (before, key) = (peak_mib(), "k".repeat(250));
    for (tool, filter, cause) in [
        ("read", json!({ "k".repeat(60_000): vec![""; 2000] }), "URL of more than"),
        ("strict", json!({ &key: { &key: vec![0; 19_000] } }), "Send a smaller value"),
    ] {
        assert_contains(&client.failing(tool, json!({ "filter": filter })).await.to_string(), &[cause]);
        assert!(peak_mib() < before + 48, "{tool}: from {before} to {} MiB", peak_mib());
    }
}

#[tokio::test]
async fn a_long_head_and_the_values_of_a_body_are_booked() {
    let (gateway, _shop, client) = mocked("platform: rest", &format!("{TOOLS}\nlimits: {{ memory: 32MiB }}")).await;
    let mut unfinished = TcpStream::connect(gateway.server.address).await.unwrap();
    unfinished.write_all(format!("POST /mcp HTTP/1.1\r\nx: {}", "x".repeat(100_000)).as_bytes()).await.unwrap();
    eventually("the head is booked", async || booked(&gateway) > 200_000).await;

    for (ignored, status) in [(json!(" ".repeat(40_000)), 200), (json!(vec![0; 19_000]), 503)] {
        let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping", "x": ignored });
        assert_eq!(client.speaking(LEGACY).post(ping.to_string()).await.status, status);
    }
}

#[tokio::test]
async fn an_answer_is_booked_from_the_time_that_its_size_is_known() {
    let shop = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", shop.local_addr().unwrap());
    let gateway = Gateway::start(&url, &config("platform: rest, timeout: 60s", TOOLS)).await;
    tokio::spawn(gateway.client("/mcp").prepare("tools/call", json!({ "name": "read" })).send());
    let (mut stream, _) = shop.accept().await.unwrap();
    stream.read_u8().await.unwrap();
    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 8000000\r\n\r\n").await.unwrap();
    eventually("the answer is booked", async || booked(&gateway) > 32_000_000).await;
}

#[tokio::test]
async fn the_cache_weighs_a_large_answer_at_once() {
    let (gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    shop.answer(MockAnswer::json(200, format!("[\"{}\"]", "x".repeat(100_000))));
    client.ok("cached", json!({})).await;
    assert!(gateway.server.gateway.services.cache.bytes() > 100_000);
}

#[tokio::test]
async fn the_values_of_a_request_and_its_id_are_bounded() {
    let (_gateway, shop, client) = mocked("platform: rest", TOOLS).await;
    let many = json!({ "a": vec![0; 30_000] });
    let refused = client.call("read", json!({ "filter": many })).await;
    assert_contains(&refused.body, &["more than 20000 values", "limits.jsonValues"]);
    assert_contains(&client.failing("read", json!({ "filter": many.to_string() })).await.to_string(), &["not of type"]);
    assert_eq!(shop.count(), 0);

    let ping = |id: usize, text: &str| json!({ "jsonrpc": "2.0", "id": "i".repeat(id), "method": "ping", "x": text });
    assert_eq!(client.speaking(LEGACY).post(ping(200, &",".repeat(30_000)).to_string()).await.status, 200);
    assert_eq!(client.speaking(LEGACY).post(ping(300, "").to_string()).await.refusal(), (400, -32600));
}

#[tokio::test]
async fn unfinished_bodies_take_half_of_the_budget_and_stop_no_other_call() {
    let (gateway, _shop, client) = mocked("platform: rest", &format!("{TOOLS}{SMALL_BUDGET}")).await;
    let mut unfinished = Vec::new();
    for _ in 0..20 {
        unfinished.push(send_raw(&gateway, 1 << 20, "{").await);
    }
    eventually("they are booked", async || booked(&gateway) > 24 << 20).await;
    let large = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping", "x": " ".repeat(1_048_000) }).to_string();
    let from = |address| client.speaking(LEGACY).with("x-forwarded-for", address);
    let refused = from("192.0.2.1").post(large.clone()).await;
    assert_eq!((refused.status, refused.header("retry-after")), (503, "2"));
    assert!(booked(&gateway) < 33 << 20);
    from("192.0.2.1").ok("read", json!({})).await;
    assert_eq!(from("192.0.2.2").post(large).await.status, 200);

    drop((unfinished, client));
    eventually("all is given back", async || booked(&gateway) == 0).await;
}

#[tokio::test]
async fn results_that_are_not_read_stay_booked_whether_or_not_they_were_cached() {
    for tool in ["read", "cached"] {
        let (gateway, shop, client) = mocked("platform: rest", &format!("{TOOLS}{SMALL_BUDGET}")).await;
        shop.answer(MockAnswer::json(200, format!("[\"{}\"]", "x".repeat(7 << 20))));
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool } }).to_string();
        let unread = send_raw(&gateway, call.len(), &call).await;
        unread.readable().await.unwrap();
        let client = client.with("x-forwarded-for", "192.0.2.1");
        assert_contains(&client.failing(tool, json!({})).await.to_string(), &["503", "no memory left"]);
        assert_contains(client.call("write", json!({})).await.text(), &["accepted the request", "Do not repeat"]);
        drop(unread);
        client.ok(tool, json!({})).await;
    }
}

#[tokio::test]
async fn a_plain_selection_needs_no_tree_and_a_tree_that_cannot_fit_is_not_built() {
    let (_gateway, shop, client) = mocked("platform: rest", &format!("{TOOLS}{SMALL_BUDGET}")).await;
    shop.answer(MockAnswer::json(200, format!(r#"{{"items":[{}{{"last":1}}]}}"#, "[0],".repeat(200_000))));
    assert_eq!(client.ok("plain", json!({})).await, json!({ "last": [1] }));
    assert_eq!(client.failing("deep", json!({})).await["statusCode"], 503);

    let shopper = format!("\n    shopper: true\nsecret: {}{SMALL_BUDGET}", "s".repeat(32));
    let gateway = Gateway::start(&shop.url, &config("platform: shopware, accessKey: key", &shopper)).await;
    let failure = gateway.client("/mcp").failing("get_product", json!({ "catalog": { "id": "a" } })).await;
    assert_contains(&failure.to_string(), &["no memory left"]);
}

#[test]
fn a_budget_that_is_too_small_for_other_limits_is_reported() {
    let report =
        |limits| problems(&[("gateway.yaml", &config("platform: rest", &format!("{TOOLS}\nlimits: {limits}")))]);
    assert_eq!(report("{ memory: 129MiB }"), "");
    assert_contains(&report("{ memory: 192 }"), &["error", "with its unit"]);
    assert_contains(&report("{ requestBytes: 32MiB }"), &["warning", "Raise `limits.memory` to 513MiB"]);
}

#[test]
fn a_large_and_densely_linked_document_is_read_in_less_depth() {
    let link = |number: usize| json!({ "$ref": format!("#/components/schemas/S{}", number % 20) });
    let schema = |number: usize| json!({ "properties": Value::from_iter((1..6).map(|step| (format!("p{step}"), link(number + step)))) });
    let operation = |number| json!({ "post": { "requestBody": { "content": { "application/json": { "schema": link(number) } } } } });
    let document = json!({
        "openapi": "3.0.3",
        "paths": Value::from_iter((0..400).map(|number| (format!("/p{number}"), operation(number)))),
        "components": { "schemas": Value::from_iter((0..20).map(|number| (format!("S{number}"), schema(number)))) },
    });
    let config = config("platform: rest", "\n    openapi: { document: api.json }");
    assert_contains(&problems(&[("gateway.yaml", &config), ("api.json", &document.to_string())]), &["in less depth"]);
}

//! Progressive discovery in both eras.

use serde_json::{Value, json};

use crate::support::{Client, Gateway, LEGACY, Mock, assert_contains, config};

const SEARCH: &str = "shopware-tool-search";
const LIST: &str = "shopware-toolsets-list";
const ENABLE: &str = "shopware-toolset-enable";
const READ: &str = "shopware-tool-call-read";
const WRITE: &str = "shopware-tool-call-write";
const CONTEXT: &str = "shopware-store-api-context";
const PATH: &str = "/store-api/_mcp";

async fn envelope(client: &Client, tool: &str, arguments: Value) -> Value {
    client.call(tool, arguments).await.text().parse().unwrap()
}

#[tokio::test]
async fn a_fresh_session_lists_three_tools_and_enabling_adds_a_toolset_to_it_alone() {
    let (gateway, _demo) = Gateway::demo().await;
    let (session, other) = (gateway.client(PATH).legacy().await, gateway.client(PATH).legacy().await);
    assert_contains(session.initialize().await.result()["instructions"].as_str().unwrap(), &[SEARCH, LIST, ENABLE]);
    assert_eq!(session.tool_names().await, [SEARCH, LIST, ENABLE]);
    session.ok(CONTEXT, json!({})).await;

    let toolset = json!({
        "name": "store-api",
        "title": "Store api tools",
        "description": "Tools explicitly assigned to the \"store-api\" MCP tool group.",
        "tools": [CONTEXT],
        "enabled": true,
    });
    let enabled = session.call(ENABLE, json!({ "toolset": "store-api" })).await;
    assert_contains(&enabled.body, &["notifications/tools/list_changed"]);
    assert_eq!(
        enabled.text().parse::<Value>().unwrap(),
        json!({ "success": true, "data": { "toolset": toolset }, "_meta": { "listChanged": true } })
    );
    assert_eq!(session.tool_names().await, [SEARCH, LIST, ENABLE, CONTEXT]);
    assert!(session.ok(LIST, json!({})).await["toolsets"].as_array().unwrap().contains(&toolset));
    assert_eq!(other.tool_names().await, [SEARCH, LIST, ENABLE]);
}

#[tokio::test]
async fn an_open_stream_gets_the_notification_instead_of_the_reply() {
    let (gateway, _demo) = Gateway::demo().await;
    let session = gateway.client(PATH).legacy().await;
    let mut stream = session.listen().await;
    let (cart, context) = tokio::join!(
        session.call(ENABLE, json!({ "toolset": "cart" })),
        session.call(ENABLE, json!({ "toolset": "store-api" }))
    );
    assert_eq!([cart.header("content-type"), context.header("content-type")], ["application/json"; 2]);
    assert_eq!(stream.next().await.unwrap()["method"], "notifications/tools/list_changed");
    assert_contains(&session.tool_names().await.join(" "), &["readCart", CONTEXT]);
}

#[tokio::test]
async fn enabling_fails_with_shopwares_texts() {
    let (gateway, _demo) = Gateway::demo().await;
    let sessionless = gateway.client(PATH).speaking(LEGACY);
    let unknown = "Unknown MCP toolset \"x\". Call shopware-toolsets-list first to list available toolsets.";
    assert_eq!(
        envelope(&sessionless, ENABLE, json!({ "toolset": "x" })).await,
        json!({ "success": false, "error": unknown })
    );
    let error = sessionless.failing(ENABLE, json!({ "toolset": "cart" })).await;
    assert_eq!(
        error,
        json!({ "error": { "code": "tool_error", "message": "Cannot enable an MCP toolset without an active MCP session." } })
    );
    assert_eq!(sessionless.failing(SEARCH, json!({})).await["error"]["code"], "invalid_arguments");
}

#[tokio::test]
async fn search_gives_whole_definitions_best_first() {
    let (gateway, _demo) = Gateway::demo().await;
    let client = gateway.client(PATH).legacy().await;
    let found = envelope(&client, SEARCH, json!({ "query": "put it in my basket" })).await;
    let hits = found["data"].as_array().unwrap();
    assert_eq!(
        (hits.len(), &hits[0]["tool"]["name"], &found["_meta"]["query"]),
        (3, &json!("addLineItem"), &json!("put it in my basket"))
    );
    assert!(
        hits[0]["tool"]["inputSchema"].is_object()
            && hits[0]["matchedIn"].is_array()
            && hits[0]["score"].as_f64() >= hits[1]["score"].as_f64()
    );
    assert_eq!(
        client.ok(SEARCH, json!({ "query": "cart", "maxResults": -4 })).await["result"].as_array().unwrap().len(),
        1
    );
    assert_eq!(client.ok(SEARCH, json!({ "query": " " })).await, json!({ "result": [] }));
}

#[tokio::test]
async fn toolsets_in_the_url_are_pinned() {
    let (gateway, _demo) = Gateway::demo().await;
    let pinned = gateway.client(&format!("{PATH}?toolsets=%20store-api,nonsense,store-api"));
    assert_eq!(pinned.legacy().await.tool_names().await, [SEARCH, LIST, ENABLE, CONTEXT]);
    assert_eq!(pinned.tool_names().await, [SEARCH, LIST, READ, WRITE, CONTEXT]);
    let all = gateway.client(&format!("{PATH}?toolsets=all"));
    assert!(
        all.ok(LIST, json!({})).await["toolsets"].as_array().unwrap().iter().all(|toolset| toolset["enabled"] == true)
    );
}

#[tokio::test]
async fn the_modern_list_is_fixed_and_calls_by_name_keep_reads_and_writes_apart() {
    let (gateway, _demo) = Gateway::demo().await;
    let client = gateway.client(PATH).with("sw-context-token", "mine");
    assert_contains(&client.failing(ENABLE, json!({ "toolset": "cart" })).await.to_string(), &[READ, "?toolsets="]);
    assert_eq!(client.tool_names().await, [SEARCH, LIST, READ, WRITE]);
    assert_eq!(client.ok(READ, json!({ "name": "readCart" })).await["token"], "mine");
    assert_eq!(client.ok(WRITE, json!({ "name": "deleteCart", "arguments": {} })).await, json!({}));
    assert_contains(&client.failing(READ, json!({ "name": "deleteCart" })).await.to_string(), &[WRITE]);
    assert_contains(
        &client.failing(READ, json!({ "name": "readCart", "arguments": { "x": 1 } })).await.to_string(),
        &["`x`"],
    );
    client.failing(WRITE, json!({ "name": WRITE })).await;
}

#[tokio::test]
async fn on_any_platform_discovery_hides_what_the_caller_may_not_use() {
    let shop = Mock::ok().await;
    let schema = "
resource:
  name: Wishlists
  shortName: wishlists
  security: request.headers.has('X-Anonymous-Customer-Unique-Id')
  operations: [{ type: GetCollection, mcp: true }]";
    let endpoint = "
    discovery: progressive
    resources: [.]
    synonyms: [[depot, stash]]
    tools: { depot: { request: GET /depot, toolset: storage } }";
    let gateway =
        Gateway::with_files(&shop.url, &config("platform: spryker", endpoint), &[("w.resource.yml", schema)]).await;
    let seen_by = async |client: &Client| {
        let found = client.ok("spryker-tool-search", json!({ "query": "wishlists or stash" })).await;
        [
            found.to_string(),
            client.ok("spryker-toolsets-list", json!({})).await.to_string(),
            client.tool_names().await.join(" "),
        ]
    };
    let anonymous = gateway.client("/mcp?toolsets=all").legacy().await;
    assert!(seen_by(&anonymous).await.iter().all(|text| text.contains("depot") && !text.contains("wishlists")));
    assert_contains(
        &anonymous.failing("spryker-toolset-enable", json!({ "toolset": "wishlists" })).await.to_string(),
        &["Unknown"],
    );
    assert!(
        seen_by(&anonymous.with("x-anonymous-customer-unique-id", "g"))
            .await
            .iter()
            .all(|text| text.contains("wishlists"))
    );
    assert_eq!(
        gateway
            .client("/mcp")
            .call("spryker-tool-call-read", json!({ "name": "wishlists-get-collection" }))
            .await
            .status,
        401
    );
}

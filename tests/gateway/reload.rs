//! Changed files, picked up while serving.

use serde_json::json;

use crate::support::{Gateway, Mock, MockAnswer, assert_contains, config, eventually};

fn with_tool(name: &str) -> String {
    let endpoint = format!(
        "\n    discovery: progressive\n    rateLimit: {{ caller: [4/1m] }}\n    tools: {{ {name}: {{ request: GET /thing }} }}"
    );
    config("platform: rest", &endpoint)
}

#[tokio::test]
async fn a_changed_config_is_swapped_in_while_sessions_counters_and_streams_carry_on() {
    let shop = Mock::ok().await;
    let gateway = Gateway::start(&shop.url, &with_tool("before")).await;
    let (modern, session) = (gateway.client("/mcp"), gateway.client("/mcp").legacy().await);
    session.ok("rest-toolset-enable", json!({ "toolset": "other" })).await;
    let (mut legacy_stream, mut modern_stream) = (session.listen().await, modern.listen().await);
    let acknowledged = modern_stream.next().await.unwrap();
    assert_eq!(acknowledged["params"]["notifications"], json!({ "toolsListChanged": true }));

    gateway.rewrite_config(&with_tool("afterwards"));
    assert_eq!(legacy_stream.next().await.unwrap()["method"], "notifications/tools/list_changed");
    let changed = modern_stream.next().await.unwrap();
    assert_eq!(
        [&changed["method"], &changed["params"]["_meta"]],
        [&json!("notifications/tools/list_changed"), &acknowledged["params"]["_meta"]]
    );
    assert_eq!(session.tool_names().await.last().unwrap(), "afterwards");
    session.ok("afterwards", json!({})).await;
    assert_eq!(session.call("afterwards", json!({})).await.status, 429);

    gateway.server.stop().await;
    assert_eq!(modern_stream.next().await.unwrap()["result"]["resultType"], "complete");
    assert_eq!((modern_stream.next().await, legacy_stream.next().await), (None, None));
}

#[tokio::test]
async fn a_faulty_edit_keeps_the_old_catalog_until_it_is_mended() {
    let shop = Mock::ok().await;
    let gateway = Gateway::start(&shop.url, &with_tool("before")).await;
    let (client, reloads) = (gateway.client("/mcp"), &gateway.server.gateway.reloads);
    gateway.rewrite_config(&(with_tool("afterwards") + "\n    upstraem: x"));
    eventually("the reload is refused", async || reloads.borrow().refused == 1).await;
    assert_contains(reloads.borrow().error.as_ref().unwrap(), &["gateway.yaml:9", "upstraem"]);
    client.ok("before", json!({})).await;

    gateway.rewrite_config(&with_tool("afterwards"));
    eventually("the mended file is loaded", async || reloads.borrow().applied == 1).await;
    client.ok("afterwards", json!({})).await;
}

#[tokio::test]
async fn added_schemas_and_changed_documents_are_noticed() {
    let document = |name: &str| format!("{{ openapi: 3.1.0, paths: {{ /a: {{ get: {{ operationId: {name} }} }} }} }}");
    let endpoint = "\n    resources: [.]\n    openapi: { document: api.yaml }";
    let gateway = Gateway::with_files(
        "http://127.0.0.1:9",
        &config("platform: spryker", endpoint),
        &[("api.yaml", &document("a"))],
    )
    .await;
    let client = gateway.client("/mcp");
    gateway
        .write("new/b.resource.yml", "resource: { name: Bs, operations: [{ type: GetCollection, mcp: { name: b } }] }");
    eventually("the schema is loaded", async || client.tool_names().await == ["b", "a"]).await;
    gateway.write("api.yaml", &document("renamed"));
    eventually("the document is loaded", async || client.tool_names().await == ["b", "renamed"]).await;
}

#[tokio::test]
async fn a_requested_reload_asks_the_shop_again_and_keeps_its_last_good_document() {
    let serving = |name: &str| {
        MockAnswer::json(200, json!({ "openapi": "3.1.0", "paths": { "/a": { "get": { "operationId": name } } } }))
    };
    let shop = Mock::ok().await;
    shop.answer(serving("first"));
    let gateway = Gateway::start(&shop.url, &config("platform: rest", "\n    openapi: { document: upstream }")).await;
    let reloads = &gateway.server.gateway.reloads;
    let attempts = || reloads.borrow().applied + reloads.borrow().refused;
    let maintenance = MockAnswer::new(200, "text/html", "<html>Back soon");
    for answer in [serving("second"), maintenance, MockAnswer::json(502, "")] {
        let before = attempts();
        shop.answer(answer);
        gateway.server.reload();
        eventually("the reload is over", async || attempts() > before).await;
        assert_eq!(gateway.client("/mcp").tool_names().await, ["second"]);
    }
    assert_eq!(reloads.borrow().error, None);
}

use serde_json::json;

use crate::support::Gateway;

#[tokio::test]
async fn the_demo_serves_working_tools() {
    let (gateway, _demo) = Gateway::demo().await;
    let client = gateway.client("/mcp");
    assert_eq!(client.ok("stores-get", json!({ "name": "DE" })).await["name"], "DE");
}

//! `tools:`, `prompts:` and `mcpResources:`.

use serde_json::json;
use shopmcp::demo::shop::ADA;

use crate::support::{Gateway, Mock, MockAnswer, assert_contains, config, mocked, problems, sample_shop};

const PRICES: &str = "
resource:
  name: Prices
  shortName: prices
  operations:
    - type: GetCollection
      uriTemplate: /products/{sku}/prices
      mcp: true
      openapiContext:
        parameters: [{ name: currency, in: query }, { name: mode, in: query }, { name: debug, in: query }]";

#[tokio::test]
async fn arguments_are_added_hidden_fixed_and_given_defaults() {
    let shop = Mock::ok().await;
    let endpoint = "
    resources: [.]
    tools:
      price:
        operation: prices-get-collection
        description: The price.
        parameters: [{ name: 'page[limit]', as: count, schema: { type: integer } }]
        hide: [debug]
        fixed: { mode: GROSS_MODE }
        defaults: { currency: EUR, sku: 101 }";
    let gateway =
        Gateway::with_files(&shop.url, &config("platform: spryker", endpoint), &[("p.resource.yml", PRICES)]).await;
    let client = gateway.client("/mcp");
    assert_eq!(client.tool_names().await, ["price"]);
    let schema = client.tool("price").await["inputSchema"].clone();
    assert_eq!(schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), ["sku", "currency", "count"]);
    assert_eq!((schema.get("required"), &schema["properties"]["currency"]["default"]), (None, &json!("EUR")));

    client.ok("price", json!({})).await;
    assert_eq!(shop.last().target, "/products/101/prices?currency=EUR&mode=GROSS_MODE");
    client.ok("price", json!({ "sku": "7", "currency": "CHF", "count": 2 })).await;
    assert_eq!(shop.last().readable_target(), "/products/7/prices?currency=CHF&mode=GROSS_MODE&page[limit]=2");
    for closed in ["mode", "debug"] {
        client.failing("price", json!({ closed: "x" })).await;
    }
}

#[tokio::test]
async fn an_open_body_takes_further_fields_but_not_a_fixed_one() {
    let endpoint = "
    tools:
      note:
        request: POST /notes
        body: { type: object, properties: { channel: { type: string } }, additionalProperties: true }
        fixed: { channel: mcp }";
    let (_gateway, shop, client) = mocked("platform: rest", endpoint).await;
    client.ok("note", json!({ "anything": [1] })).await;
    assert_eq!(shop.last().body, r#"{"channel":"mcp","anything":[1]}"#);
    client.failing("note", json!({ "channel": "other" })).await;
}

#[tokio::test]
async fn a_form_reaches_php_with_brackets() {
    let endpoint = "
    tools:
      subscribe:
        request: POST /newsletter
        contentType: application/x-www-form-urlencoded
        parameters: [{ name: email }, { name: topics, schema: { type: array } }, { name: address, schema: { type: object } }]";
    let (_gateway, shop, client) = mocked("platform: rest, php: true", endpoint).await;
    client
        .ok("subscribe", json!({ "email": "a+b@example.com", "topics": ["tea"], "address": { "city": "Köln" } }))
        .await;
    assert_eq!(shop.last().body, "email=a%2Bb%40example.com&topics%5B%5D=tea&address%5Bcity%5D=K%C3%B6ln");
}

#[tokio::test]
async fn glue_writes_get_their_envelope_and_etag() {
    let shop = sample_shop().await;
    let endpoint = "
    tools:
      create:
        request: POST /carts
        parameters: [{ name: name }, { name: priceMode }, { name: currency }, { name: store }]
        fixed: { priceMode: GROSS_MODE, currency: EUR, store: DE }
      rename:
        request: PATCH /carts/{id}
        parameters: [{ name: name, required: true }]";
    let gateway = Gateway::start(shop.url(), &config("platform: spryker", endpoint)).await;
    let token = shop.glue_token(&["customer"], Some(ADA.reference), 600);
    let client = gateway.client("/mcp").with("authorization", &format!("Bearer {token}"));
    let id = client.ok("create", json!({ "name": "Camping" })).await["data"]["id"].clone();
    let renames = ["A", "B", "C"].map(|name| client.ok("rename", json!({ "id": id, "name": name })));
    let names = futures_util::future::join_all(renames)
        .await
        .into_iter()
        .map(|cart| cart["data"]["attributes"]["name"].clone());
    assert_eq!(names.collect::<Vec<_>>(), ["A", "B", "C"]);
    assert_eq!(client.failing("rename", json!({ "id": "none", "name": "D" })).await["statusCode"], 404);
}

#[tokio::test]
async fn select_shapes_the_result_and_status_from_finds_a_failure() {
    let endpoint = r#"
    tools:
      stock:
        request: GET /stock
        statusFrom: $.status
        select: { first: "$.rows[0].n", low: "$.rows[?@.n < 2].sku", none: $.nothing }"#;
    let (_gateway, shop, client) = mocked("platform: rest", endpoint).await;
    shop.answer(MockAnswer::json(200, r#"{"status":200,"rows":[{"sku":"a","n":2.50},{"sku":"b","n":1}]}"#));
    assert_eq!(client.call("stock", json!({})).await.text(), r#"{"first":2.50,"low":["b"],"none":null}"#);
    shop.answer(MockAnswer::json(200, r#"{"status":"409","message":"Being counted."}"#));
    assert_eq!(client.failing("stock", json!({})).await, json!({ "statusCode": 409, "message": "Being counted." }));
}

#[tokio::test]
async fn resources_come_from_text_a_file_or_the_shop_and_prompts_take_arguments() {
    let shop = Mock::start(|_| MockAnswer::new(200, "text/html", "<html>Terms")).await;
    let endpoint = "
    mcpResources:
      hours: { text: Nine to five }
      returns: { file: returns.md, uri: 'shop://policy/returns' }
      page: { request: 'GET /cms/{slug}' }
    prompts:
      advise:
        arguments: [{ name: topic, required: true }, { name: tone }]
        text: Advise on {{ topic }}{{tone}}.
        attach: [hours]";
    let gateway =
        Gateway::with_files(&shop.url, &config("platform: rest", endpoint), &[("returns.md", "\u{feff}# Returns")])
            .await;
    let client = gateway.client("/mcp");
    assert_eq!(client.send("resources/list", json!({})).await.result()["resources"].as_array().unwrap().len(), 2);
    assert_eq!(
        client.send("resources/templates/list", json!({})).await.result()["resourceTemplates"][0]["uriTemplate"],
        "shop://page/{slug}"
    );
    let contents = [
        ("shop://hours", "text/plain", "Nine to five"),
        ("shop://policy/returns", "text/markdown", "# Returns"),
        ("shop://page/a%20b", "text/html", "<html>Terms"),
    ];
    for (uri, media_type, text) in contents {
        let reply = client.send("resources/read", json!({ "uri": uri })).await;
        assert_eq!(reply.result()["contents"], json!([{ "uri": uri, "mimeType": media_type, "text": text }]));
    }
    assert_eq!(shop.last().target, "/cms/a%20b");
    for uri in ["shop://nothing", "shop://page/.."] {
        assert_eq!(client.send("resources/read", json!({ "uri": uri })).await.refusal(), (200, -32602));
    }

    let prompt = client.send("prompts/get", json!({ "name": "advise", "arguments": { "topic": "{{tone}}" } })).await;
    let messages = &prompt.result()["messages"];
    assert_eq!(
        [&messages[0]["content"]["resource"]["text"], &messages[1]["content"]["text"]],
        ["Nine to five", "Advise on {{tone}}."]
    );
    assert_eq!(client.send("prompts/get", json!({ "name": "advise" })).await.refusal(), (200, -32602));
}

#[test]
fn each_faulty_declaration_is_reported_at_its_line() {
    let endpoint = "
    resources: [.]
    tools:
      a: { operation: prices-get-colection }
      b: { request: /no-method }
      c: { request: POST /x, cache: 5s }
      d: { request: GET /x, select: { y: 'items[' } }
      e: { operation: prices-get-collection, hide: [sku] }
      f: { operation: prices-get-collection, fixed: { curency: EUR } }
      g: { request: 'GET /x/{id' }
      h: { request: GET /x, parameters: [{ name: n, schema: { type: whole } }] }
    prompts:
      p: { text: '{{who}}' }
    mcpResources:
      r: { file: missing.md }";
    let report = problems(&[("gateway.yaml", &config("platform: spryker", endpoint)), ("p.resource.yml", PRICES)]);
    for line in (8..=15).chain([17, 19]) {
        assert_eq!(report.matches(&format!("gateway.yaml:{line}: error")).count(), 1, "line {line} in:\n{report}");
    }
    assert_contains(&report, &["Did you mean `prices-get-collection`?", "Did you mean `currency`?"]);
}

#[tokio::test]
async fn a_parameter_that_names_an_argument_changes_only_what_it_gives() {
    let document = "
openapi: 3.0.3
paths:
  /find:
    post:
      operationId: find
      parameters:
        - { name: limit, in: query, required: true, schema: { type: integer } }
        - { name: 'by[ids]', in: query, style: pipeDelimited, schema: { type: array } }
      requestBody:
        required: true
        content: { application/json: { schema: { required: [size], properties: { size: { type: integer } } } } }";
    let endpoint = "
    openapi: { document: api.yaml }
    tools:
      find: { parameters: [{ name: limit, description: x }, { name: byIds, as: ids }, { name: size, example: 3 }] }";
    let shop = Mock::ok().await;
    let gateway = Gateway::with_files(&shop.url, &config("platform: rest", endpoint), &[("api.yaml", document)]).await;
    let client = gateway.client("/mcp");
    let schema = client.tool("find").await["inputSchema"].clone();
    let expected = json!({
        "limit": { "type": "integer", "description": "x" },
        "ids": { "type": "array", "items": {} },
        "size": { "type": "integer", "examples": [3] },
    });
    assert_eq!((&schema["properties"], &schema["required"]), (&expected, &json!(["limit", "size"])));
    client.ok("find", json!({ "limit": 1, "ids": ["a", "b"], "size": 2 })).await;
    assert_eq!(shop.last().readable_target(), "/find?limit=1&by[ids]=a%7Cb");
    assert_eq!(shop.last().json(), json!({ "size": 2 }));
}

#[tokio::test]
async fn a_declared_schema_may_refer_to_its_own_definitions() {
    let endpoint = "
    tools:
      ship:
        request: POST /ship
        body: { properties: { to: { $ref: '#/$defs/zip' } }, $defs: { zip: { type: integer } } }
        parameters: [{ name: mode, in: query, schema: { $ref: '#/$defs/mode', $defs: { mode: { enum: [fast] } } } }]";
    let (_gateway, _shop, client) = mocked("platform: rest", endpoint).await;
    let expected = json!({ "mode": { "type": "string", "enum": ["fast"] }, "to": { "type": "integer" } });
    assert_eq!(client.tool("ship").await["inputSchema"]["properties"], expected);
    let broken = config("platform: rest", &endpoint.replace("$defs/zip", "$defs/none"));
    assert_contains(&problems(&[("gateway.yaml", &broken)]), &["error: cannot follow `$ref: #/$defs/none`"]);
}

#[tokio::test]
async fn signs_that_a_request_line_cannot_hold_are_encoded() {
    let (_gateway, shop, client) =
        mocked("platform: rest", "\n    tools: { odd: { request: 'GET //größe/`a`?q=<ä>' } }").await;
    client.ok("odd", json!({})).await;
    assert_eq!(shop.last().target, "//gr%C3%B6%C3%9Fe/%60a%60?q=%3C%C3%A4%3E");
}

//! What one resource's operations become.

use serde_json::{Value, json};

use super::{Loaded, load};
use crate::operation::Encoding;
use crate::operation::security::Expression;

fn resource(keys: &str) -> Loaded {
    let loaded = load(&[("x.resource.yml", &format!("resource: {{ {keys} }}"))]);
    loaded.assert_problems(&[]);
    loaded
}

fn accepts(schema: &Value, value: Value) -> bool {
    jsonschema::validator_for(schema).unwrap().is_valid(&value)
}

#[test]
fn paths_follow_api_platform() {
    for (keys, path) in [
        ("shortName: SupplierCategory, operations: [{ type: Post }]", "/supplier_categories"),
        ("name: Supplier, operations: [{ type: Delete }]", "/suppliers/{id}"),
        ("shortName: ys, operations: [{ type: Get, uriVariables: { a: {} } }]", "/ys/{a}"),
        ("operations: [{ type: Get, uriTemplate: 'y/{a}{._format}' }]", "/y/{a}"),
        (
            "shortName: ys, operations: [{ type: Get }], properties: { a: { identifier: true }, b: { identifier: true } }",
            "/ys/a={a};b={b}",
        ),
    ] {
        assert_eq!(resource(keys).operations[0].path, path);
    }
}

#[test]
fn parameters_keep_their_wire_names_and_help() {
    let loaded = resource(
        "uriVariables: { sku: { description: A SKU, example: 101 } }, operations: [{
           type: Get, name: getOneThing, uriTemplate: '/x/{sku}', description: Own,
           mcp: { title: Thing, annotations: { openWorldHint: true } },
           openapiContext: { parameters: [
             { name: 'page[limit]', in: query, required: true, schema: { type: integer }, example: 5 },
             { name: 'ids[]', in: query, schema: { type: array } },
             { name: odd, in: query, schema: { type: object } },
             { name: Store, in: header } ] } }]",
    );
    let tool = loaded.get("x-get-one-thing");
    let parameters = tool.parameters.iter().map(|each| json!([each.name, each.required, each.schema]));
    let expected = json!([
        ["sku", true, {"type": "string", "description": "A SKU", "examples": ["101"]}],
        ["page[limit]", true, {"type": "integer", "examples": [5]}],
        ["ids[]", false, {"type": "array", "items": {}}],
        ["odd", false, {"type": "string"}],
    ]);
    assert_eq!(parameters.collect::<Value>(), expected);
    assert_eq!((&*tool.description, tool.title.as_deref()), ("Own", Some("Thing")));
    assert!(tool.annotations.read_only && tool.annotations.open_world && tool.output_schema.is_none());
}

#[test]
fn the_guest_header_opens_only_the_resources_rule() {
    let loaded = resource(
        "security: is_granted('ROLE_A'), securityAnonymousAuthRequired: true, securityMessage: Shared,
         operations: [{ type: Get }, { type: Post, security: is_granted('ROLE_B'), securityMessage: Own }]",
    );
    let [shared, own] = ["x-get", "x-post"].map(|name| loaded.get(name).access.clone().unwrap());
    let guest = Expression::Header("x-anonymous-customer-unique-id".into());
    assert_eq!(shared.expression, Expression::Any(vec![Expression::Role("ROLE_A".into()), guest]));
    assert_eq!(own.expression, Expression::Role("ROLE_B".into()));
    assert_eq!([shared.message.unwrap(), own.message.unwrap()], ["Shared", "Own"]);
}

#[test]
fn output_schemas_allow_what_php_sends() {
    let loaded = resource(
        "operations: [{ type: GetCollection, mcp: { structuredContent: true } }], properties: {
           key: { type: int, identifier: true }, tags: { type: array }, more: { type: map }, name: { type: String } }",
    );
    let schema = loaded.operations[0].output_schema.as_ref().unwrap();
    let item = json!({"key": "7", "tags": {"a": 1}, "more": [], "name": null, "related": []});
    assert!(accepts(schema, json!({"items": [item, {}], "pagination": {"next": {}}})));
    assert!(!accepts(schema, json!({"items": [{"name": 1}]})));
}

#[test]
fn bodies_ask_no_more_than_the_shop() {
    let schema = "resource: { shortName: items, operations: [{ type: Post }, { type: Patch }], properties: {
        key: { type: string, identifier: true }, sku: { type: string }, note: { type: string, required: true },
        count: { type: integer }, address: { type: array }, total: { type: integer, writable: false } } }";
    let rules = "
post:
  sku: [NotBlank: ~, Length: { max: 3 }]
  note: [NotBlank: { groups: [other] }]
  count: [Optional: { constraints: [NotBlank, GreaterThan: 0] }]
  address: [Collection: { fields: { city: [NotBlank], kind: [Choice: [home, work]] } }]
patch:
  sku: [NotBlank]
";
    let loaded = load(&[("x.resource.yml", schema), ("x.validation.yml", rules)]);
    let [post, patch] = ["items-post", "items-patch"].map(|name| loaded.get(name).body.clone().unwrap());
    assert_eq!(post.encoding, Encoding::JsonApi { resource_type: "items".into() });
    for (body, is_valid) in [
        (json!({"sku": "a"}), true),
        (json!({"sku": "a", "count": null, "address": {"city": "Kiel", "floor": 2}}), true),
        (json!({}), false),
        (json!({"sku": null}), false),
        (json!({"sku": "long"}), false),
        (json!({"sku": "a", "count": 0}), false),
        (json!({"sku": "a", "total": 1}), false),
        (json!({"sku": "a", "address": {"kind": "home"}}), false),
        (json!({"sku": "a", "address": {"city": "Kiel", "kind": "boat"}}), false),
    ] {
        assert_eq!(accepts(&post.schema, body.clone()), is_valid, "{body}");
    }
    assert!(accepts(&patch.schema, json!({"count": 2})));
    assert!(!accepts(&patch.schema, json!({"key": "is in the path"})));

    let undescribed = resource("operations: [{ type: Post }]");
    assert!(accepts(&undescribed.operations[0].body.as_ref().unwrap().schema, json!({"any": 1})));
}

#[test]
fn passwords_and_token_routes_count_as_login() {
    let loaded = resource("operations: [Get, Post], properties: { newPassword: { type: string } }");
    assert!(loaded.get("x-post").handles_login && !loaded.get("x-get").handles_login);
    assert!(resource("shortName: refresh-tokens, operations: [Delete]").operations[0].handles_login);
}

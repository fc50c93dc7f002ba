use std::collections::HashMap;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use super::{NotJsonApi, flatten};
use crate::operation::{QueryArgument, ResourceShape};

fn shape(collection: bool) -> ResourceShape {
    let known = [("carts", Some("uuid")), ("products", Some("sku")), ("prices", None)];
    let known: HashMap<_, _> = known.map(|(kind, name)| (kind.into(), name.map(String::from))).into();
    let argument = |(wire_name, argument): (&str, &str)| QueryArgument {
        wire_name: wire_name.into(),
        argument: argument.into(),
        schema: json!({"type": "integer"}),
    };
    ResourceShape {
        query_arguments: [("page[offset]", "pageOffset"), ("page[limit]", "pageLimit")].map(argument).into(),
        collection,
        resource_type: Some("carts".into()),
        identifier: Some("uuid".into()),
        identifiers_by_type: Arc::new(known),
    }
}

/// Also checks that no key occurs twice, since the text would then change when it is parsed and written again.
fn flat(document: &Value, collection: bool) -> Value {
    let text = flatten(&document.to_string(), &shape(collection)).unwrap().unwrap();
    let value: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(value.to_string(), text);
    value
}

fn to(kind: &str, id: &str) -> Value {
    json!({"data": [{"type": kind, "id": id}]})
}

#[test]
fn copies_values_as_they_are_and_each_name_once() {
    let document = r#"{"data": [{"attributes": {"a": 1, "price": 19.90, "big": 123456789012345678901234567890,
        "\u0061": "\/", "_type": "t", "_links": 1, "links": 2, "q\"": []}, "id": "c", "type": "carts"}], "links": []}"#;
    let expected = r#"{"uuid":"c","a":"\/","price":19.90,"big":123456789012345678901234567890,"type":"t","_links":1,"links":2,"q\"":[]}"#;
    assert_eq!(flatten(document, &shape(false)).unwrap().unwrap(), expected);
}

#[test]
fn restores_the_identifier_of_the_type_that_came() {
    for (item, expected) in [
        (json!({"type": "carts", "id": null, "attributes": []}), json!({})),
        (json!({"type": "carts", "id": "7", "attributes": {"uuid": 7}}), json!({"uuid": 7})),
        (json!({"type": "carts", "id": "7", "attributes": {"uuid": null}}), json!({"uuid": "7"})),
        (json!({"type": "products", "id": "7"}), json!({"sku": "7"})),
        (json!({"type": "prices", "id": "7"}), json!({})),
        (json!({"type": "other", "id": 7}), json!({"id": 7})),
    ] {
        assert_eq!(flat(&json!({"data": item}), false), expected);
    }
}

#[test]
fn tells_nothing_from_nonsense() {
    for empty in [r#"{"data":[]}"#, r#"{"data":null}"#] {
        assert_eq!(flatten(empty, &shape(false)), Ok(None));
        assert_eq!(flatten(empty, &shape(true)).unwrap().unwrap(), r#"{"items":[]}"#);
    }
    for other in ["{}", "[]", "7", r#"{"errors":[]}"#, r#"{"data":[1]}"#, r#"{"data":{"a":1}}"#] {
        assert_eq!(flatten(other, &shape(false)), Err(NotJsonApi::OtherJson), "{other}");
    }
    let values = ["NaN", "-Infinity", "01", "1.", r#""\x""#, "\"\n\"", "[1,]"];
    let in_attributes = values.map(|bad| format!(r#"{{"data":{{"attributes":{{"a":{bad}}}}}}}"#));
    let whole = ["", "<html>", r#"{"data":[]} Warning"#, r#"{"data":["#].map(String::from);
    for broken in in_attributes.iter().chain(&whole) {
        assert_eq!(flatten(broken, &shape(false)), Err(NotJsonApi::InvalidJson), "{broken}");
    }
}

#[test]
fn nests_included_resources_and_loses_none() {
    let cart = json!({
        "type": "carts", "id": "1", "attributes": {"products": "kept", "extras": []},
        "relationships": {"products": to("products", "1"), "extras": to("prices", "1"), "owner": to("people", "1")},
    });
    let included = json!([
        {"type": "prices", "id": "1", "attributes": {"cents": 5}},
        {"type": "products", "id": "1", "relationships": {"prices": to("prices", "1"), "carts": to("carts", "1")}},
        {"type": "carts", "id": "1", "attributes": cart["attributes"]},
        {"type": "products", "id": "2"},
        {"type": "lines", "id": "3", "relationships": {"product": {"data": {"type": "products", "id": "2"}}}},
    ]);
    let lines = json!([{"id": "3", "product": {"sku": "2"}}]);
    let expected = json!({
        "uuid": "1", "products": "kept", "extras": [{"cents": 5}], "lines": lines,
        "productsIncluded": [{"sku": "1", "prices": [{"cents": 5}], "carts": [{"uuid": "1"}]}],
    });
    assert_eq!(flat(&json!({"included": included, "data": cart}), false), expected);

    let two = json!({"data": [cart, {"type": "carts", "id": "2"}], "included": included});
    assert_eq!(flat(&two, true)["included"], json!({"lines": lines}));
    assert_eq!(flat(&two, false), flat(&two, true));
}

#[test]
fn names_the_next_page_without_the_shops_address() {
    let page = |links: Value| flat(&json!({"data": [], "links": links}), true);
    let next = "http://glue.internal/orders?q=x&page[offset]=24&page%5Blimit%5D=12";
    let expected = json!({"items": [], "pagination": {"next": {"pageOffset": 24, "pageLimit": 12}}});
    assert_eq!(page(json!({"next": next})), expected);
    assert_eq!(page(json!({"next": {"href": next}})), expected);
    assert_eq!(page(json!({"first": next, "prev": next, "last": next, "next": null})), json!({"items": []}));
}

#[test]
fn densely_linked_and_long_chained_documents_stay_small() {
    for (count, reach) in [(60, 60), (3000, 1)] {
        let product = |number: usize| {
            let links = (1..=reach).map(|step| json!({"type": "products", "id": (number + step) % count}));
            let relationships = json!({"related": {"data": links.collect::<Value>()}});
            json!({"type": "products", "id": number, "attributes": {"mark": number}, "relationships": relationships})
        };
        let document = json!({"data": product(0), "included": (1..count).map(product).collect::<Value>()});
        let text = flat(&document, false).to_string();
        assert!(text.len() < 5 * document.to_string().len());
        assert!((0..count).all(|number| text.contains(&format!(r#""mark":{number},"#))));
    }
}

#[test]
fn wide_items_have_each_name_once() {
    let attributes: Map<_, _> = (0..100).map(|number| (format!("a{number}"), json!(number))).collect();
    let item = json!({"type": "carts", "attributes": attributes, "relationships": {"a99": to("prices", "1")}});
    let result = flat(&json!({"data": item, "included": [{"type": "prices", "id": "1"}]}), false);
    assert_eq!((&result["a99"], &result["a99Included"]), (&json!(99), &json!([{}])));
}

/// The plain way to flatten a product, for documents too small to meet a limit.
fn model(item: &Value, products: &[Value], open: &[&Value]) -> Value {
    let mut flat = json!({"sku": item["id"]});
    for (name, value) in item["attributes"].as_object().into_iter().flatten() {
        let is_renamed = name == "_type" && item["attributes"].get("type").is_none();
        flat[if is_renamed { "type" } else { name }] = value.clone();
    }
    let open = [open, &[&item["id"]]].concat();
    let links = item["relationships"]["related"]["data"].as_array().unwrap();
    let find = |link: &Value| products.iter().find(|product| product["id"] == link["id"]);
    if links.iter().any(|link| find(link).is_some()) {
        let nested = links.iter().map(|link| match find(link) {
            Some(target) if !open.contains(&&link["id"]) => model(target, products, &open),
            _ => json!({"sku": link["id"]}),
        });
        let is_free = flat["related"].is_null() || flat["related"] == json!([]);
        flat[if is_free { "related" } else { "relatedIncluded" }] = nested.collect();
    }
    flat
}

/// A primary product that links to all of the others, which link to each other at random.
fn products() -> impl Strategy<Value = Vec<Value>> {
    let value = prop_oneof![
        Just(json!(null)),
        Just(json!([])),
        any::<i64>().prop_map(Value::from),
        "[a\"\\\\{}\\[,:é\n]{0,4}".prop_map(|text| json!({"nested": [text]})),
    ];
    let attributes = vec(("type|_type|related|[a\"\\\\é\n]{0,2}", value), 0..5);
    vec((attributes, vec(0..5_usize, 0..2)), 2..5).prop_map(|drafts| {
        let count = drafts.len();
        let product = |(number, (attributes, links)): (usize, (Vec<_>, Vec<_>))| {
            let links = if number == 0 { (1..count).collect() } else { links };
            let links: Value = links.iter().map(|id| json!({"type": "products", "id": id.to_string()})).collect();
            let attributes: Value = if attributes.is_empty() { json!([]) } else { attributes.into_iter().collect() };
            json!({"type": "products", "id": number.to_string(), "attributes": attributes, "relationships": {"related": {"data": links}}})
        };
        drafts.into_iter().enumerate().map(product).collect()
    })
}

proptest! {
    #![proptest_config(crate::support::testing::seeded())]

    #[test]
    fn agrees_with_the_tree_version(products in products()) {
        let document = json!({"data": [products[0]], "included": products[1..]});
        let expected = model(&products[0], &products, &[]);
        prop_assert_eq!(flat(&document, true), json!({"items": [expected]}));
        let indented = flatten(&format!("{document:#}"), &shape(false)).unwrap().unwrap();
        prop_assert_eq!(serde_json::from_str::<Value>(&indented).unwrap(), expected);
    }

    #[test]
    fn damage_never_gives_invalid_json(products in products(), at: prop::sample::Index, patch in r#"[\[\]{}",:\\1a ]?"#) {
        let mut text = json!({"data": products[0], "included": products[1..]}).to_string();
        let places: Vec<_> = text.char_indices().collect();
        let (start, character) = *at.get(&places);
        text.replace_range(start..start + character.len_utf8(), &patch);
        let outcome = flatten(&text, &shape(false));
        prop_assert_eq!(outcome == Err(NotJsonApi::InvalidJson), serde_json::from_str::<Value>(&text).is_err());
        if let Ok(Some(result)) = outcome {
            prop_assert!(serde_json::from_str::<Value>(&result).unwrap().is_object());
        }
    }
}

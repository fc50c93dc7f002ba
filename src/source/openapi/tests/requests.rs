use super::*;
use crate::operation::{Encoding, Serialization, Style};

fn styles(operation: &Operation) -> Vec<(&str, Style, bool)> {
    let parameters = operation.parameters.iter();
    parameters.map(|p| (p.name.as_str(), p.serialization.style, p.serialization.explode)).collect()
}

#[test]
fn parameters_are_inherited_replaced_and_completed() {
    let operation = first(&with_paths(json!({"/carts/{id}/{line}": {
        "parameters": [
            {"name": "id", "in": "path", "style": "matrix"},
            {"name": "X-Mode", "in": "header", "required": true},
            {"name": "stale", "in": "path"},
        ],
        "get": {"parameters": [
            {"name": "x-mode", "in": "header"},
            {"name": "tags", "in": "query", "style": "pipeDelimited"},
            {"name": "price", "in": "query", "style": "deepObject"},
            {"name": "where", "in": "query", "content": {"application/json": {"schema": {}}}},
        ]},
    }})));
    let expected = [
        ("id", Style::Matrix, false),
        ("x-mode", Style::Simple, false),
        ("tags", Style::PipeDelimited, false),
        ("price", Style::DeepObject, true),
        ("where", Style::Json, false),
        ("line", Style::Simple, false),
    ];
    assert_eq!(styles(&operation), expected);
    let required = operation.parameters.iter().filter(|p| p.required).map(|p| &p.name);
    assert!(required.eq(["id", "line"]));
}

#[test]
fn credentials_are_never_parameters() {
    let declared = [("X-KEY", "header"), ("Accept", "header"), ("sid", "cookie"), ("x-key", "query")];
    let parameters = declared.map(|(name, place)| json!({"name": name, "in": place}));
    let mut document = with_paths(json!({"/a": {"get": {"parameters": parameters}}}));
    document["components"] = json!({"securitySchemes": {"key": {"in": "header", "name": "X-Key"}}});
    assert_eq!(styles(&first(&document)), [("x-key", Style::Form, true)]);
}

#[test]
fn reads_swagger_forms_and_lists() {
    let document = json!({"swagger": "2.0", "produces": ["text/csv"], "paths": {"/a": {"post": {
        "parameters": [
            {"name": "ids", "in": "query", "type": "array", "items": {"type": "integer"}},
            {"name": "tab", "in": "query", "type": "array", "collectionFormat": "tsv"},
            {"name": "to", "in": "formData", "type": "array", "collectionFormat": "multi", "required": true},
            {"name": "photo", "in": "formData", "type": "file"},
        ],
    }}}});
    let operation = first(&document);
    assert_eq!(styles(&operation), [("ids", Style::Form, false), ("tab", Style::TabDelimited, false)]);
    assert!(!accepts(&operation.parameters[0].schema, json!(["1"])));
    assert_eq!(operation.produces, ["text/csv"]);
    let body = operation.body.unwrap();
    let exploded = Serialization { style: Style::Form, explode: true };
    assert_eq!(body.encoding, Encoding::Form([("to".to_owned(), exploded)].into()));
    assert!(body.required);
}

#[test]
fn a_swagger_body_is_json_where_that_is_offered() {
    let body = json!({"name": "b", "in": "body", "schema": {"properties": {"sku": {"type": "string"}}}});
    let put = json!({"consumes": ["application/xml", "application/json"], "parameters": [body]});
    let body = first(&json!({"swagger": "2.0", "paths": {"/a": {"put": put}}})).body.unwrap();
    assert_eq!((body.media_type.as_str(), body.encoding), ("application/json", Encoding::Json));
    assert_eq!(body.schema["properties"], json!({"sku": {"type": "string"}}));
}

#[test]
fn picks_the_best_media_type() {
    let body = |content: Value| {
        let post = json!({"requestBody": {"content": content}});
        let body = first(&with_paths(json!({"/a": {"post": post}}))).body;
        body.map(|body| (body.media_type, body.encoding))
    };
    let sent = |media_type: &str, encoding| Some((media_type.to_owned(), encoding));
    assert_eq!(body(json!({"text/csv": {}, "application/ld+json": {}})), sent("application/ld+json", Encoding::Json));
    assert_eq!(body(json!({"*/*": {}})), sent("application/json", Encoding::Json));
    assert_eq!(body(json!({"image/png": {}, "text/csv": {}})), sent("text/csv", Encoding::Text));
    assert_eq!(body(json!({"multipart/form-data": {}})), None);
    let form = "application/x-www-form-urlencoded";
    let as_json = [("meta".to_owned(), Serialization { style: Style::Json, explode: false })];
    assert_eq!(
        body(json!({form: {"encoding": {"meta": {"contentType": "application/json"}}}})),
        sent(form, Encoding::Form(as_json.into()))
    );
}

#[test]
fn reads_the_additions_of_3_2() {
    let form = json!({"schema": {"required": ["q"], "properties": {"q": {"type": "string"}}}});
    let whole = json!({"name": "all", "in": "querystring", "content": {"application/x-www-form-urlencoded": form}});
    let item = json!({"query": {"parameters": [whole]}, "trace": {}, "additionalOperations": {"COPY": {}}});
    let (api, _) = read(&json!({"openapi": "3.2.0", "paths": {"/a": item}}));
    assert_eq!(names(&api), ["query_a", "copy_a"]);
    assert!(api.operations[0].annotations.read_only && !api.operations[1].annotations.read_only);
    assert_eq!(styles(&api.operations[0]), [("q", Style::Form, true)]);
}

#[test]
fn only_a_scheme_that_applies_takes_a_query_parameter_and_only_by_its_exact_name() {
    let left = |security: Value| {
        let parameters = ["key", "Key", "token"].map(|name| json!({"name": name, "in": "query"}));
        let mut document = with_paths(json!({"/a": {"get": {"parameters": parameters, "security": security}}}));
        let schemes = json!({"a": {"in": "query", "name": "Key"}, "b": {"in": "query", "name": "token"}});
        document["components"] = json!({"securitySchemes": schemes});
        first(&document).parameters.into_iter().map(|parameter| parameter.name).collect::<Vec<_>>()
    };
    assert_eq!(left(json!([{"b": []}])), ["key", "Key"]);
    assert_eq!(left(json!(null)), ["key"]);
}

#[test]
fn a_required_cookie_is_pointed_out() {
    let cookies = json!([{"name": "currency", "in": "cookie", "required": true}, {"name": "theme", "in": "cookie"}]);
    let report = read(&with_paths(json!({"/a": {"get": {"parameters": cookies}}}))).1.to_string();
    assert!(report.contains("requires the cookie `currency`") && !report.contains("theme"), "{report}");
}

#[test]
fn a_multipart_body_keeps_its_text_fields_unless_it_needs_a_file() {
    let body = |required: &str| {
        let file = json!({"type": "string", "format": "binary"});
        let fields = json!({"note": {"type": "string"}, "photo": file, "scans": {"type": "array", "items": file}});
        let content = json!({"multipart/form-data": {"schema": {"properties": fields, "required": [required]}}});
        first(&with_paths(json!({"/a": {"post": {"requestBody": {"content": content}}}}))).body
    };
    let text = body("note").unwrap();
    assert_eq!(
        (text.encoding, &text.schema["properties"]),
        (Encoding::Multipart, &json!({"note": {"type": "string"}}))
    );
    assert_eq!(body("photo"), None);

    let post = json!({"consumes": ["multipart/form-data"], "parameters": [{"name": "note", "in": "formData"}]});
    let swagger = first(&json!({"swagger": "2.0", "paths": {"/a": {"post": post}}}));
    assert_eq!(swagger.body.unwrap().encoding, Encoding::Multipart);
}

#[test]
fn a_merge_patch_takes_null_for_what_is_optional() {
    let text = json!({"type": "string"});
    let schema = json!({"required": ["id"], "properties": {"id": text, "a": text, "b": {"properties": {"c": text}}}});
    let patch = json!({"requestBody": {"content": {"application/merge-patch+json": {"schema": schema}}}});
    let schema = first(&with_paths(json!({"/a": {"patch": patch}}))).body.unwrap().schema;
    assert!(accepts(&schema, json!({"id": "1", "a": null, "b": {"c": null}})));
    assert!(!accepts(&schema, json!({"id": null})));
}

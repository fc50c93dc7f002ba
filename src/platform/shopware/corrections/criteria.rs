//! One compact description of Criteria, the query language of the Store API.

use serde_json::{Value, json};

pub(super) fn includes() -> Value {
    json!({
        "type": "object",
        "description": "Fields to return, keyed by each object's apiAlias; makes answers far smaller. Example: \
                        {\"product\":[\"id\",\"translated\",\"name\"]}. Translated text needs both `translated` and \
                        the field.",
        "additionalProperties": {"type": "array", "items": {"type": "string"}},
    })
}

fn list(of: Value, description: &str) -> Value {
    json!({"type": "array", "description": description, "items": of})
}

fn filter() -> Value {
    let kinds = [
        "equals",
        "equalsAny",
        "equalsAll",
        "contains",
        "prefix",
        "suffix",
        "range",
        "until",
        "since",
        "multi",
        "not",
        "and",
        "or",
        "nand",
        "nor",
    ];
    json!({
        "type": "object",
        "required": ["type"],
        "properties": {
            "type": {"type": "string", "enum": kinds},
            "field": {"type": "string", "description": "A field, or a path such as manufacturer.name."},
            "value": {
                "type": ["string", "number", "boolean", "array", "null"],
                "description": "What to compare with; a list for equalsAny.",
            },
            "parameters": {"type": "object", "description": "For range: gte, gt, lte, lt, as numbers or dates."},
            "operator": {"type": "string", "description": "For multi and not: and, or."},
            "queries": list(json!({"type": "object"}), "For multi and not: filters of this same form."),
        },
    })
}

fn sorting() -> Value {
    json!({
        "type": "object",
        "required": ["field"],
        "properties": {
            "field": {"type": "string"},
            "order": {"type": "string", "description": "ASC (default) or DESC."},
            "naturalSorting": {"type": "boolean"},
        },
    })
}

pub(super) fn fields() -> Value {
    let (string, object) = (|| json!({"type": "string"}), || json!({"type": "object"}));
    json!({
        "limit": {"type": "integer", "description": "Results per page; most shops allow up to 100. Set it: each result is large."},
        "page": {"type": "integer", "description": "Page number, from 1. Search and listings ignore it and use `p`."},
        "term": {"type": "string", "description": "Text to search for."},
        "ids": list(string(), "Only these ids, each of 32 hex digits."),
        "filter": list(filter(), "Conditions that must all hold. Example: [{\"type\":\"equals\",\"field\":\"productNumber\",\"value\":\"A-1\"}]."),
        "post-filter": list(object(), "Like `filter`, but without effect on aggregations."),
        "query": list(object(), "Ranking: each entry has a `score` and a `query` in the form of a filter."),
        "sort": list(sorting(), "Sort keys, the most important first."),
        "associations": {
            "type": "object",
            "description": "Related data to load, keyed by name. Each value is criteria again. Example: \
                            {\"manufacturer\":{},\"media\":{\"limit\":3}}.",
        },
        "aggregations": list(object(), "Each has a `name`, a `field` and a `type`: avg, count, max, min, sum, stats, \
            terms, entity, histogram, range or filter."),
        "grouping": list(string(), "Return one result for each value of these fields."),
        "fields": list(string(), "Load only these fields of the entity."),
        "total-count-mode": {
            "type": ["string", "integer"],
            "enum": ["none", "exact", "next-pages", 0, 1, 2],
            "description": "`total` counts only this page unless this is `exact`.",
        },
        "includes": includes(),
        "excludes": {"type": "object", "description": "Fields to leave out, in the form of `includes`. From Shopware \
            6.7."},
    })
}

/// The fields of search and listings that the document has wrong or explains badly.
pub(super) fn listing_fields() -> Value {
    let ids = |description: &str| json!({"type": ["string", "array"], "items": {"type": "string"}, "description": description});
    let switch =
        |description: &str| json!({"type": ["boolean", "string", "integer", "null"], "description": description});
    json!({
        "p": {"type": "integer", "description": "Page number, from 1."},
        "order": {"type": "string", "description": "A sorting of the shop, such as price-asc, price-desc, name-asc, name-desc, topseller or score."},
        "min-price": {"type": "number", "description": "Lowest price, inclusive, in the context's currency."},
        "max-price": {"type": "number", "description": "Highest price, inclusive, in the context's currency."},
        "manufacturer": ids("Manufacturer ids, joined by `|`."),
        "properties": ids("Property option ids, joined by `|`."),
        "reduce-aggregations": switch("Give this to get only filter options that have results."),
        "no-aggregations": switch("Give this to get products without filter options."),
        "only-aggregations": switch("Give this to get filter options without products."),
    })
}

/// Replaces what is known, and keeps the fields that an extension added.
pub(super) fn correct_components(document: &mut Value) {
    let (fields, listing) = (fields(), listing_fields());
    for name in ["Criteria", "NoneFieldsCriteria"] {
        if let Some(schema) = document.pointer_mut(&format!("/components/schemas/{name}")) {
            redefine(schema, &fields);
        }
    }
    for name in ["ProductListingCriteria", "ProductListingFlags"] {
        if let Some(schema) = document.pointer_mut(&format!("/components/schemas/{name}")) {
            redefine(schema, &listing);
        }
    }
    let parameters = document.pointer_mut("/components/parameters").and_then(Value::as_object_mut);
    for (key, parameter) in parameters.into_iter().flatten() {
        let name = parameter["name"].as_str().unwrap_or_default().trim_end_matches("[]");
        let known = if key.starts_with("criteria") { &fields } else { &listing };
        if let Some(schema) = known.get(name).filter(|_| parameter["in"] == "query") {
            *parameter = query_parameter(name, schema);
        }
    }
}

/// Gives each property of `schema` and its `allOf` the definition that `known` has for it.
fn redefine(schema: &mut Value, known: &Value) {
    for_each_part(schema, &mut |part| {
        let properties = part.get_mut("properties").and_then(Value::as_object_mut);
        for (name, property) in properties.into_iter().flatten() {
            if let Some(better) = known.get(name) {
                property.clone_from(better);
            }
        }
    });
}

/// Visits `schema` and what is written inside its `allOf`, `oneOf` and `anyOf`.
pub(super) fn for_each_part(schema: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    visit(schema);
    for keyword in ["allOf", "oneOf", "anyOf"] {
        let parts = schema.get_mut(keyword).and_then(Value::as_array_mut);
        parts.into_iter().flatten().for_each(|part| for_each_part(part, visit));
    }
}

/// PHP needs `filter[0][type]`; the document's `filter[]` would scatter one filter over several.
pub(super) fn query_parameter(name: &str, schema: &Value) -> Value {
    let is_nested = schema["type"] == "object" || schema["items"]["type"] == "object";
    let style = if is_nested { "deepObject" } else { "form" };
    json!({"name": name, "in": "query", "style": style, "schema": schema})
}

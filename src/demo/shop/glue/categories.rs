//! The category tree and its nodes.

use serde_json::{Value, json};

use super::call::Call;
use super::document::{self, Resource};
use super::error::{Error, Result};
use crate::demo::shop::catalog::{Category, ROOT_CATEGORY};
use crate::demo::shop::wire::merged;

pub fn tree(call: &Call) -> Result {
    let attributes = json!({"categoryNodesStorage": children(call, ROOT_CATEGORY)});
    Ok(document::many(call, [Resource::without_id("category-trees", attributes)]))
}

pub fn get(call: &Call, id: &str) -> Result {
    let id = id.parse().map_err(|_| Error::new(400, "701", "Category node id has not been specified or invalid."))?;
    let category = call.catalog.category(id).ok_or_else(|| Error::new(404, "703", "Can't find category node."))?;
    Ok(document::one(call, 200, resource(call, category)))
}

pub fn resource(call: &Call, category: &Category) -> Resource {
    let name = category.name.get(call.language);
    let parents = Value::from_iter(call.catalog.category(category.parent).map(|parent| node(call, parent)));
    let details = json!({
        "metaTitle": name, "metaKeywords": name, "metaDescription": name, "isActive": true,
        "parents": parents,
    });
    Resource::new("category-nodes", category.id, merged(node(call, category), details))
}

pub fn url(call: &Call, category: &Category) -> String {
    let trail = call.catalog.trail(category.id).into_iter().filter_map(|id| call.catalog.category(id));
    trail.fold(format!("/{}", call.language.code()), |url, step| format!("{url}/{}", step.name.slug(call.language)))
}

fn children(call: &Call, parent: u32) -> Value {
    call.catalog.children(parent).map(|category| node(call, category)).collect()
}

fn node(call: &Call, category: &Category) -> Value {
    json!({
        "nodeId": category.id, "order": 100 - category.id, "name": category.name.get(call.language),
        "url": url(call, category), "children": children(call, category.id),
    })
}

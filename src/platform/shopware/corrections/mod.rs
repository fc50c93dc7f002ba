//! Where Shopware's OpenAPI document departs from what the shop does.
//!
//! Inputs and prose are corrected in the document. What a route does is decided per operation,
//! because that also holds for requests declared under `tools:`.

mod criteria;
mod effects;
mod inputs;
mod prose;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub use effects::correct_operation;

pub fn correct_document(document: &mut Value) {
    criteria::correct_components(document);
    let Some(Value::Object(paths)) = document.get_mut("paths") else { return };
    // `/_mcp` and its like are protocols of their own.
    paths.retain(|path, _| !route_of(path).starts_with("/_") || route_of(path).starts_with("/_info/"));
    for (path, item) in paths {
        let route = route_of(path);
        for (method, operation) in item.as_object_mut().into_iter().flatten() {
            let is_method = matches!(method.as_str(), "get" | "post" | "put" | "patch" | "delete");
            if is_method && operation.is_object() {
                inputs::correct(method, &route, operation);
                prose::correct(method, &route, operation);
            }
        }
    }
}

/// `path` without the API's prefix, and with `*` for each variable or id.
///
/// Plain words never become `*`, since `POST /quote/{id}` reads while `POST /quote/request` writes.
fn route_of(path: &str) -> String {
    let is_id = |segment: &str| {
        (segment.starts_with('{') && segment.ends_with('}'))
            || (segment.len() == 32 && segment.bytes().all(|byte| byte.is_ascii_hexdigit()))
            || matches!(segment, "main-navigation" | "footer-navigation" | "service-navigation")
    };
    let path = path.split('?').next().unwrap_or_default();
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    let segments = segments.skip_while(|segment| *segment == "store-api");
    segments.flat_map(|segment| ["/", if is_id(segment) { "*" } else { segment }]).collect()
}

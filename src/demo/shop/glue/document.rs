//! JSON:API documents: relationships, `included`, sparse fields and paging links.

use std::time::SystemTime;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::call::Call;
use super::error::{Error, Result};
use crate::demo::shop::wire::{Response, merged, natural, php_map, respond};

pub const JSON_API: &str = "application/vnd.api+json";

pub struct Resource {
    kind: &'static str,
    id: Option<String>,
    attributes: Value,
    path: String,
    relationships: Vec<(&'static str, Vec<Resource>)>,
    /// Appear in `included` although no relationship points to them.
    pub unlinked: Vec<Resource>,
}

impl Resource {
    pub fn new(kind: &'static str, id: impl ToString, attributes: Value) -> Self {
        let id = id.to_string();
        Self { path: format!("/{kind}/{id}"), id: Some(id), ..Self::without_id(kind, attributes) }
    }

    pub fn without_id(kind: &'static str, attributes: Value) -> Self {
        Self { kind, id: None, attributes, path: format!("/{kind}"), relationships: Vec::new(), unlinked: Vec::new() }
    }

    /// For a resource that lives below another.
    pub fn at(self, path: String) -> Self {
        Self { path, ..self }
    }

    /// Adds a relationship if the request includes it.
    pub fn relate<I>(mut self, call: &Call, name: &'static str, related: impl FnOnce() -> I) -> Self
    where
        I: IntoIterator<Item = Resource>,
    {
        if call.includes(name) {
            let related: Vec<_> = related().into_iter().collect();
            self.relationships.extend((!related.is_empty()).then_some((name, related)));
        }
        self
    }

    /// Returns the resource object, and adds all that it relates to to `included`.
    fn render(self, call: &Call, included: &mut Included) -> Value {
        let mut object = json!({
            "type": self.kind,
            "id": self.id,
            "attributes": sparse(self.attributes, &call.query["fields"][self.kind]),
            "links": {"self": format!("{}{}", call.shop_url, self.path)},
        });
        for (name, related) in self.relationships {
            let linkage: Value = related.iter().map(|other| json!({"type": other.kind, "id": other.id})).collect();
            object["relationships"][name] = json!({"data": linkage});
            related.into_iter().for_each(|other| other.include(call, included));
        }
        self.unlinked.into_iter().for_each(|other| other.include(call, included));
        object
    }

    fn include(self, call: &Call, included: &mut Included) {
        let key = (self.kind, self.id.clone());
        let object = self.render(call, included);
        included.insert(key, object);
    }
}

/// Keyed by type and id together: a product and its prices share an id.
type Included = IndexMap<(&'static str, Option<String>), Value>;

fn sparse(attributes: Value, fields: &Value) -> Value {
    match (attributes, fields.as_str()) {
        (Value::Object(all), Some(fields)) => {
            php_map(all.into_iter().filter(|(name, _)| fields.split(',').any(|field| field == name)).collect())
        }
        (all, _) => all,
    }
}

pub fn one(call: &Call, status: u16, resource: Resource) -> Response {
    let mut included = Included::new();
    let key = (resource.kind, resource.id.clone());
    let data = resource.render(call, &mut included);
    included.shift_remove(&key);
    finish(status, json!({"data": data}), included)
}

pub fn many(call: &Call, resources: impl IntoIterator<Item = Resource>) -> Response {
    paged(call, resources, Value::Null)
}

/// A collection with further `links` from [`Page::links`].
pub fn paged(call: &Call, resources: impl IntoIterator<Item = Resource>, links: Value) -> Response {
    let mut included = Included::new();
    let data: Value = resources.into_iter().map(|resource| resource.render(call, &mut included)).collect();
    let links = merged(json!({"self": link(call, |_| true, None)}), links);
    finish(200, json!({"data": data, "links": links}), included)
}

fn finish(status: u16, mut document: Value, included: Included) -> Response {
    if !included.is_empty() {
        document["included"] = included.into_values().collect();
    }
    respond(status, JSON_API, document.to_string())
}

/// The request's own URL, with brackets unescaped.
fn link(call: &Call, keep: impl Fn(&str) -> bool, extra: Option<String>) -> String {
    let query = call.request.query.replace("%5B", "[").replace("%5D", "]");
    let pairs: Vec<_> =
        query.split('&').filter(|pair| !pair.is_empty() && keep(pair)).chain(extra.as_deref()).collect();
    format!("{}{}{}{}", call.shop_url, call.request.path, if pairs.is_empty() { "" } else { "?" }, pairs.join("&"))
}

#[derive(Clone, Copy)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
}

impl Page {
    /// `page[offset]` and `page[limit]` count only together: a limit alone is ignored, an offset alone refused.
    pub fn requested(call: &Call) -> Result<Option<Self>> {
        let page = &call.query["page"];
        match (natural(&page["offset"]), natural(&page["limit"])) {
            (Some(offset), Some(limit @ 1..)) => Ok(Some(Self { offset: offset as usize, limit: limit as usize })),
            _ if page["offset"].is_null() => Ok(None),
            _ => Err(Error::without_code(400, "Pagination parameters are invalid.")),
        }
    }

    pub fn of<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter().skip(self.offset).take(self.limit)
    }

    pub fn links(self, call: &Call, total: usize) -> Value {
        let Self { offset, limit } = self;
        let offsets = [
            ("last", Some(total.saturating_sub(1) / limit * limit)),
            ("first", Some(0)),
            ("prev", (offset > 0).then(|| offset.saturating_sub(limit))),
            ("next", Some(offset + limit).filter(|next| *next < total)),
        ];
        let is_kept = |pair: &str| !["page[", "page=", "ipp="].iter().any(|paging| pair.starts_with(paging));
        let url = |offset| link(call, is_kept, Some(format!("page[offset]={offset}&page[limit]={limit}")));
        let links = offsets.into_iter().filter_map(|(name, offset)| Some((name.to_owned(), url(offset?).into())));
        links.collect::<Map<_, _>>().into()
    }
}

/// Such as `2026-03-14 09:30:00.000000`.
pub fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_micros(time).to_string().replace('T', " ").replace('Z', "")
}

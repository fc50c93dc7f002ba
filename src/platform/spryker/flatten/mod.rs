//! Glue's JSON:API answers in the plain form of their resources.
//!
//! One pass notes where things stand in the source, and the result is put together from those slices.
//! Every included resource is written in full at least once, and repeats draw on a budget, so that the
//! result grows no faster than the answer.

mod document;
mod fields;
mod pagination;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;

use crate::operation::ResourceShape;
use document::{Document, Link, Relationship, Resource};
use fields::{Field, Fields};

/// Resources nested deeper than this are referred to, and written beside the unlinked ones.
const MAX_DEPTH: usize = 8;
/// Repeats of included resources may add up to this many times the answer's size.
const REPEAT_FACTOR: usize = 4;
/// Attribute names that API Platform writes with a leading `_`.
const RESERVED: [&str; 4] = ["type", "links", "relationships", "included"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotJsonApi {
    #[error("the answer is not valid JSON")]
    InvalidJson,
    #[error("the answer is JSON, but not a JSON:API document with `data`")]
    OtherJson,
}

/// A JSON object: the flat item, or `{"items": […]}`. `None` when one item was expected and none came.
pub fn flatten(document: &str, shape: &ResourceShape) -> Result<Option<String>, NotJsonApi> {
    let parsed = Document::parse(document)?;
    if parsed.primary_count == 0 && !shape.collection {
        return Ok(None);
    }
    let mut writer = Writer {
        document: &parsed,
        shape,
        out: String::with_capacity(document.len()),
        progress: vec![Progress::Waiting; parsed.resources.len()],
        repeat_budget: document.len().saturating_mul(REPEAT_FACTOR),
    };
    if parsed.primary_count == 1 && !shape.collection {
        writer.item(0, 0);
    } else {
        writer.collection();
    }
    Ok(Some(writer.out))
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Open,
    Written,
}

struct Writer<'a> {
    document: &'a Document<'a>,
    shape: &'a ResourceShape,
    out: String,
    /// For each of the document's resources.
    progress: Vec<Progress>,
    repeat_budget: usize,
}

impl<'a> Writer<'a> {
    fn collection(&mut self) {
        self.out.push_str(r#"{"items":["#);
        for index in 0..self.document.primary_count {
            self.separate();
            self.item(index, 0);
        }
        self.out.push(']');
        let unlinked = self.unlinked();
        if !unlinked.is_empty() {
            self.out.push_str(r#","included":{"#);
            unlinked.iter().for_each(|(kind, items)| self.list(kind, items));
            self.out.push('}');
        }
        if let Some(link) = &self.document.next_page {
            self.key("pagination");
            self.out.push_str(&pagination::of(link, &self.shape.query_arguments).to_string());
        }
        self.out.push('}');
    }

    fn item(&mut self, index: usize, depth: usize) {
        self.progress[index] = Progress::Open;
        let mut fields = self.fields(index);
        self.out.push('{');
        for (name, field) in fields.iter() {
            self.key(name);
            match field {
                Field::Json(json) => self.out.push_str(json),
                Field::Related(relationship) => self.related(relationship, depth + 1),
            }
        }
        // With only one primary item, the unlinked resources must belong to it.
        if index == 0 && self.document.primary_count == 1 {
            for (kind, items) in self.unlinked() {
                let name = fields.free_name(kind);
                self.list(&name, &items);
                fields.set(name, Field::Json("[]"));
            }
        }
        self.out.push('}');
        self.progress[index] = Progress::Written;
    }

    fn fields(&self, index: usize) -> Fields<'a> {
        let document = self.document;
        let resource = &document.resources[index];
        let attributes = document.attributes(resource);
        let mut fields = Fields::with_capacity(attributes.len() + 2);

        let identifier = self.identifier(resource, index < document.primary_count);
        if let (Some(name), Some(id)) = (identifier, resource.key.id_json) {
            fields.set(name.into(), Field::Json(id));
        }
        let restorable = RESERVED.map(|name| attributes.iter().all(|(other, _)| other != name).then_some(name));
        for (name, json) in attributes {
            let restored = name.strip_prefix('_').filter(|bare| restorable.contains(&Some(bare)));
            let name = restored.unwrap_or(name);
            if *json != "null" || Some(name) != identifier || resource.key.id_json.is_none() {
                fields.set(name.into(), Field::Json(json));
            }
        }
        for relationship in document.relationships(resource) {
            if document.links(relationship).iter().any(|link| link.target.is_some()) {
                fields.relate(relationship);
            }
        }
        fields
    }

    /// The name under which a resource's `id` is restored.
    fn identifier(&self, resource: &Resource, is_primary: bool) -> Option<&'a str> {
        let kind = &*resource.key.kind;
        if is_primary && self.shape.resource_type.as_deref().is_none_or(|own| own == kind) {
            return self.shape.identifier.as_deref();
        }
        self.shape.identifiers_by_type.get(kind).map_or(Some("id"), Option::as_deref)
    }

    fn related(&mut self, relationship: &Relationship, depth: usize) {
        let (open, close) = if relationship.to_many { ("[", "]") } else { ("", "") };
        self.out.push_str(open);
        for link in self.document.links(relationship) {
            self.separate();
            match link.target.filter(|&target| depth <= MAX_DEPTH && self.may_write(target)) {
                Some(target) => self.item(target, depth),
                None => self.reference(link),
            }
        }
        self.out.push_str(close);
    }

    /// Whether a linked resource is written in full. A repeat is charged to the budget.
    fn may_write(&mut self, index: usize) -> bool {
        let size = self.document.resources[index].size;
        match self.progress[index] {
            _ if index < self.document.primary_count => false,
            Progress::Waiting => true,
            Progress::Written if size <= self.repeat_budget => {
                self.repeat_budget -= size;
                true
            }
            Progress::Written | Progress::Open => false,
        }
    }

    /// Only the identifier, for a resource that is written elsewhere or was not included.
    fn reference(&mut self, link: &Link) {
        let known = self.shape.identifiers_by_type.get(&*link.key.kind);
        self.out.push('{');
        self.key(known.and_then(Option::as_deref).unwrap_or("id"));
        self.out.push_str(link.key.id_json.unwrap_or("null"));
        self.out.push('}');
    }

    /// The included resources that are not written yet, as the inside of a JSON list for each type.
    fn unlinked(&mut self) -> IndexMap<&'a str, String> {
        let mut lists = IndexMap::<&str, String>::new();
        // Resources that nothing links to go first, so that those they link to are nested in them.
        for linked in [false, true] {
            for (index, resource) in self.document.included() {
                if resource.is_linked == linked && self.progress[index] == Progress::Waiting {
                    let list = lists.entry(&resource.key.kind).or_default();
                    std::mem::swap(&mut self.out, list);
                    self.separate();
                    self.item(index, 1);
                    std::mem::swap(&mut self.out, list);
                }
            }
        }
        lists
    }

    fn list(&mut self, name: &str, items: &str) {
        self.key(name);
        self.out.extend(["[", items, "]"]);
    }

    fn key(&mut self, name: &str) {
        self.separate();
        if name.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            self.out.push_str(&serde_json::Value::from(name).to_string());
            self.out.push(':');
        } else {
            self.out.extend(["\"", name, "\":"]);
        }
    }

    /// Writes a comma if a value came just before.
    fn separate(&mut self) {
        if !matches!(self.out.as_bytes().last(), None | Some(b'{' | b'[' | b':')) {
            self.out.push(',');
        }
    }
}

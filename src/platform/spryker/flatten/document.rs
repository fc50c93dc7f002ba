//! Where the parts of a JSON:API document stand in its source, found in one pass that also checks it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use jiter::{Jiter, JiterError, Peek};

use super::NotJsonApi;
use crate::support::json::within;

/// An attribute's name and the source of its value.
pub type Attribute<'a> = (Cow<'a, str>, &'a str);

/// The ranges inside the parts all point into this document's own lists.
#[derive(Default)]
pub struct Document<'a> {
    /// Those of `data`, then those of `included`.
    pub resources: Vec<Resource<'a>>,
    pub primary_count: usize,
    pub next_page: Option<Cow<'a, str>>,
    attributes: Vec<Attribute<'a>>,
    relationships: Vec<Relationship<'a>>,
    links: Vec<Link<'a>>,
}

#[derive(Default)]
pub struct Key<'a> {
    pub kind: Cow<'a, str>,
    /// The source of `id`, unless it is null.
    pub id_json: Option<&'a str>,
    /// The id for comparing: equal for `"7"` and `7`, however it is escaped.
    id: Option<Cow<'a, str>>,
}

#[derive(Default)]
pub struct Resource<'a> {
    pub key: Key<'a>,
    /// Bytes of source.
    pub size: usize,
    pub is_linked: bool,
    /// Repeats the key and attributes of an earlier resource.
    is_copy: bool,
    attributes: Range<usize>,
    relationships: Range<usize>,
}

pub struct Relationship<'a> {
    pub name: Cow<'a, str>,
    pub to_many: bool,
    links: Range<usize>,
}

pub struct Link<'a> {
    pub key: Key<'a>,
    /// The position of the resource, if the document holds it.
    pub target: Option<usize>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a str) -> Result<Self, NotJsonApi> {
        let mut reader =
            Reader { source, jiter: Jiter::new(source.as_bytes()), document: Self::default(), is_other_json: false };
        reader.top_level().map_err(|_| NotJsonApi::InvalidJson)?;
        if reader.is_other_json {
            return Err(NotJsonApi::OtherJson);
        }
        reader.document.resolve_links();
        Ok(reader.document)
    }

    pub fn included(&self) -> impl Iterator<Item = (usize, &Resource<'a>)> {
        let included = self.resources.iter().enumerate().skip(self.primary_count);
        included.filter(|(_, resource)| !resource.is_copy)
    }

    pub fn attributes(&self, resource: &Resource) -> &[Attribute<'a>] {
        &self.attributes[resource.attributes.clone()]
    }

    pub fn relationships(&self, resource: &Resource) -> &[Relationship<'a>] {
        &self.relationships[resource.relationships.clone()]
    }

    pub fn links(&self, relationship: &Relationship) -> &[Link<'a>] {
        &self.links[relationship.links.clone()]
    }

    fn resolve_links(&mut self) {
        if self.resources.len() == self.primary_count {
            return;
        }
        let mut positions = HashMap::with_capacity(self.resources.len());
        for index in 0..self.resources.len() {
            let resource = &self.resources[index];
            let key = (resource.key.kind.clone(), resource.key.id.clone());
            let first = *positions.entry(key).or_insert(index);
            self.resources[index].is_copy = first != index
                && resource.key.id.is_some()
                && self.attributes(resource) == self.attributes(&self.resources[first]);
        }
        for link in &mut self.links {
            link.target = positions.get(&(link.key.kind.clone(), link.key.id.clone())).copied();
            if let Some(target) = link.target {
                self.resources[target].is_linked = true;
            }
        }
    }
}

type Parsed<T = ()> = Result<T, JiterError>;

struct Reader<'a> {
    source: &'a str,
    jiter: Jiter<'a>,
    document: Document<'a>,
    /// Reading goes on after a wrong shape, to tell other JSON from broken JSON.
    is_other_json: bool,
}

impl<'a> Reader<'a> {
    fn top_level(&mut self) -> Parsed {
        let (mut data, mut included) = (None, Vec::new());
        self.members(|reader, name| {
            match &*name {
                "data" => data = Some(reader.resources()?),
                "included" => included = reader.resources()?,
                "links" => reader.page_links()?,
                _ => reader.jiter.next_skip()?,
            }
            Ok(())
        })?;
        self.is_other_json |= data.is_none();
        self.document.resources = data.unwrap_or_default();
        self.document.primary_count = self.document.resources.len();
        self.document.resources.append(&mut included);
        self.jiter.finish()
    }

    fn page_links(&mut self) -> Parsed {
        self.members(|reader, name| {
            if name != "next" {
                return reader.jiter.next_skip();
            }
            if reader.jiter.peek()? == Peek::Object {
                return reader.members(
                    |reader, name| {
                        if name == "href" { reader.next_page() } else { reader.jiter.next_skip() }
                    },
                );
            }
            reader.next_page()
        })
    }

    fn next_page(&mut self) -> Parsed {
        self.document.next_page = self.text()?.filter(|link| !link.is_empty());
        Ok(())
    }

    fn resources(&mut self) -> Parsed<Vec<Resource<'a>>> {
        let mut resources = Vec::new();
        self.one_or_many(|reader| reader.resource().map(|resource| resources.push(resource)))?;
        Ok(resources)
    }

    fn resource(&mut self) -> Parsed<Resource<'a>> {
        let start = self.jiter.current_index();
        let mut resource = Resource::default();
        self.members(|reader, name| {
            match &*name {
                "attributes" => resource.attributes = reader.attributes()?,
                "relationships" => resource.relationships = reader.relationships()?,
                _ => reader.key_member(&name, &mut resource.key)?,
            }
            Ok(())
        })?;
        self.is_other_json |= resource.key.kind.is_empty() && resource.attributes.is_empty();
        resource.size = self.jiter.current_index() - start;
        Ok(resource)
    }

    fn key_member(&mut self, name: &str, key: &mut Key<'a>) -> Parsed {
        match name {
            "type" => key.kind = self.text()?.unwrap_or_default(),
            "id" => {
                let (text, json) = self.with_source(Self::text)?;
                key.id_json = (json != "null").then_some(json);
                key.id = text.or(key.id_json.map(Cow::from));
            }
            _ => self.jiter.next_skip()?,
        }
        Ok(())
    }

    fn attributes(&mut self) -> Parsed<Range<usize>> {
        let start = self.document.attributes.len();
        self.members(|reader, name| {
            let ((), json) = reader.with_source(|reader| reader.jiter.next_skip())?;
            reader.document.attributes.push((name, json));
            Ok(())
        })?;
        Ok(start..self.document.attributes.len())
    }

    fn relationships(&mut self) -> Parsed<Range<usize>> {
        let start = self.document.relationships.len();
        self.members(|reader, name| {
            let mut relationship = Relationship { name, to_many: false, links: 0..0 };
            reader.members(|reader, member| {
                if member != "data" {
                    return reader.jiter.next_skip();
                }
                relationship.to_many = reader.jiter.peek()? == Peek::Array;
                relationship.links.start = reader.document.links.len();
                reader.one_or_many(Self::link)?;
                relationship.links.end = reader.document.links.len();
                Ok(())
            })?;
            reader.document.relationships.push(relationship);
            Ok(())
        })?;
        Ok(start..self.document.relationships.len())
    }

    fn link(&mut self) -> Parsed {
        let mut key = Key::default();
        self.members(|reader, name| reader.key_member(&name, &mut key))?;
        self.document.links.push(Link { key, target: None });
        Ok(())
    }

    /// Calls `read` before each value of an object. Null and `[]`, PHP's empty map, have none.
    fn members(&mut self, mut read: impl FnMut(&mut Self, Cow<'a, str>) -> Parsed) -> Parsed {
        if self.jiter.peek()? != Peek::Object {
            let ((), json) = self.with_source(|reader| reader.jiter.next_skip())?;
            let is_empty_list = json.starts_with('[') && json.trim_matches(['[', ']']).trim() == "";
            self.is_other_json |= json != "null" && !is_empty_list;
            return Ok(());
        }
        let source = self.source;
        let mut next = self.jiter.known_object()?.map(|name| within(source, name));
        while let Some(name) = next {
            read(self, name)?;
            next = self.jiter.next_key()?.map(|name| within(source, name));
        }
        Ok(())
    }

    /// Calls `read` before each item of a list, or before any other value but null.
    fn one_or_many(&mut self, mut read: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        match self.jiter.peek()? {
            Peek::Null => self.jiter.known_null(),
            Peek::Array => {
                let mut next = self.jiter.known_array()?;
                while next.is_some() {
                    read(self)?;
                    next = self.jiter.array_step()?;
                }
                Ok(())
            }
            _ => read(self),
        }
    }

    /// The next value, if it is a string.
    fn text(&mut self) -> Parsed<Option<Cow<'a, str>>> {
        match self.jiter.peek()? {
            Peek::String => Ok(Some(within(self.source, self.jiter.known_str()?))),
            other => self.jiter.known_skip(other).map(|()| None),
        }
    }

    fn with_source<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, &'a str)> {
        self.jiter.peek()?;
        let start = self.jiter.current_index();
        let value = read(self)?;
        Ok((value, self.source.get(start..self.jiter.current_index()).unwrap_or("null")))
    }
}

//! YAML files as trees that remember their lines.

use std::fmt;
use std::path::Path;

use indexmap::IndexMap;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Number, Value};
use serde_saphyr::Spanned;

use crate::support::problem::{Location, Problems};

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// For the value of a map entry, the line of its key.
    pub line: u32,
    pub kind: Kind,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

impl Node {
    /// The value under `key`. A key without a value counts as absent.
    pub fn get(&self, key: &str) -> Option<&Node> {
        match &self.kind {
            Kind::Map(entries) => entries.get(key).filter(|node| node.kind != Kind::Null),
            _ => None,
        }
    }

    /// The entry under a key, or the item at an index, even if it is null.
    pub fn child(&self, key: &str) -> Option<&Node> {
        match &self.kind {
            Kind::Map(entries) => entries.get(key),
            Kind::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A boolean, also when it is quoted or written `yes` or `no`.
    pub fn as_bool(&self) -> Option<bool> {
        match &self.kind {
            Kind::Bool(value) => Some(*value),
            Kind::Text(text) => match text.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" => Some(true),
                "false" | "no" | "off" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }

    /// The entries of a map; nothing for any other value.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        let entries = if let Kind::Map(entries) = &self.kind { Some(entries) } else { None };
        entries.into_iter().flatten().map(|(key, node)| (key.as_str(), node))
    }

    /// The items of a list; nothing for any other value.
    pub fn items(&self) -> &[Node] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    pub fn to_json(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Null,
            Kind::Bool(value) => Value::Bool(*value),
            Kind::Number(number) => Value::Number(number.clone()),
            Kind::Text(text) => Value::String(text.clone()),
            Kind::List(items) => items.iter().map(Node::to_json).collect(),
            Kind::Map(entries) => entries.iter().map(|(key, node)| (key.clone(), node.to_json())).collect(),
        }
    }
}

/// A file's text. A byte order mark decides the encoding; without one it is UTF-8.
pub fn read_text(path: &Path, problems: &mut Problems) -> Option<String> {
    let file = Location::file(path);
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        problems.error(file, "the file is larger than 64 MiB", "Check that this is the file you meant.");
        return None;
    }
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) => {
            problems.error(file, format!("cannot read the file: {error}"), "Check its path and permissions.");
            return None;
        }
    };
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = (1..).zip(text.lines()).find(|(_, line)| line.contains(char::REPLACEMENT_CHARACTER));
        problems.error(file.at(line.map_or(0, |(number, _)| number)), "the text is not UTF-8", "Save it as UTF-8.");
        return None;
    }
    Some(text.into_owned())
}

pub fn read(path: &Path, problems: &mut Problems) -> Option<Node> {
    parse(&read_text(path, problems)?, &Location::file(path), problems)
}

pub fn parse(text: &str, file: &Location, problems: &mut Problems) -> Option<Node> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_events: 8_000_000, max_nodes: 4_000_000, enforce_alias_anchor_ratio: false },
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        reject_unsupported_tags: true,
        // A snippet would print the offending line, which may hold a secret.
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| {
            let line = error.location().map_or(0, |location| line_number(location.line()));
            // A no-break space, often pasted from a web page, causes an obscure error on its line or the next.
            let mut near = (1..).zip(text.lines()).filter(|(number, _)| *number == line || number + 1 == line);
            if let Some((number, _)) = near.find(|(_, text)| text.contains('\u{a0}')) {
                return problems.error(
                    file.at(number),
                    "the line has a no-break space",
                    "Replace it with a plain one.",
                );
            }
            let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let remedy = "Indent with spaces, write each key once, and quote values that hold `: `, ` #` or brackets.";
            problems.error(file.at(line), format!("invalid YAML: {message}"), remedy);
        })
        .ok()
}

fn line_number(line: u64) -> u32 {
    u32::try_from(line).unwrap_or(0)
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Kind>::deserialize(deserializer)?;
        Ok(Self { line: line_number(spanned.referenced.line()), kind: spanned.value })
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(KindVisitor)
    }
}

struct KindVisitor;

impl<'de> Visitor<'de> for KindVisitor {
    type Value = Kind;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Kind, E> {
        Ok(Kind::Null)
    }

    fn visit_none<E>(self) -> Result<Kind, E> {
        Ok(Kind::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Kind, E> {
        Ok(Kind::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Kind, E> {
        Ok(Kind::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Kind, E> {
        Ok(Kind::Number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Kind, E> {
        Ok(Number::from_f64(value).map_or(Kind::Null, Kind::Number))
    }

    fn visit_str<E>(self, value: &str) -> Result<Kind, E> {
        Ok(Kind::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Kind, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Kind::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Kind, A::Error> {
        let mut entries = IndexMap::new();
        while let Some((key, kind)) = map.next_entry::<Node, Kind>()? {
            let name = match key.kind {
                Kind::Text(text) => text,
                Kind::List(_) | Kind::Map(_) => {
                    return Err(de::Error::custom("a key must be text"));
                }
                _ => key.to_json().to_string(),
            };
            entries.insert(name, Node { line: key.line, kind });
        }
        Ok(Kind::Map(entries))
    }
}

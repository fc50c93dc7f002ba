//! From a YAML tree to typed settings, with every mistake reported at its line.
//!
//! Serde stops at its first error. So the faulty value is reported, taken out, and decoding starts over.
//! Scalars are read as the type that their key wants, since a variable always arrives as text.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::Variables;
use crate::support::problem::{Location, Problems, did_you_mean};
use crate::support::yaml::{Kind, Node};

const MAX_ERRORS: usize = 200;

pub fn decode<T: DeserializeOwned>(
    mut tree: Node,
    variables: &Variables,
    file: &Location,
    problems: &mut Problems,
) -> Option<T> {
    // Keys that were reported and removed, and must not be reported again as missing.
    let mut explained = Vec::new();
    fill_variables(&mut tree, &mut Vec::new(), &mut |keys, line, text| match variables.fill(text) {
        Ok(filled) => Kind::Text(filled),
        Err((cause, remedy)) => {
            problems.error(file.at(line), cause, remedy);
            explained.push(keys.to_vec());
            Kind::Null
        }
    });
    for _ in 0..MAX_ERRORS {
        let error = match T::deserialize(Reader(&tree)) {
            Ok(settings) => return Some(settings),
            Err(error) => error,
        };
        let subject = [error.keys.as_slice(), error.missing.map(str::to_owned).as_slice()].concat();
        if !explained.contains(&subject) {
            problems.error(file.at(error.line.unwrap_or(1)), error.to_string(), &error.remedy);
        }
        remove(&mut tree, &error.keys)?;
        explained.push(error.keys);
    }
    None
}

fn fill_variables(node: &mut Node, keys: &mut Vec<String>, fill: &mut impl FnMut(&[String], u32, &str) -> Kind) {
    let children: Vec<(String, &mut Node)> = match &mut node.kind {
        Kind::Text(text) if text.contains("${") => {
            node.kind = fill(keys, node.line, text);
            return;
        }
        Kind::List(items) => items.iter_mut().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Kind::Map(entries) => entries.iter_mut().map(|(key, value)| (key.clone(), value)).collect(),
        _ => return,
    };
    for (key, child) in children {
        keys.push(key);
        fill_variables(child, keys, fill);
        keys.pop();
    }
}

fn remove(node: &mut Node, keys: &[String]) -> Option<Node> {
    match (&mut node.kind, keys) {
        (Kind::Map(entries), [key]) => entries.shift_remove(key),
        (Kind::Map(entries), [key, rest @ ..]) => remove(entries.get_mut(key)?, rest),
        (Kind::List(items), [index]) => Some(items.remove(index.parse().ok().filter(|&it| it < items.len())?)),
        (Kind::List(items), [index, rest @ ..]) => remove(items.get_mut(index.parse::<usize>().ok()?)?, rest),
        _ => None,
    }
}

#[derive(Debug)]
struct DecodeError {
    keys: Vec<String>,
    line: Option<u32>,
    missing: Option<&'static str>,
    cause: String,
    remedy: String,
}

impl DecodeError {
    fn new(cause: impl Into<String>, remedy: String) -> Self {
        Self { keys: Vec::new(), line: None, missing: None, cause: cause.into(), remedy }
    }

    fn under(mut self, key: impl Into<String>, node: &Node) -> Self {
        self.keys.insert(0, key.into());
        self.line.get_or_insert(node.line);
        self
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.keys.as_slice() {
            [] => write!(f, "the file {}", self.cause),
            keys => write!(f, "`{}` {}", keys.join("."), self.cause),
        }
    }
}

impl std::error::Error for DecodeError {}

impl de::Error for DecodeError {
    fn custom<T: fmt::Display>(remedy: T) -> Self {
        Self::new("has an invalid value", remedy.to_string())
    }

    fn invalid_type(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        let found = match found {
            de::Unexpected::Seq => "is a list",
            de::Unexpected::Map => "is a map",
            de::Unexpected::Unit => "is empty",
            _ => "has an invalid value",
        };
        let wanted = match expected.to_string().as_str() {
            "a boolean" => "true or false".to_owned(),
            "a string" | "path string" => "one piece of text, in quotes if it holds `: ` or brackets".to_owned(),
            "a sequence" => "a list".to_owned(),
            "usize" => "a whole number".to_owned(),
            "a nonzero usize" => "a whole number above zero".to_owned(),
            rust if rust.starts_with("struct ") => "its settings as `key: value` lines".to_owned(),
            other => other.to_owned(),
        };
        Self::new(found, format!("Write {wanted}."))
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("cannot be `{word}`"), did_you_mean(word, known.iter().copied()))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::new("is an unknown key", did_you_mean(key, known.iter().copied()))
    }

    fn missing_field(key: &'static str) -> Self {
        Self { missing: Some(key), ..Self::new(format!("has no `{key}`"), format!("Add `{key}:` with a value.")) }
    }
}

struct Reader<'a>(&'a Node);

impl Reader<'_> {
    fn visit_entries<'de, V: Visitor<'de>>(self, visitor: V, skip_blank: bool) -> Result<V::Value, DecodeError> {
        let is_blank = |node: &Node| node.kind == Kind::Null || node.as_str() == Some("");
        let entries = self.0.entries().filter(|(_, node)| !(skip_blank && is_blank(node)));
        visitor.visit_map(Entries { entries, current: None })
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match &self.0.kind {
            Kind::Null => visitor.visit_unit(),
            Kind::Bool(value) => visitor.visit_bool(*value),
            Kind::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Kind::Text(text) => visitor.visit_str(text),
            Kind::List(items) => visitor.visit_seq(Items { items: items.iter().enumerate(), in_list: true }),
            Kind::Map(_) => self.visit_entries(visitor, false),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match (self.0.as_bool(), &self.0.kind) {
            (Some(value), _) => visitor.visit_bool(value),
            // The settings of a `Switch`.
            (None, Kind::Map(_)) => self.visit_entries(visitor, true),
            (None, _) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.0.as_str().and_then(|text| text.trim().parse().ok()) {
            Some(number) => visitor.visit_u64(number),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match &self.0.kind {
            Kind::Bool(value) => visitor.visit_string(value.to_string()),
            // YAML has already turned 1.10 into 1.1.
            Kind::Number(number) if number.is_f64() => Err(de::Error::custom("Put the number in quotes.")),
            Kind::Number(number) => visitor.visit_string(number.to_string()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        if self.0.kind == Kind::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match &self.0.kind {
            Kind::Text(_) => {
                visitor.visit_seq(Items { items: std::slice::from_ref(self.0).iter().enumerate(), in_list: false })
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        match &self.0.kind {
            Kind::Map(_) | Kind::Null => self.visit_entries(visitor, true),
            Kind::List(_) => Err(de::Error::invalid_type(de::Unexpected::Seq, &visitor)),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        let word = self.0.as_str().map_or_else(|| self.0.to_json().to_string(), |word| word.trim().to_owned());
        let variant = variants.iter().find(|variant| variant.eq_ignore_ascii_case(&word));
        visitor.visit_enum(variant.map_or(word.as_str(), |variant| variant).into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct
        map identifier ignored_any
    }
}

struct Items<'a> {
    items: std::iter::Enumerate<std::slice::Iter<'a, Node>>,
    /// False for a lone value that stands for a list of one.
    in_list: bool,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = DecodeError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DecodeError> {
        let Some((index, node)) = self.items.next() else { return Ok(None) };
        let locate = |error: DecodeError| if self.in_list { error.under(index.to_string(), node) } else { error };
        seed.deserialize(Reader(node)).map(Some).map_err(locate)
    }
}

struct Entries<'a, I> {
    entries: I,
    current: Option<(&'a str, &'a Node)>,
}

impl<'de, 'a, I: Iterator<Item = (&'a str, &'a Node)>> de::MapAccess<'de> for Entries<'a, I> {
    type Error = DecodeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DecodeError> {
        self.current = self.entries.next();
        let Some((key, node)) = self.current else { return Ok(None) };
        seed.deserialize(key.into_deserializer()).map(Some).map_err(|error: DecodeError| error.under(key, node))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, DecodeError> {
        let (key, node) = self.current.ok_or_else(|| <DecodeError as de::Error>::custom("Give the key a value."))?;
        seed.deserialize(Reader(node)).map_err(|error| error.under(key, node))
    }
}

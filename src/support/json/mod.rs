//! JSON as text. Values stay slices of what was received, so numbers keep every digit and no tree is built.

mod escape;
pub mod path;
mod size;
mod tree;
pub mod truncate;

use std::borrow::Cow;
use std::collections::HashSet;

use jiter::{Jiter, JiterError};
use serde::de::IgnoredAny;

pub use escape::push_escaped_json;
pub use size::{has_more_values_than, is_deeper_than, most_values, tree_bytes};

/// One well-formed JSON value, without whitespace around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Json<'a>(&'a str);

pub type Member<'a> = (Cow<'a, str>, Json<'a>);

impl<'a> Json<'a> {
    pub const EMPTY_OBJECT: Json<'static> = Json("{}");

    pub fn parse(text: &'a str) -> Result<Self, JiterError> {
        let mut parser = Jiter::new(text.as_bytes());
        let value = skip_value(&mut parser, text)?;
        parser.finish()?;
        Ok(value)
    }

    /// Like [`Self::parse`], and shows `visit` each member of an object on the way.
    pub fn parse_visiting(text: &'a str, mut visit: impl FnMut(&str, Self)) -> Result<Self, JiterError> {
        if !text.trim_ascii_start().starts_with('{') {
            return Self::parse(text);
        }
        let mut parser = Jiter::new(text.as_bytes());
        let mut next = parser.next_object()?.map(|key| within(text, key));
        while let Some(key) = next {
            visit(&key, skip_value(&mut parser, text)?);
            next = parser.next_key()?.map(|key| within(text, key));
        }
        parser.finish()?;
        Ok(Self::trusted(text))
    }

    /// The value that `text` begins with, whatever follows it.
    pub fn at_start_of(text: &'a str) -> Option<Self> {
        skip_value(&mut Jiter::new(text.as_bytes()), text).ok()
    }

    /// For text that the gateway has written or checked itself.
    pub fn trusted(text: &'a str) -> Self {
        Self(text.trim_ascii())
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_empty_list(self) -> bool {
        self.is_list() && self.items().next().is_none()
    }

    pub fn is_number(self) -> bool {
        self.0.starts_with(|first: char| first == '-' || first.is_ascii_digit())
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if inner.contains('\\') { serde_json::from_str(self.0).ok().map(Cow::Owned) } else { Some(inner.into()) }
    }

    /// A string's content, and any other value as it is written.
    pub fn to_plain(self) -> Cow<'a, str> {
        self.as_str().unwrap_or(self.0.into())
    }

    /// The members of an object in their order; nothing for any other value.
    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        let mut parser = Jiter::new(self.0.as_bytes());
        let mut started = false;
        std::iter::from_fn(move || {
            let key = if std::mem::replace(&mut started, true) { parser.next_key() } else { parser.next_object() };
            let key = within(self.0, key.ok()??);
            Some((key, skip_value(&mut parser, self.0).ok()?))
        })
        .fuse()
    }

    /// The items of a list; nothing for any other value.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        let mut parser = Jiter::new(self.0.as_bytes());
        let mut started = false;
        std::iter::from_fn(move || {
            if std::mem::replace(&mut started, true) { parser.array_step() } else { parser.next_array() }.ok()??;
            skip_value(&mut parser, self.0).ok()
        })
        .fuse()
    }

    /// The member `key` of an object, unless it is null.
    pub fn get(self, key: &str) -> Option<Json<'a>> {
        self.members().find(|(name, _)| name == key).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// The members named by `keys` in one pass, or else the key that occurs twice.
    pub fn pick<const N: usize>(self, keys: [&'static str; N]) -> Result<[Option<Json<'a>>; N], &'static str> {
        let mut found = [None; N];
        for (name, value) in self.members() {
            if let Some(index) = keys.iter().position(|key| *key == name)
                && found[index].replace(value).is_some()
            {
                return Err(keys[index]);
            }
        }
        Ok(found)
    }

    /// A key that some object in this value has twice. Two readers could disagree on its value.
    pub fn repeated_key(self) -> Option<Cow<'a, str>> {
        if self.is_list() {
            return self.items().find_map(Json::repeated_key);
        }
        let mut seen = HashSet::new();
        self.members().find_map(|(key, value)| if seen.insert(key.clone()) { value.repeated_key() } else { Some(key) })
    }
}

fn skip_value<'a>(parser: &mut Jiter<'_>, text: &'a str) -> Result<Json<'a>, JiterError> {
    let peek = parser.peek()?;
    let start = parser.current_index();
    parser.known_skip(peek)?;
    Ok(Json(text.get(start..parser.current_index()).unwrap_or("null")))
}

/// `part` with the lifetime of `text`: the parser lends a key or string without escapes straight from its input.
pub fn within<'a>(text: &'a str, part: &str) -> Cow<'a, str> {
    let start = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    text.get(start..).and_then(|rest| rest.get(..part.len())).map_or_else(|| part.to_owned().into(), Cow::Borrowed)
}

/// Whether `text` is the start of an object or a list whose end is missing.
pub fn is_cut_off(text: &str) -> bool {
    text.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_err_and(|error| error.is_eof())
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// An object from keys and the JSON text of their values.
pub fn object<K: AsRef<str>, V: AsRef<str>>(members: impl IntoIterator<Item = (K, V)>) -> String {
    let mut text = String::from("{");
    for (key, value) in members {
        let separator = if text.len() > 1 { "," } else { "" };
        let parts = [separator, &quote(key.as_ref()), ":", value.as_ref()];
        // With room for the closing brace, which would otherwise double the buffer of a large value.
        text.reserve(parts.iter().map(|part| part.len()).sum::<usize>() + 1);
        text.extend(parts);
    }
    text + "}"
}

/// A list from the JSON text of its items.
pub fn list<V: AsRef<str>>(items: impl IntoIterator<Item = V>) -> String {
    let items = Vec::from_iter(items);
    let mut text = String::with_capacity(items.iter().map(|item| item.as_ref().len() + 1).sum::<usize>() + 2);
    text.push('[');
    for item in items {
        let separator = if text.len() > 1 { "," } else { "" };
        text.extend([separator, item.as_ref()]);
    }
    text + "]"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_keep_their_text() {
        let json = Json::parse(r#" { "a" : 19.90 , "\u0062":[1, {"c":null} ], "":"x\ny" } "#).unwrap();
        let members: Vec<_> = json.members().map(|(key, value)| (key.into_owned(), value.text())).collect();
        assert_eq!(members, [("a".into(), "19.90"), ("b".into(), r#"[1, {"c":null} ]"#), (String::new(), r#""x\ny""#)]);
        assert_eq!(json.get("b").unwrap().items().map(Json::text).collect::<Vec<_>>(), ["1", r#"{"c":null}"#]);
        assert_eq!(json.get("").unwrap().as_str().unwrap(), "x\ny");
    }

    #[test]
    fn a_large_list_or_member_takes_no_more_memory_than_its_text() {
        let items = list(["1234"; 3000]);
        for text in [object([("items", &items)]), items] {
            assert!(text.capacity() <= text.len() + 8, "{} for {}", text.capacity(), text.len());
        }
    }

    #[test]
    fn text_after_the_value_is_refused() {
        assert!(Json::parse("{} Warning: x").is_err());
    }

    #[test]
    fn visiting_refuses_what_parsing_refuses() {
        for text in
            [r#" {"a":[1],"\u0062":{}} "#, "{}", "[1]", r#"{"a":1,}"#, r#"{"a":1} x"#, r#"{"a":[}"#, r#"{"a":1"#]
        {
            assert_eq!(Json::parse_visiting(text, |_, _| {}).ok(), Json::parse(text).ok(), "{text}");
        }
    }

    #[test]
    fn repeated_keys_are_found_at_any_depth() {
        assert_eq!(Json::trusted(r#"[{"a":{"b":1,"\u0062":2}}]"#).repeated_key().unwrap(), "b");
        assert_eq!(Json::trusted(r#"[{"a":{"a":1}},{"a":2}]"#).repeated_key(), None);
    }

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        assert!(!is_deeper_than(br#"[["\"[[[["],[]]"#, 2));
        assert!(is_deeper_than(br#"[["\\",{}]]"#, 2));
    }
}

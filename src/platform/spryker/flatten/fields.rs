//! The members of one flat item, in order and each name once.

use std::borrow::Cow;
use std::collections::HashMap;

use super::document::Relationship;

/// Up to this many names, looking at each is quicker than hashing.
const SCANNED: usize = 48;

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Json(&'a str),
    Related(&'a Relationship<'a>),
}

pub struct Fields<'a> {
    members: Vec<(Cow<'a, str>, Field<'a>)>,
    /// The positions of the members past the scanned ones.
    positions: HashMap<Cow<'a, str>, usize>,
}

impl<'a> Fields<'a> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { members: Vec::with_capacity(capacity), positions: HashMap::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Field<'a>)> {
        self.members.iter().map(|(name, field)| (&**name, *field))
    }

    pub fn set(&mut self, name: Cow<'a, str>, field: Field<'a>) {
        if let Some(position) = self.position(&name) {
            self.members[position].1 = field;
            return;
        }
        if self.members.len() >= SCANNED {
            self.positions.insert(name.clone(), self.members.len());
        }
        self.members.push((name, field));
    }

    /// A relationship replaces an empty attribute of its name. If the attribute has a value, it gets another name.
    pub fn relate(&mut self, relationship: &'a Relationship<'a>) {
        let name = &*relationship.name;
        let name = match self.position(name).map(|position| self.members[position].1) {
            None | Some(Field::Json("null" | "[]")) => name.into(),
            Some(_) => self.free_name(name),
        };
        self.set(name, Field::Related(relationship));
    }

    /// `name`, or else `nameIncluded`, or else that with a number.
    pub fn free_name(&self, name: &'a str) -> Cow<'a, str> {
        let mut candidate = Cow::from(name);
        let mut attempt = 0;
        while self.position(&candidate).is_some() {
            candidate = match attempt {
                0 => format!("{name}Included"),
                // Numbering from the member count avoids trying 1, 2, 3… again for every clash.
                _ => format!("{name}Included{}", self.members.len() + attempt),
            }
            .into();
            attempt += 1;
        }
        candidate
    }

    fn position(&self, name: &str) -> Option<usize> {
        let scanned = self.members.iter().take(SCANNED).position(|(other, _)| other == name);
        scanned.or_else(|| self.positions.get(name).copied())
    }
}

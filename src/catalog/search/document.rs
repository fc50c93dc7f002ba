//! The terms of one tool, weighted by the fields that they stand in.

use std::collections::BTreeMap;

use super::vocabulary::{Concept, Vocabulary};
use super::{Entry, Term, words};

/// The relative weight of a known word's stem beside its concept, so that the exact word beats a synonym.
const LITERAL: f32 = 0.15;
/// A term counts fully in its best field, and by this share in each further one.
const REPEATED: f32 = 0.2;
/// The terms of a description longer than this are weighted down.
const SHORT_DESCRIPTION: f32 = 12.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Name,
    Title,
    Toolset,
    Path,
    Description,
    Parameters,
}

impl Field {
    const ALL: [Self; 6] = [Self::Name, Self::Title, Self::Toolset, Self::Path, Self::Description, Self::Parameters];

    fn weight(self) -> f32 {
        match self {
            Self::Name => 1.0,
            Self::Title => 0.85,
            Self::Toolset | Self::Description => 0.55,
            Self::Path => 0.45,
            Self::Parameters => 0.25,
        }
    }

    /// How much the field counts as part of the tool's name, when ranking measures how much of that a query covers.
    fn name_weight(self) -> f32 {
        match self {
            Self::Name => 1.0,
            Self::Title | Self::Toolset => 0.4,
            Self::Path | Self::Description | Self::Parameters => 0.0,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Name => "name:token",
            Self::Title => "title:token",
            Self::Toolset => "toolset:token",
            Self::Path => "path:token",
            Self::Description => "description:token",
            Self::Parameters => "parameter:token",
        }
    }

    fn words(self, entry: &Entry) -> Vec<String> {
        match self {
            Self::Name => words::of_text(entry.name),
            Self::Title => words::of_text(entry.title),
            Self::Toolset => words::of_text(entry.toolset),
            Self::Path => words::of_text(entry.path),
            Self::Description => words::of_text(entry.description),
            Self::Parameters => words::of_text(&entry.parameters.join(" ")),
        }
    }

    fn bit(self) -> u8 {
        1 << self as u8
    }

    pub fn is_in(self, fields: u8) -> bool {
        fields & self.bit() != 0
    }

    pub fn labels(fields: u8) -> impl Iterator<Item = &'static str> {
        Self::ALL.into_iter().filter(move |field| field.is_in(fields)).map(Self::label)
    }
}

#[derive(Default)]
pub(super) struct Presence {
    pub weight: f32,
    pub name_weight: f32,
    pub fields: u8,
}

pub(super) fn terms(entry: &Entry, vocabulary: &Vocabulary) -> BTreeMap<Term, Presence> {
    let mut terms = BTreeMap::<Term, Presence>::new();
    for field in Field::ALL {
        let words = field.words(entry);
        let expressions = vocabulary.read(&words);
        let mut weight = field.weight();
        if field == Field::Description {
            weight *= (SHORT_DESCRIPTION / expressions.len() as f32).min(1.0).powf(0.3);
        }
        let mut note = |term, weight: f32, name_weight: f32| {
            let presence = terms.entry(term).or_default();
            if !field.is_in(presence.fields) {
                presence.weight = presence.weight.max(weight) + REPEATED * presence.weight.min(weight);
                presence.name_weight = presence.name_weight.max(name_weight);
                presence.fields |= field.bit();
            }
        };
        for expression in expressions {
            let meanings = expression.senses.iter().filter(|sense| !sense.is_hint).map(|sense| sense.concept);
            let has_meaning = meanings.clone().next().is_some();
            // A read-only tool ignores words for writing, such as the "post" of a read that is sent as a POST.
            for concept in meanings.filter(|concept| !(entry.read_only && concept.is_write())) {
                note(Term::Concept(concept), weight, field.name_weight());
            }
            match expression.word {
                Some((_, stem)) if has_meaning => note(Term::Stem(stem), weight * LITERAL, 0.0),
                Some((_, stem)) => note(Term::Stem(stem), weight, field.name_weight()),
                None => {}
            }
        }
    }
    if entry.read_only {
        terms.entry(Term::Concept(Concept::READ)).or_default().weight = Field::Name.weight();
    }
    terms
}

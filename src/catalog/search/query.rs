//! The terms of a query, weighted by how surely it means them.

use std::collections::BTreeMap;

use super::vocabulary::{Concept, Sense, Vocabulary};
use super::{Term, words};

const HINT: f32 = 0.6;
/// The weight of a word's own stem, which is all that a word outside the vocabulary can match by.
const PLAIN_WORD: f32 = 0.7;
/// The factor on verbs of writing when the query is a question.
const IN_QUESTION: f32 = 0.3;
/// The share of its weight that a term gains when the query repeats it.
const REPEATED: f32 = 0.25;

/// Concepts added to a query that names no topic. No vocabulary lists what shops sell, so an unknown word is taken for
/// a product: "sandals" is a search, and "remove the sandals" is about the cart.
const WHEN_WRITING: [(&str, f32); 3] = [("cart", 0.5), ("item", 0.4), ("product", 0.15)];
const WHEN_PRODUCT: [(&str, f32); 3] = [("product", 0.8), ("search", 0.8), ("detail", 0.3)];
const WHEN_UNCLEAR: [(&str, f32); 3] = [("cart", 0.35), ("item", 0.25), ("add", 0.2)];
/// When the query has a topic, an unknown word is only weak evidence of a product.
const WHEN_BESIDE_TOPIC: [(&str, f32); 1] = [("product", 0.15)];

/// Ordered, so that scores add up the same way every time.
pub(super) struct Query(BTreeMap<Term, f32>);

impl Query {
    pub fn new(text: &str, vocabulary: &Vocabulary, is_indexed: impl Fn(&Term) -> bool) -> Self {
        let mut query = Self(BTreeMap::new());
        let mut names_product = false;
        let words = words::of_query(text);
        for mut expression in vocabulary.read(&words) {
            if let Some((word, stem)) = expression.word {
                if words::is_past(word)
                    && expression.senses.iter().any(|sense| sense.concept.is_write() && !sense.is_hint)
                {
                    continue;
                }
                let term = Term::Stem(stem);
                if expression.senses.is_empty() && !is_indexed(&term) {
                    let meant = vocabulary.misspelled(word).into_iter().flatten().filter(|sense| !sense.is_hint);
                    expression.senses.extend(meant.map(|&sense| Sense { is_hint: true, ..sense }));
                    names_product |= expression.senses.is_empty();
                }
                query.add(term, PLAIN_WORD);
            }
            for sense in expression.senses {
                query.add(Term::Concept(sense.concept), if sense.is_hint { HINT } else { 1.0 });
            }
        }
        query.weigh_question(vocabulary);
        query.guess_topic(names_product, vocabulary);
        query
    }

    /// "What did I put in?" wants to read, whatever its verbs.
    fn weigh_question(&mut self, vocabulary: &Vocabulary) {
        if vocabulary.concept("question").and_then(|concept| self.0.remove(&Term::Concept(concept))).is_none() {
            return;
        }
        for (term, weight) in &mut self.0 {
            if matches!(term, Term::Concept(concept) if concept.is_write()) {
                *weight *= IN_QUESTION;
            }
        }
        self.add(Term::Concept(Concept::READ), HINT);
    }

    fn guess_topic(&mut self, names_product: bool, vocabulary: &Vocabulary) {
        let about_products = ["product", "detail", "item"].map(|name| vocabulary.concept(name));
        let has_topic =
            self.concepts().any(|(concept, _)| !concept.is_action() && !about_products.contains(&Some(concept)));
        let guesses: &[&[_]] = match (has_topic, self.wants_to_write(), names_product) {
            (false, Some(true), _) => &[&WHEN_WRITING],
            (false, Some(false), true) => &[&WHEN_PRODUCT],
            (false, None, true) => &[&WHEN_PRODUCT, &WHEN_UNCLEAR],
            (true, _, true) => &[&WHEN_BESIDE_TOPIC],
            (_, _, false) => &[],
        };
        for &(name, weight) in guesses.iter().copied().flatten() {
            if let Some(concept) = vocabulary.concept(name) {
                self.add(Term::Concept(concept), weight);
            }
        }
    }

    fn add(&mut self, term: Term, weight: f32) {
        let total = self.0.entry(term).or_default();
        *total = (total.max(weight) + REPEATED * total.min(weight)).min(1.0 + REPEATED);
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Term, f32)> {
        self.0.iter().map(|(term, &weight)| (term, weight))
    }

    pub fn weight(&self, concept: Concept) -> f32 {
        self.0.get(&Term::Concept(concept)).copied().unwrap_or_default()
    }

    /// `None` when the query does not lean either way.
    pub fn wants_to_write(&self) -> Option<bool> {
        let writes = self.concepts().filter(|(concept, _)| concept.is_write());
        let write = writes.map(|(_, weight)| weight).fold(0.0, f32::max);
        let read = self.weight(Concept::READ).max(self.weight(Concept::SEARCH));
        ((write - read).abs() > REPEATED).then_some(write > read)
    }

    fn concepts(&self) -> impl Iterator<Item = (Concept, f32)> {
        self.terms().filter_map(|(term, weight)| match term {
            Term::Concept(concept) => Some((*concept, weight)),
            Term::Stem(_) => None,
        })
    }
}

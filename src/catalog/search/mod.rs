//! Finds tools by what a shopper wants.
//!
//! Tools and queries become weighted terms: the concepts that the vocabulary sees in them, and the stems of their
//! words. This file indexes the tools by term, and `ranking` scores them.

mod document;
mod query;
mod ranking;
#[cfg(test)]
mod tests;
mod vocabulary;
mod words;

use std::collections::HashMap;

use self::document::Field;
use self::vocabulary::Concept;
pub use self::vocabulary::Vocabulary;

/// Actions get a fixed inverse document frequency, since "update" matters equally however many tools update.
const ACTION_IDF: f32 = 1.3;

/// What is searched of one tool.
pub struct Entry<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub description: &'a str,
    pub toolset: &'a str,
    pub path: &'a str,
    pub parameters: Vec<&'a str>,
    pub read_only: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// Among the entries that the index was made of.
    pub position: usize,
    pub score: f32,
    /// Where the query matched, in Shopware's labels where it has one.
    pub matched_in: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Term {
    Concept(Concept),
    Stem(String),
}

pub struct Index {
    vocabulary: Vocabulary,
    tools: Vec<Tool>,
    postings: HashMap<Term, Vec<Posting>>,
    /// Tool positions by `normalized_name`.
    names: HashMap<String, Vec<usize>>,
}

struct Tool {
    name: String,
    read_only: bool,
    /// It removes or cancels something.
    discards: bool,
    is_about_tools: bool,
    /// The tool that does the same under another HTTP method.
    duplicate_of: Option<usize>,
}

/// What a term is worth in one tool.
struct Posting {
    position: usize,
    weight: f32,
    /// How much of the tool's name it stands for.
    share: f32,
    fields: u8,
}

impl Index {
    pub fn new<'a>(entries: impl IntoIterator<Item = Entry<'a>>, vocabulary: Vocabulary) -> Self {
        let entries: Vec<_> = entries.into_iter().collect();
        let documents: Vec<_> = entries.iter().map(|entry| document::terms(entry, &vocabulary)).collect();
        let mut frequencies = HashMap::<&Term, f32>::new();
        for (term, presence) in documents.iter().flatten() {
            *frequencies.entry(term).or_default() += presence.weight.min(1.0);
        }
        let idf = |term: &Term| match term {
            Term::Concept(concept) if concept.is_action() => ACTION_IDF,
            _ => (2.0 + entries.len() as f32 / (1.0 + frequencies[term])).ln(),
        };

        let mut postings = HashMap::<Term, Vec<Posting>>::new();
        let mut names = HashMap::<String, Vec<usize>>::new();
        for (position, (entry, document)) in entries.iter().zip(&documents).enumerate() {
            names.entry(normalized_name(entry.name)).or_default().push(position);
            let whole_name: f32 = document.values().map(|presence| presence.name_weight).sum();
            for (term, presence) in document {
                postings.entry(term.clone()).or_default().push(Posting {
                    position,
                    weight: presence.weight * idf(term),
                    share: presence.name_weight / whole_name.max(f32::MIN_POSITIVE),
                    fields: presence.fields,
                });
            }
        }

        let about_tools = vocabulary.concept("tool");
        let tools = entries.iter().zip(&documents).map(|(entry, document)| {
            let base_name = entry.name.strip_suffix("Get").or_else(|| entry.name.strip_suffix("Post"));
            let same_name = base_name.and_then(|name| names.get(&normalized_name(name))).into_iter().flatten();
            let is_named_for =
                |concept| document.get(&Term::Concept(concept)).is_some_and(|found| Field::Name.is_in(found.fields));
            Tool {
                name: entry.name.to_owned(),
                read_only: entry.read_only,
                discards: Concept::DISCARDING.into_iter().any(is_named_for),
                is_about_tools: entry.path.is_empty() && about_tools.is_some_and(is_named_for),
                duplicate_of: same_name.copied().find(|&other| entries[other].path == entry.path),
            }
        });
        Self { tools: tools.collect(), vocabulary, postings, names }
    }
}

/// A name without its case and separators.
fn normalized_name(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

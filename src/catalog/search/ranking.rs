//! Scores tools against a query and picks the best.
//!
//! A tool scores for each shared term, by its rarity and its field. It scores more the more of its name the query
//! covers, and less if it writes where the query asks to read, or the reverse.

use super::document::Field;
use super::query::Query;
use super::vocabulary::Concept;
use super::{Hit, Index, Term, normalized_name, words};

/// How much of its score a tool keeps when the query covers nothing of its name.
const UNCOVERED: f32 = 0.25;
/// The factor for a tool that reads where a write is wanted, or the reverse, or that removes something unasked.
const WRONG_DIRECTION: f32 = 0.55;
/// The factor for a discovery tool when the query is not about tools.
const OFF_TOPIC: f32 = 0.3;
/// For varied results: after each of this many hits, the terms in that hit's name are scaled by `ANSWERED`.
const VARIED_HITS: usize = 2;
const ANSWERED: f32 = 0.6;

#[derive(Clone, Copy, Default)]
struct Relevance {
    score: f32,
    coverage: f32,
    fields: u8,
}

impl Index {
    /// The best `limit` tools among the `allowed` positions, best first. Only the start of a long query is read.
    pub fn search(&self, query: &str, limit: usize, allowed: impl Fn(usize) -> bool) -> Vec<Hit> {
        let text = words::head(query).trim_end();
        let query = Query::new(text, &self.vocabulary, |term| self.postings.contains_key(term));
        let factors = self.factors(&query, &allowed);
        let mut answered = Vec::new();
        let mut relevances = self.relevances(&query, &factors, &answered);
        let hit = |position, relevance: Relevance| Hit {
            position,
            score: relevance.score,
            matched_in: Field::labels(relevance.fields).collect(),
        };

        let best = relevances.iter().map(|relevance| relevance.score).fold(1.0, f32::max);
        let mut hits = Vec::<Hit>::new();
        for (position, lead) in self.named_in(text) {
            if allowed(position) && hits.iter().all(|hit| hit.position != position) {
                let mut named = hit(position, Relevance { score: best * lead, ..relevances[position] });
                named.matched_in.insert(0, "name:exact-tokens");
                hits.push(named);
            }
        }

        for round in 0..=VARIED_HITS {
            for taken in &hits {
                relevances[taken.position].score = 0.0;
            }
            let mut ranking: Vec<_> =
                (0..relevances.len()).filter(|&position| relevances[position].score > 0.0).collect();
            let wanted = if round < VARIED_HITS { 1 } else { limit };
            let order = |a: &usize, b: &usize| relevances[*b].score.total_cmp(&relevances[*a].score).then(a.cmp(b));
            if wanted < ranking.len() {
                ranking.select_nth_unstable_by(wanted, order);
                ranking.truncate(wanted);
            }
            ranking.sort_by(order);
            hits.extend(ranking.iter().map(|&position| hit(position, relevances[position])));
            if round < VARIED_HITS {
                answered.extend(ranking);
                relevances = self.relevances(&query, &factors, &answered);
            }
        }
        hits.truncate(limit);
        hits
    }

    /// Each tool's factor, independent of its terms. It is 0 if the tool is not allowed or duplicates one that is.
    fn factors(&self, query: &Query, allowed: impl Fn(usize) -> bool) -> Vec<f32> {
        let wants_tools = self.vocabulary.concept("tool").is_some_and(|concept| query.weight(concept) > 0.0);
        let wants_to_write = query.wants_to_write();
        let wants_to_discard = Concept::DISCARDING.into_iter().any(|action| query.weight(action) > 0.0);
        let factors = self.tools.iter().enumerate().map(|(position, tool)| {
            if !allowed(position) || tool.duplicate_of.is_some_and(&allowed) {
                0.0
            } else if tool.is_about_tools && !wants_tools {
                OFF_TOPIC
            } else if wants_to_write == Some(tool.read_only) || (tool.discards && !wants_to_discard) {
                WRONG_DIRECTION
            } else {
                1.0
            }
        });
        factors.collect()
    }

    fn relevances(&self, query: &Query, factors: &[f32], answered: &[usize]) -> Vec<Relevance> {
        let mut relevances = vec![Relevance::default(); self.tools.len()];
        for (term, weight) in query.terms() {
            let Some(postings) = self.postings.get(term) else { continue };
            let answers = answered.iter().filter(|position| {
                postings
                    .binary_search_by_key(*position, |posting| posting.position)
                    .is_ok_and(|at| postings[at].share > 0.0)
            });
            let worth = weight * ANSWERED.powi(answers.count() as i32);
            // The weak "read" that a question implies adds to a score, but is no match by itself.
            let is_match = *term != Term::Concept(Concept::READ) || weight >= 1.0;
            for posting in postings {
                let relevance = &mut relevances[posting.position];
                relevance.score += worth * posting.weight;
                relevance.coverage += weight.min(1.0) * posting.share;
                relevance.fields |= if is_match { posting.fields } else { 0 };
            }
        }
        for (relevance, factor) in relevances.iter_mut().zip(factors) {
            let covered = UNCOVERED + (1.0 - UNCOVERED) * relevance.coverage;
            relevance.score *= if relevance.fields == 0 { 0.0 } else { factor * covered };
        }
        relevances
    }

    /// The tools whose name is the query or one of its words, each with its multiple of the best score.
    fn named_in(&self, query: &str) -> Vec<(usize, f32)> {
        let chunks = query.split_whitespace().map(|chunk| chunk.trim_matches(|letter: char| !letter.is_alphanumeric()));
        // Within a sentence, a plain word such as "download" is not taken for a name.
        let identifiers = chunks.filter(|chunk| chunk.chars().skip(1).any(|letter| !letter.is_lowercase()));
        let mut named = Vec::new();
        for name in identifiers.chain([query]).filter(|name| !name.is_empty()) {
            for &position in self.names.get(&normalized_name(name)).into_iter().flatten() {
                named.push((position, if self.tools[position].name == name { 3.0_f32 } else { 2.0 }));
            }
        }
        named.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        named
    }
}

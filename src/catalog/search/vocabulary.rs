//! What words and phrases mean: the built-in commerce vocabulary in `vocabulary.txt`, and the merchant's additions.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use rust_stemmers::{Algorithm, Stemmer};

use super::words::{self, NUMBER, SENTENCE};

/// In a phrase, stands for up to `WIDEST_GAP` words.
const GAP: &str = "..";
const WIDEST_GAP: usize = 5;
/// Minimum lengths for a part of a compound and for a word with a typo. Shorter ones match too many other words.
const SHORTEST_PART: usize = 5;
const SHORTEST_TYPO: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Concept(usize);

/// The actions, in the order in which `vocabulary.txt` starts with them.
impl Concept {
    pub const READ: Self = Self(0);
    pub const SEARCH: Self = Self(1);
    pub const DISCARDING: [Self; 2] = [Self(4), Self(5)];
    const LAST_ACTION: Self = Self(6);

    pub fn is_action(self) -> bool {
        self <= Self::LAST_ACTION
    }

    pub fn is_write(self) -> bool {
        self.is_action() && self > Self::SEARCH
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sense {
    pub concept: Concept,
    /// The words do not mean the concept, but someone who says them may want it.
    pub is_hint: bool,
}

/// A word or phrase of a text.
pub(super) struct Expression<'a> {
    /// A single word that is no stop word, and its stem.
    pub word: Option<(&'a str, String)>,
    pub senses: Vec<Sense>,
}

struct Phrase {
    /// The stems after the first.
    rest: Vec<String>,
    senses: Vec<Sense>,
}

pub struct Vocabulary {
    concepts: IndexSet<String>,
    words: HashMap<String, Vec<Sense>>,
    /// The word that an English, or else a German, stem stands for.
    stems: [HashMap<String, String>; 2],
    /// Words by first letter and length, to look for typos among few.
    shapes: HashMap<(char, usize), Vec<String>>,
    /// By the stem of their first word.
    phrases: HashMap<String, Vec<Phrase>>,
    stop_words: HashSet<String>,
}

const LANGUAGES: [Algorithm; 2] = [Algorithm::English, Algorithm::German];

fn stem_in(language: Algorithm, word: &str) -> String {
    let stem = Stemmer::create(language).stem(word);
    // German plurals take umlauts, which are spelled out by now.
    if language == Algorithm::German {
        stem.replace("ae", "a").replace("oe", "o").replace("ue", "u")
    } else {
        stem.into_owned()
    }
}

fn stem(word: &str) -> String {
    stem_in(Algorithm::English, word)
}

impl Vocabulary {
    /// Each of the `extra` groups holds words or phrases that mean the same.
    pub fn new(extra: &[Vec<String>]) -> Self {
        let mut vocabulary = Self {
            concepts: IndexSet::new(),
            words: HashMap::new(),
            stems: Default::default(),
            shapes: HashMap::new(),
            phrases: HashMap::new(),
            stop_words: include_str!("stop-words.txt").lines().flat_map(words::of_text).collect(),
        };
        include_str!("vocabulary.txt").lines().for_each(|line| vocabulary.add_line(line));
        extra.iter().for_each(|group| vocabulary.add_group(group));
        vocabulary
    }

    fn add_line(&mut self, line: &str) {
        let Some((names, members)) = line.split_once(['=', '<']).filter(|_| !line.starts_with('#')) else {
            return;
        };
        names.split_whitespace().for_each(|name| self.add_members(name, members, line.contains('<')));
    }

    fn add_members(&mut self, name: &str, members: &str, is_hint: bool) {
        let concept = Concept(self.concepts.insert_full(name.to_owned()).0);
        self.add(&words::of_text(name), Sense { concept, is_hint: false });
        for member in members.split(',') {
            let member = member.replace(SENTENCE, "^ ");
            let parts = member.split_whitespace().flat_map(|part| match part {
                GAP | NUMBER | SENTENCE => vec![part.to_owned()],
                word => words::of_text(word),
            });
            self.add(&parts.collect::<Vec<_>>(), Sense { concept, is_hint });
        }
    }

    /// The members get a concept of their own, and whatever any of them meant before.
    fn add_group(&mut self, group: &[String]) {
        let members: Vec<_> = group.iter().map(|member| words::of_text(member)).collect();
        let concept = Concept(self.concepts.insert_full(format!("group {}", self.concepts.len())).0);
        let mut senses = vec![Sense { concept, is_hint: false }];
        for member in &members {
            if let [whole] = self.read(member).as_slice() {
                senses.extend(&whole.senses);
            }
        }
        for member in &members {
            let own: Vec<_> = self.read(member).into_iter().flat_map(|part| part.senses).collect();
            senses.iter().chain(&own).for_each(|&sense| self.add(member, sense));
        }
    }

    fn add(&mut self, words: &[String], sense: Sense) {
        let senses = match words {
            [] => return,
            [word] => {
                if !self.words.contains_key(word) {
                    // Past tenses are not indexed by stem: "moved" reports something, while "move" asks for it.
                    for (stems, language) in self.stems.iter_mut().zip(LANGUAGES).filter(|_| !words::is_past(word)) {
                        stems.entry(stem_in(language, word)).or_insert_with(|| word.clone());
                    }
                    self.shapes.entry((initial(word), word.len())).or_default().push(word.clone());
                }
                self.words.entry(word.clone()).or_default()
            }
            [first, rest @ ..] => {
                let rest: Vec<_> = rest.iter().map(|word| stem(word)).collect();
                let phrases = self.phrases.entry(stem(first)).or_default();
                let position = phrases.iter().position(|phrase| phrase.rest == rest).unwrap_or_else(|| {
                    phrases.push(Phrase { rest, senses: Vec::new() });
                    phrases.len() - 1
                });
                &mut phrases[position].senses
            }
        };
        if !senses.contains(&sense) {
            senses.push(sense);
        }
    }

    pub(super) fn concept(&self, name: &str) -> Option<Concept> {
        self.concepts.get_index_of(name).map(Concept)
    }

    /// The expressions among `words`. A phrase with a meaning consumes its words; after one that is only a hint, they
    /// are also read one by one.
    pub(super) fn read<'a>(&self, words: &'a [String]) -> Vec<Expression<'a>> {
        let stems: Vec<_> = words.iter().map(|word| stem(word)).collect();
        let mut used = vec![false; words.len()];
        let mut expressions = Vec::new();
        for (start, (word, stem)) in words.iter().zip(&stems).enumerate() {
            if used[start] {
                continue;
            }
            for phrase in self.phrases.get(stem).into_iter().flatten() {
                let Some(positions) = phrase.find(&stems, start) else { continue };
                if phrase.senses.iter().any(|sense| !sense.is_hint) {
                    positions.into_iter().for_each(|position| used[position] = true);
                }
                expressions.push(Expression { word: None, senses: phrase.senses.clone() });
            }
            if used[start] || word == SENTENCE || word == NUMBER {
                continue;
            }
            if !self.stop_words.contains(word) {
                expressions.push(Expression { word: Some((word, stem.clone())), senses: self.senses(word, stem) });
            } else if let Some(senses) = self.words.get(word) {
                expressions.push(Expression { word: None, senses: senses.clone() });
            }
        }
        expressions
    }

    fn senses(&self, word: &str, stem: &str) -> Vec<Sense> {
        self.inflected(word, stem).cloned().unwrap_or_else(|| self.compound(word))
    }

    /// The word as it stands comes first, since stems confuse "customer" with "customized".
    fn inflected(&self, word: &str, stem: &str) -> Option<&Vec<Sense>> {
        let [english, german] = &self.stems;
        self.words.get(word).or_else(|| self.words.get(stem)).or_else(|| {
            let german = || german.get(&stem_in(Algorithm::German, word)).filter(|_| word.len() >= SHORTEST_TYPO);
            self.words.get(english.get(stem).or_else(german)?)
        })
    }

    /// The senses of the longest known start and end of a word such as "Versandkosten".
    fn compound(&self, word: &str) -> Vec<Sense> {
        let cuts =
            || (SHORTEST_PART..=word.len().saturating_sub(SHORTEST_PART)).filter_map(|at| word.split_at_checked(at));
        let start = cuts().rev().find_map(|(start, _)| self.words.get(start));
        let end = cuts().find_map(|(_, end)| self.words.get(end));
        start.into_iter().chain(end).flatten().copied().collect()
    }

    /// The senses of a known word at an edit distance of one.
    pub(super) fn misspelled(&self, word: &str) -> Option<&Vec<Sense>> {
        let lengths = (word.len() >= SHORTEST_TYPO).then(|| word.len() - 1..=word.len() + 1)?;
        let mut similar = lengths.filter_map(|length| self.shapes.get(&(initial(word), length))).flatten();
        self.words.get(similar.find(|known| strsim::osa_distance(known, word) == 1)?)
    }
}

fn initial(word: &str) -> char {
    word.chars().next().unwrap_or_default()
}

impl Phrase {
    /// The positions of its words, if it begins at `start`. No gap reaches into the next sentence.
    fn find(&self, stems: &[String], start: usize) -> Option<Vec<usize>> {
        let mut positions = Vec::new();
        let (mut next, mut reach) = (start + 1, 1);
        for wanted in &self.rest {
            if wanted == GAP {
                reach += WIDEST_GAP;
                continue;
            }
            let mut ahead = stems.iter().skip(next).take(reach).take_while(|stem| *stem != SENTENCE);
            let position = next + ahead.position(|stem| stem == wanted)?;
            positions.push(position);
            (next, reach) = (position + 1, 1);
        }
        positions.push(start);
        Some(positions)
    }
}

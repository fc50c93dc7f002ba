//! What is wrong with the files that the gateway was given.
//!
//! Loaders add to a [`Problems`] list and carry on, so that one run reports everything.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

/// A place in a file, or a whole file when the line is not known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Arc<Path>,
    pub line: Option<u32>,
}

impl Location {
    pub fn file(file: impl AsRef<Path>) -> Self {
        Self { file: file.as_ref().into(), line: None }
    }

    /// The given line of the same file.
    pub fn at(&self, line: u32) -> Self {
        Self { file: self.file.clone(), line: (line > 0).then_some(line) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The gateway does not start, and a reload is not applied.
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub severity: Severity,
    pub location: Location,
    pub cause: String,
    pub remedy: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let place = self.location.to_string();
        write!(f, "{}: {severity}: {}\n  {}", printable(&place), printable(&self.cause), printable(&self.remedy))
    }
}

#[derive(Debug, Default)]
pub struct Problems(IndexSet<Problem>);

impl Problems {
    pub fn error(&mut self, location: Location, cause: impl Into<String>, remedy: impl Into<String>) {
        self.add(Problem { severity: Severity::Error, location, cause: cause.into(), remedy: remedy.into() });
    }

    pub fn warning(&mut self, location: Location, cause: impl Into<String>, remedy: impl Into<String>) {
        self.add(Problem { severity: Severity::Warning, location, cause: cause.into(), remedy: remedy.into() });
    }

    pub fn append(&mut self, others: Problems) {
        self.0.extend(others.0);
    }

    /// Two endpoints may read the same file; its problems are listed once.
    pub fn add(&mut self, problem: Problem) {
        self.0.insert(problem);
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.iter().filter(|problem| problem.severity == severity).count()
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.0.iter()
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|problem| writeln!(f, "{problem}"))
    }
}

/// The candidate that `typed` was most likely meant to be, if any is close.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Callers supply `typed`; a long one resembles nothing and would be slow to compare.
    if typed.len() > 128 {
        return None;
    }
    let typed = typed.to_lowercase();
    let likeness = |candidate: &str| strsim::normalized_damerau_levenshtein(&typed, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// A remedy for a misspelt word: the closest of `known`, or else all of them.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match closest(typed, known.clone()) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!("Use one of: {}.", known.into_iter().collect::<Vec<_>>().join(", ")),
    }
}

/// The start of a caller's text, for quoting it back.
pub fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(128)]
}

/// `text` on one line and without terminal escapes.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

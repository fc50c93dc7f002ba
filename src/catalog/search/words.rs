//! Cuts text into lower-case words, whether it is a sentence, `camelCase`, `kebab-case` or a path.

/// Stands for any small number, which may be a quantity.
pub(super) const NUMBER: &str = "#";
/// Stands before each sentence of a query.
pub(super) const SENTENCE: &str = "^";

/// Only so much of a query or a description is read, which bounds the cost of both.
const MOST_BYTES: usize = 2048;
const MOST_WORDS: usize = 96;
const LONGEST_WORD: usize = 40;

const SPELLED_NUMBERS: [&str; 14] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "zwei", "drei", "vier", "fuenf", "zehn"];

/// The part of a text that is read.
pub(super) fn head(text: &str) -> &str {
    let text = text.trim_start();
    &text[..text.floor_char_boundary(MOST_BYTES)]
}

pub(super) fn of_text(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut previous = ' ';
    let mut letters = head(text).chars().chain([' ']).peekable();
    while let Some(letter) = letters.next().filter(|_| words.len() < MOST_WORDS) {
        if matches!(letter, '\'' | '’') {
            continue;
        }
        let ends_acronym =
            previous.is_uppercase() && letters.peek().is_some_and(|next| next.is_lowercase() && *next != 's');
        let starts_hump = letter.is_uppercase() && (previous.is_lowercase() || previous.is_numeric() || ends_acronym);
        let is_diaeresis = letter == '\u{308}';
        if starts_hump || !(letter.is_alphanumeric() || is_diaeresis) {
            let word = std::mem::take(&mut word);
            if (1..=LONGEST_WORD).contains(&word.len()) {
                words.push(if SPELLED_NUMBERS.contains(&word.as_str()) { NUMBER.to_owned() } else { word });
            }
        }
        for lower in letter.to_lowercase() {
            match lower {
                'ä' => word.push_str("ae"),
                'ö' => word.push_str("oe"),
                'ü' => word.push_str("ue"),
                'ß' => word.push_str("ss"),
                '\u{308}' => word.push('e'),
                _ if lower.is_alphanumeric() => word.push(lower),
                _ => {}
            }
        }
        previous = letter;
    }
    words
}

/// Leaves out ids, codes, email addresses and links, which say nothing about the tool that is wanted.
pub(super) fn of_query(query: &str) -> Vec<String> {
    let mut words = vec![SENTENCE.to_owned()];
    for chunk in head(query).split_whitespace() {
        let digits = chunk.bytes().filter(u8::is_ascii_digit).count();
        if (1..=3).contains(&digits) && !chunk.contains(char::is_alphabetic) {
            words.push(NUMBER.to_owned());
        } else if digits < 2 && !chunk.contains('@') && !chunk.contains("://") {
            words.extend(of_text(chunk));
        }
        if chunk.ends_with(['.', '!', '?', ',', ';', ':']) && words.last().is_some_and(|last| last != SENTENCE) {
            words.push(SENTENCE.to_owned());
        }
        if words.len() >= MOST_WORDS {
            break;
        }
    }
    words.truncate(MOST_WORDS);
    words
}

/// A verb such as "placed" reports what happened, and asks for nothing.
pub(super) fn is_past(word: &str) -> bool {
    word.ends_with("ed") && !word.ends_with("eed")
}

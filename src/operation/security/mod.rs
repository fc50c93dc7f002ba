//! Symfony `security` expressions, as far as a proxy can decide them.
//!
//! Whatever is not understood is unknown, never false: the shop then has the last word.

use std::iter::Peekable;
use std::str::Chars;

/// Brackets nested deeper than this make the whole expression unknown.
const MAX_NESTING: usize = 32;
/// How many headers `needs_role` tries in every combination.
const MAX_TRIED_HEADERS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct AccessRule {
    pub expression: Expression,
    /// What a denied caller is told.
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Unknown,
    Constant(bool),
    Role(String),
    /// In lower case.
    Header(String),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

/// What the gateway knows about a caller.
pub trait Credentials {
    /// Whether a verified token or a sign-in gives the caller this `ROLE_…`.
    fn has_role(&self, role: &str) -> bool;
    /// Whether the shop will see this header. `name` is in lower case.
    fn has_header(&self, name: &str) -> bool;
}

impl Expression {
    pub fn parse(text: &str) -> Self {
        tokens(&mut text.chars().peekable(), None, 0).map_or(Self::Unknown, |all| either(&all))
    }

    /// `None` when only the shop can tell.
    pub fn evaluate(&self, caller: &impl Credentials) -> Option<bool> {
        self.decide(&|role| caller.has_role(role), &|name| Some(caller.has_header(name)))
    }

    /// Whether this is false for every caller who has no role, whatever headers they send.
    pub fn needs_role(&self) -> bool {
        let mut headers = Vec::new();
        self.collect_headers(&mut headers);
        (0..1_u32 << headers.len()).all(|sent| {
            let has_header =
                |name: &str| headers.iter().position(|header| *header == name).map(|bit| sent >> bit & 1 == 1);
            self.decide(&|_| false, &has_header) == Some(false)
        })
    }

    fn decide(&self, has_role: &impl Fn(&str) -> bool, has_header: &impl Fn(&str) -> Option<bool>) -> Option<bool> {
        let (operands, decisive) = match self {
            Self::Unknown => return None,
            Self::Constant(value) => return Some(*value),
            Self::Role(role) => return Some(has_role(role)),
            Self::Header(name) => return has_header(name),
            Self::Not(inner) => return inner.decide(has_role, has_header).map(|value| !value),
            Self::All(operands) => (operands, false),
            Self::Any(operands) => (operands, true),
        };
        let mut outcome = Some(!decisive);
        for operand in operands {
            match operand.decide(has_role, has_header) {
                Some(value) if value == decisive => return Some(decisive),
                Some(_) => {}
                None => outcome = None,
            }
        }
        outcome
    }

    fn collect_headers<'a>(&'a self, headers: &mut Vec<&'a str>) {
        match self {
            Self::Header(name) if headers.len() < MAX_TRIED_HEADERS && !headers.contains(&name.as_str()) => {
                headers.push(name);
            }
            Self::Not(inner) => inner.collect_headers(headers),
            Self::All(operands) | Self::Any(operands) => {
                operands.iter().for_each(|operand| operand.collect_headers(headers));
            }
            _ => {}
        }
    }
}

#[derive(Debug, PartialEq)]
enum Token {
    Or,
    Xor,
    And,
    Not,
    /// Starts `?:` or `??`.
    Question,
    Comma,
    /// A name with its dots, such as `request.headers.has`.
    Word(String),
    Text(String),
    Brackets(Vec<Token>),
    Other,
}

/// The tokens up to `closer`; `None` when a bracket or a quote has no partner.
fn tokens(chars: &mut Peekable<Chars>, closer: Option<char>, depth: usize) -> Option<Vec<Token>> {
    if depth > MAX_NESTING {
        return None;
    }
    let mut found = Vec::new();
    while let Some(first) = chars.next() {
        let mut then = |second: char| chars.next_if_eq(&second).is_some();
        found.push(match first {
            ')' | ']' | '}' => return (closer == Some(first)).then_some(found),
            '|' if then('|') => Token::Or,
            '&' if then('&') => Token::And,
            '!' if !then('=') => Token::Not,
            '?' if !then('.') => Token::Question,
            ',' => Token::Comma,
            '(' => Token::Brackets(tokens(chars, Some(')'), depth + 1)?),
            '[' => tokens(chars, Some(']'), depth + 1).map(|_| Token::Other)?,
            '{' => tokens(chars, Some('}'), depth + 1).map(|_| Token::Other)?,
            '\'' | '"' => Token::Text(quoted(chars, first)?),
            _ if first.is_whitespace() => continue,
            _ if is_word_part(&first) => word(chars, first),
            _ => Token::Other,
        });
    }
    closer.is_none().then_some(found)
}

fn is_word_part(character: &char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

fn word(chars: &mut Peekable<Chars>, first: char) -> Token {
    let mut word = String::from(first);
    word.extend(std::iter::from_fn(|| chars.next_if(is_word_part)));
    match word.as_str() {
        "or" => Token::Or,
        "xor" => Token::Xor,
        "and" => Token::And,
        "not" => Token::Not,
        _ => Token::Word(word),
    }
}

fn quoted(chars: &mut Peekable<Chars>, quote: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match chars.next()? {
            '\\' => text.push(chars.next()?),
            character if character == quote => return Some(text),
            character => text.push(character),
        }
    }
}

// From the loosest binding to the tightest, Symfony has `?:`, `or`, `xor`, `and`, comparisons, `not`.

fn either(tokens: &[Token]) -> Expression {
    if tokens.contains(&Token::Question) {
        return Expression::Unknown;
    }
    joined(tokens.split(|token| *token == Token::Or).map(both).collect(), Expression::Any)
}

fn both(tokens: &[Token]) -> Expression {
    if tokens.contains(&Token::Xor) {
        return Expression::Unknown;
    }
    joined(tokens.split(|token| *token == Token::And).map(negated).collect(), Expression::All)
}

fn joined(operands: Vec<Expression>, join: fn(Vec<Expression>) -> Expression) -> Expression {
    <[Expression; 1]>::try_from(operands).map_or_else(join, |[only]| only)
}

fn negated(tokens: &[Token]) -> Expression {
    let negations = tokens.iter().take_while(|token| **token == Token::Not).count();
    let inner = operand(&tokens[negations..]);
    if negations % 2 == 1 { Expression::Not(Box::new(inner)) } else { inner }
}

fn operand(tokens: &[Token]) -> Expression {
    match tokens {
        [Token::Brackets(inner)] => either(inner),
        [Token::Word(word)] if word == "true" || word == "false" => Expression::Constant(word == "true"),
        [Token::Word(function), Token::Brackets(arguments)] => match (function.as_str(), arguments.as_slice()) {
            ("is_granted", [Token::Text(right)] | [Token::Text(right), Token::Comma, ..]) => granted(right),
            ("request.headers.has", [Token::Text(name)]) => {
                Expression::Header(name.to_ascii_lowercase().replace('_', "-"))
            }
            _ => Expression::Unknown,
        },
        _ => Expression::Unknown,
    }
}

fn granted(right: &str) -> Expression {
    match right {
        "PUBLIC_ACCESS" => Expression::Constant(true),
        // Every valid token has `ROLE_USER`.
        "IS_AUTHENTICATED" | "IS_AUTHENTICATED_FULLY" | "IS_AUTHENTICATED_REMEMBERED" => {
            Expression::Role("ROLE_USER".to_owned())
        }
        _ if right.starts_with("ROLE_") => Expression::Role(right.to_owned()),
        _ => Expression::Unknown,
    }
}

#[cfg(test)]
mod tests;

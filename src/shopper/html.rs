//! A shop's HTML descriptions as plain text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const MAX_HTML_BYTES: usize = 32 << 10;

pub fn plain(html: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?is)<style.*?</style>|<script.*?</script>|<!--.*?-->|</?([a-z][a-z0-9]*)[^<>]*>|&(#?[a-z0-9]+);";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let text = MARKUP.replace_all(&html[..html.floor_char_boundary(MAX_HTML_BYTES)], |found: &Captures<'_>| {
        match (found.get(1).map(|tag| tag.as_str()), found.get(2)) {
            (Some("a" | "b" | "em" | "i" | "span" | "strong" | "sub" | "sup" | "u"), _) => String::new(),
            (_, Some(entity)) => character(entity.as_str()).map_or_else(|| found[0].to_owned(), String::from),
            _ => " ".to_owned(),
        }
    });
    Vec::from_iter(text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty())).join(" ")
}

/// The entities that shops' editors write.
fn character(entity: &str) -> Option<char> {
    const NAMED: [(&str, char); 19] = [
        ("amp", '&'),
        ("lt", '<'),
        ("gt", '>'),
        ("quot", '"'),
        ("apos", '\''),
        ("nbsp", ' '),
        ("auml", 'ä'),
        ("ouml", 'ö'),
        ("uuml", 'ü'),
        ("Auml", 'Ä'),
        ("Ouml", 'Ö'),
        ("Uuml", 'Ü'),
        ("szlig", 'ß'),
        ("eacute", 'é'),
        ("euro", '€'),
        ("deg", '°'),
        ("ndash", '–'),
        ("reg", '®'),
        ("times", '×'),
    ];
    match entity.strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?),
            None => char::from_u32(number.parse().ok()?),
        },
        None => NAMED.iter().find(|(name, _)| *name == entity).map(|(_, character)| *character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_becomes_text() {
        let html = "<style>p{}</style><p>Last season&#039;s <b>gr&uuml;n</b>e</p><ul><li>1 < 2 &amp;lt;</li></ul>&odd;";
        assert_eq!(plain(html), "Last season's grüne 1 < 2 &lt; &odd;");
    }
}

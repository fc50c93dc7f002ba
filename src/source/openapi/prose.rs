//! Titles and descriptions, also where a document has none.

use serde_json::Value;

use super::{is_set, text};
use crate::operation::Operation;
use crate::source::words;

const MAX_TITLE_BYTES: usize = 80;
/// Claude Code cuts descriptions at 2 KB.
const MAX_DESCRIPTION_BYTES: usize = 2000;

pub(super) fn title(source: &Value, name: &str) -> String {
    let line = summary(source).or(text(&source["description"])).and_then(|text| text.lines().next());
    let sentence = line.and_then(|line| line.split(". ").next());
    let title = sentence.map_or_else(|| humanise(name), str::to_owned);
    shorten(title.trim_end_matches(['.', ' ']), MAX_TITLE_BYTES)
}

pub(super) fn description(source: &Value, operation: &Operation) -> String {
    let text = match (summary(source), text(&source["description"])) {
        (Some(summary), Some(details)) if !details.starts_with(summary.trim_end_matches('.')) => {
            format!("{}. {details}", summary.trim_end_matches('.'))
        }
        (_, Some(only)) | (Some(only), None) => only.to_owned(),
        (None, None) => {
            format!("{} ({} {}).", humanise(&operation.name), operation.method, operation.path)
        }
    };
    let notice = if is_set(&source["deprecated"]) { "Deprecated. " } else { "" };
    shorten(&format!("{notice}{text}"), MAX_DESCRIPTION_BYTES)
}

/// Magento's summaries only repeat the path.
fn summary(source: &Value) -> Option<&str> {
    let repeats_path =
        |summary: &str| !summary.contains(' ') && (summary.contains('/') || source["tags"][0] == summary);
    text(&source["summary"]).filter(|summary| !repeats_path(summary))
}

fn humanise(name: &str) -> String {
    let mut sentence = words(name).join(" ");
    if let Some(initial) = sentence.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    if sentence.is_empty() { name.to_owned() } else { sentence }
}

/// `text` within `max_bytes`, cut between words where it has any.
pub(super) fn shorten(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(max_bytes.saturating_sub('…'.len_utf8()))];
    let cut = head.rfind(char::is_whitespace).filter(|&at| at > max_bytes / 2);
    format!("{}…", head[..cut.unwrap_or(head.len())].trim_end())
}

//! Names that clients accept, from the names that shops use.

use std::collections::HashSet;

use crate::operation::Place;

/// Longer names make some clients drop the tool.
const MAX_CHARS: usize = 64;

pub fn is_portable_tool_name(name: &str) -> bool {
    (1..=MAX_CHARS).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

pub fn is_identifier(name: &str) -> bool {
    is_portable_tool_name(name) && !name.contains('-') && !name.starts_with(|c: char| c.is_ascii_digit())
}

/// An argument name for each wire name. On a clash the earlier `Place` wins, and then the name that is valid as is.
pub fn arguments(wanted: &[(&str, Place)]) -> Vec<String> {
    let mut in_turn: Vec<_> = wanted.iter().enumerate().collect();
    in_turn.sort_by_key(|(_, (name, place))| (*place, !is_identifier(name)));
    let (mut names, mut taken) = (vec![String::new(); wanted.len()], HashSet::new());
    for (position, &(name, place)) in in_turn {
        names[position] = claim_argument(name, place, &mut taken);
    }
    names
}

/// Picks an argument name for `wire_name` that is not in `taken`, and adds it there.
fn claim_argument(wire_name: &str, place: Place, taken: &mut HashSet<String>) -> String {
    let plain = if is_identifier(wire_name) { wire_name.to_owned() } else { camel_case(wire_name) };
    let prefix = match place {
        Place::Path => "path",
        Place::Query => "query",
        Place::Header => "header",
        Place::Body => "body",
    };
    let prefixed = format!("{prefix}{}", capitalized(&plain));
    let numbered = (1..).map(|number| {
        let suffix = if number == 1 { String::new() } else { number.to_string() };
        format!("{}{suffix}", &prefixed[..prefixed.len().min(MAX_CHARS - suffix.len())])
    });
    std::iter::once(plain).chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
}

fn camel_case(name: &str) -> String {
    let mut words = words(name);
    let first = words.next().unwrap_or("value");
    let mut camel = match first.split_at(1) {
        _ if first.starts_with(|c: char| c.is_ascii_digit()) => format!("_{first}"),
        (head, tail) if tail.contains(|c: char| c.is_ascii_lowercase()) => head.to_ascii_lowercase() + tail,
        _ => first.to_ascii_lowercase(),
    };
    camel.extend(words.map(capitalized));
    camel.truncate(MAX_CHARS);
    camel
}

/// `System & Context` becomes `system-context`.
pub fn slug(label: &str) -> Option<String> {
    if is_portable_tool_name(label) && !label.contains(|c: char| c.is_ascii_uppercase()) {
        return Some(label.to_owned());
    }
    Some(words(label).collect::<Vec<_>>().join("-").to_ascii_lowercase()).filter(|slug| !slug.is_empty())
}

/// `stores-get` becomes `Stores get`.
pub fn title(name: &str) -> String {
    capitalized(&words(name).collect::<Vec<_>>().join(" "))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn capitalized(word: &str) -> String {
    word.split_at_checked(1).map_or_else(String::new, |(head, tail)| head.to_ascii_uppercase() + tail)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_invalid_names_change() {
        let wire = ["page[limit]", "filter[company-roles][]", "storage_capacity", "X-Depth", "SKU-list", "3d", "[]"];
        let expected = ["pageLimit", "filterCompanyRoles", "storage_capacity", "xDepth", "skuList", "_3d", "value"];
        assert_eq!(arguments(&wire.map(|name| (name, Place::Query))), expected);
    }

    #[test]
    fn the_later_of_a_clash_takes_its_place_as_a_prefix() {
        let inputs = [("id", Place::Path), ("id", Place::Query), ("id[]", Place::Query), ("id", Place::Body)];
        assert_eq!(arguments(&inputs), ["id", "queryId", "queryId2", "bodyId"]);
    }

    #[test]
    fn a_valid_name_is_not_lost_to_a_renamed_one_in_its_place() {
        assert_eq!(arguments(&[("@id", Place::Body), ("id", Place::Body)]), ["bodyId", "id"]);
        assert_eq!(arguments(&[("@id", Place::Query), ("id", Place::Body)]), ["id", "bodyId"]);
    }

    proptest! {
        #![proptest_config(crate::support::testing::seeded())]

        #[test]
        fn names_are_identifiers_and_distinct(wire in prop::collection::vec("[aB1_ö\\[\\]. -]{0,3}|a{60,70}|\\PC*", 1..20)) {
            let names = arguments(&wire.iter().map(|name| (name.as_str(), Place::Query)).collect::<Vec<_>>());
            prop_assert!(names.iter().all(|name| is_identifier(name)), "{names:?}");
            prop_assert_eq!(names.iter().collect::<HashSet<_>>().len(), wire.len());
        }
    }
}

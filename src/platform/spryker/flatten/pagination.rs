//! The link to the next page, as arguments of the tool. The link itself names the shop's internal address.

use serde_json::{Value, json};

use crate::operation::QueryArgument;

/// Query parameters that say where a page starts, besides any other `page[…]`.
const POSITIONS: [&str; 4] = ["offset", "page", "cursor", "after"];
const SIZES: [&str; 5] = ["page[limit]", "page[size]", "limit", "itemsPerPage", "ipp"];
const OUT_OF_REACH: &str = "There are more pages, but this tool has no argument to ask for them.";

pub fn of(link: &str, arguments: &[QueryArgument]) -> Value {
    let query = link.split_once('?').map_or("", |(_, query)| query);
    let (mut next, mut moves_on) = (json!({}), false);
    for (name, text) in form_urlencoded::parse(query.as_bytes()) {
        let is_size = SIZES.contains(&&*name);
        if is_size || POSITIONS.contains(&&*name) || name.starts_with("page[") {
            moves_on |= set(&mut next, &name, &text, arguments).is_some() && !is_size;
        }
    }
    if moves_on { json!({ "next": next }) } else { json!({ "note": OUT_OF_REACH }) }
}

/// `None` when no argument stands for the parameter `name`.
fn set(next: &mut Value, name: &str, text: &str, arguments: &[QueryArgument]) -> Option<()> {
    let find = |name: &str, is_object: bool| {
        arguments.iter().find(|it| it.wire_name == name && (it.schema["type"] == "object") == is_object)
    };
    if let Some(plain) = find(name, false) {
        next[&plain.argument] = typed(text, &plain.schema);
    } else {
        let (name, member) = name.strip_suffix(']')?.split_once('[')?;
        let object = find(name, true)?;
        next[&object.argument][member] = typed(text, &object.schema["properties"][member]);
    }
    Some(())
}

fn typed(text: &str, schema: &Value) -> Value {
    let number = text.parse::<u64>().ok().filter(|_| schema["type"] != "string");
    number.map_or_else(|| text.into(), Value::from)
}

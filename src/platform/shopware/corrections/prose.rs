//! Descriptions and tags: what the document leaves out, and the traps that it does not mention.

use serde_json::Value;

/// Tags that name no topic. They go last, since the first tag names the toolset.
const VAGUE_TAGS: [&str; 4] = ["Endpoints supporting Criteria", "Store API", "API", "Experimental"];

/// `operation` is an object.
pub(super) fn correct(method: &str, route: &str, operation: &mut Value) {
    if let Some(note) = note(method, route) {
        // After the first paragraph, since long descriptions are cut at their end.
        let described = operation["description"].as_str().unwrap_or_default();
        let (opening, rest) = described.split_once("\n\n").unwrap_or((described, ""));
        operation["description"] = format!("{opening}\n\n{note}\n\n{rest}").trim().into();
    }
    let mut tags = operation["tags"].as_array().cloned().unwrap_or_default();
    let is_vague = |tag: &Value| tag.as_str().is_none_or(|tag| VAGUE_TAGS.contains(&tag.trim()));
    if tags.iter().all(is_vague) {
        let topic = match route.split('/').nth(1) {
            Some("_info") | None => "System Info & Health Check",
            Some(segment) => segment,
        };
        tags.push(topic.into());
    }
    tags.sort_by_key(is_vague);
    operation["tags"] = tags.into();
}

fn note(method: &str, route: &str) -> Option<&'static str> {
    Some(match (method, route) {
        (_, "/search") => "Finds products by words; any word may match. Page with `p`, and set `limit` and `includes`.",
        (_, "/product") => "Parents and variants are listed together. Read names from `translated`.",
        (_, "/product/*") => {
            "Takes an id, not a product number. For a parent it returns one of the variants. Tier prices are in \
             `calculatedPrices`."
        }
        (_, "/product-listing/*") => "Page with `p`. The root category lists every product.",
        ("post", "/order") => "States, lines and payments are null unless named in `associations`.",
        ("post", "/checkout/cart/line-item") => {
            "Quantities add up with those already in the cart. Check `errors` in the answer: a refused product is \
             reported there."
        }
        ("patch", "/checkout/cart/line-item") => {
            "Sets the quantity of a line. Quantity 0 is an error and does not remove it."
        }
        ("post", "/checkout/order") => "Places a binding order, and needs a logged-in customer or a registered guest.",
        ("patch", "/account/address/*") => "Give the whole address, not only what changes.",
        (_, "/payment-method") => {
            "Lists the shop's payment methods. `onlyAvailable` keeps those that the current cart can use."
        }
        (_, "/customer-group-registration/config/*") => {
            "Returns the title, introduction and settings of a customer group's registration form."
        }
        (_, "/product-export/*/*") => "Returns a product feed that the merchant has set up, as CSV or XML.",
        (_, "/script/*") => "Runs the script that an installed app has registered for this hook. It may change data.",
        (_, "/_info/routes") => "Lists the method and path of every Store API route in this shop.",
        (_, "/swag/cms-extensions/form") => {
            "Submits a form that the merchant has built, and mails it to its recipients."
        }
        _ => return None,
    })
}

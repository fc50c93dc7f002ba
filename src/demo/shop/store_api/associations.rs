//! The criteria's `associations`, each of which can have criteria of its own.

use serde_json::Value;

use super::error::Result;
use super::filter;
use crate::demo::shop::wire::{entries, natural};

const ONE_TO_MANY: [&str; 6] = ["addresses", "children", "deliveries", "lineItems", "states", "transactions"];

/// `associations` is an object keyed by name. The list that the OpenAPI document describes gives the name `0`.
pub fn paths(criteria: &Value) -> Vec<String> {
    match &criteria["associations"] {
        Value::Object(associations) => {
            let paths = associations.iter().flat_map(|(name, nested)| {
                let below = paths(nested).into_iter().map(move |path| format!("{name}.{path}"));
                below.chain([name.clone()])
            });
            paths.collect()
        }
        other => (0..entries(other).len()).map(|index| index.to_string()).collect(),
    }
}

/// Filters, sorts and limits the lists directly below `rows`.
///
/// As on MariaDB, any `limit` leaves one entry among all the rows together, and none on a later page.
pub fn narrow(rows: &mut [Value], criteria: &Value) -> Result<()> {
    for name in ONE_TO_MANY {
        let own = &criteria["associations"][name];
        if own.is_null() {
            continue;
        }
        let mut left = natural(&own["limit"]).map(|_| usize::from(natural(&own["page"]).unwrap_or(1) == 1));
        for list in rows.iter_mut().filter_map(|row| row.get_mut(name)?.as_array_mut()) {
            *list = filter::apply(std::mem::take(list), entries(&own["filter"]))?;
            filter::sort(list, entries(&own["sort"]))?;
            if let Some(left) = &mut left {
                list.truncate(*left);
                *left -= list.len();
            }
        }
    }
    Ok(())
}

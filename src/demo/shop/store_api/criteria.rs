//! The criteria that list routes take: ids, term, filters, sorting, paging and associations.

use serde_json::{Value, json};

use super::call::Call;
use super::error::{Error, Result};
use super::{associations, entity, filter};
use crate::demo::shop::catalog::words;
use crate::demo::shop::wire::{entries, natural};

pub const MAX_LIMIT: usize = 100;

pub struct Criteria<'a> {
    input: &'a Value,
    pub page: usize,
    pub limit: Option<usize>,
    pub filters: Vec<Value>,
    pub sorting: Vec<Value>,
    associations: Vec<String>,
}

impl<'a> Criteria<'a> {
    /// `associations` lists those that the route loads unasked, separated by spaces.
    pub fn read(call: &'a Call, associations: &str) -> Result<Self> {
        let input = if call.request.method == "GET" { &call.query } else { &call.body };
        let positive = |name: &str| natural(&input[name]).filter(|number| *number > 0).map(|number| number as usize);
        let (page, limit) = (positive("page"), positive("limit"));

        let mut problems = Vec::new();
        for (name, code) in [("limit", "FRAMEWORK__INVALID_LIMIT_QUERY"), ("page", "FRAMEWORK__INVALID_PAGE_QUERY")] {
            if !input[name].is_null() && positive(name).is_none() {
                let detail = format!("The {name} parameter must be a positive integer. Given: {}", input[name]);
                problems.push(Error::new(400, code, detail).at(&format!("/{name}")).with(json!({name: input[name]})));
            }
        }
        if let Some(limit) = limit.filter(|limit| *limit > MAX_LIMIT) {
            let detail = format!("The limit must be lower than or equal to MAX_LIMIT(={MAX_LIMIT}). Given: {limit}");
            let error = Error::new(400, "FRAMEWORK__QUERY_LIMIT_EXCEEDED", detail).at("/limit");
            problems.push(error.with(json!({"maxLimit": MAX_LIMIT, "limit": limit})));
        }
        problems.extend(filter::problems(&input["filter"], "/filter"));
        problems.extend(filter::problems(&input["post-filter"], "/post-filter"));
        Error::all(problems)?;

        let mut filters = [entries(&input["filter"]), entries(&input["post-filter"])].concat();
        let has_ids = !entries(&input["ids"]).is_empty();
        if has_ids {
            filters.push(json!({"type": "equalsAny", "field": "id", "value": input["ids"]}));
        }
        if let Some(term) = input["term"].as_str().filter(|term| !term.is_empty()) {
            let contains = |word| json!({"type": "contains", "field": "name", "value": word});
            let queries: Value = words(term).into_iter().map(contains).collect();
            filters.push(json!({"type": "multi", "operator": "or", "queries": queries}));
        }
        let mut associations: Vec<_> = associations.split_whitespace().map(str::to_owned).collect();
        associations.extend(associations::paths(input));
        let limit = limit.or((!has_ids).then_some(MAX_LIMIT));
        Ok(Self {
            input,
            page: page.unwrap_or(1),
            limit,
            filters,
            sorting: entries(&input["sort"]).to_vec(),
            associations,
        })
    }

    pub fn has_own_limit(&self) -> bool {
        !self.input["limit"].is_null()
    }

    /// Whether this name occurs anywhere in the criteria.
    pub fn mentions(&self, name: &str) -> bool {
        self.input.to_string().contains(name)
    }

    pub fn filter(&self, rows: impl IntoIterator<Item = Value>) -> Result<Vec<Value>> {
        filter::apply(rows, &self.filters)
    }

    pub fn sort(&self, rows: &mut Vec<Value>) -> Result<()> {
        filter::sort(rows, &self.sorting)
    }

    /// The rows of the requested page, with the requested associations.
    pub fn page_of(&self, rows: Vec<Value>) -> Result<Vec<Value>> {
        let mut rows: Vec<_> = rows.into_iter().skip(self.offset()).take(self.limit.unwrap_or(usize::MAX)).collect();
        associations::narrow(&mut rows, self.input)?;
        rows.into_iter().map(|row| self.load(row)).collect()
    }

    pub fn load(&self, mut row: Value) -> Result<Value> {
        entity::load(&mut row, &self.associations.iter().map(String::as_str).collect::<Vec<_>>())?;
        Ok(row)
    }

    /// The usual list. Its `total` is only the size of the page, unless `total-count-mode` asks for more.
    pub fn search(&self, entity: &str, rows: impl IntoIterator<Item = Value>) -> Result<Value> {
        let mut rows = self.filter(rows)?;
        self.sort(&mut rows)?;
        let found = rows.len();
        let elements = self.page_of(rows)?;
        let mode = &self.input["total-count-mode"];
        let total = match (mode.as_str(), natural(mode)) {
            (Some("exact"), _) | (_, Some(1)) => found,
            (Some("next-pages"), _) | (_, Some(2)) => found.min(self.offset() + self.limit.unwrap_or(found) * 6 + 1),
            _ => elements.len(),
        };
        Ok(json!({
            "elements": elements, "aggregations": [], "page": self.page, "limit": self.limit,
            "entity": entity,
            "total": total, "states": [], "apiAlias": "dal_entity_search_result",
        }))
    }

    fn offset(&self) -> usize {
        (self.page - 1) * self.limit.unwrap_or(0)
    }
}

/// Answers a route that does nothing but list entities.
pub fn list(call: &Call, entity: &str, associations: &str, rows: impl IntoIterator<Item = Value>) -> Result {
    call.reply(Criteria::read(call, associations)?.search(entity, rows)?)
}

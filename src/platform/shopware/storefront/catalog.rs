//! Search, product families and categories.

use http::{HeaderName, HeaderValue, Method};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{MAX_LIMIT, StoreApi, includes, is_id, translated};
use crate::platform::storefront::{Category, Fault, Loose, Product, Query, Sort, Variant, Window, money, web_url};

const MAX_VARIANT_PAGES: usize = 10;
const MAX_NAME_WORDS: usize = 8;
const CATEGORY_DEPTH: u32 = 4;

const FIELDS: [(&str, &str); 9] = [
    ("product_listing", "elements total"),
    (
        "product",
        "id parentId childCount productNumber translated name description available availableStock minPurchase \
         calculatedMaxPurchase calculatedPrice calculatedPrices options cover seoUrls",
    ),
    ("calculated_price", "unitPrice quantity listPrice"),
    ("cart_list_price", "price"),
    ("property_group_option", "translated name group"),
    ("property_group", "translated name"),
    ("product_media", "media"),
    ("media", "url"),
    ("seo_url", "seoPathInfo isCanonical"),
];

impl StoreApi {
    pub(super) async fn navigation(&self) -> Result<Vec<Category>, Fault> {
        fn level(nodes: &Value) -> Vec<Category> {
            let category = |node: &Value| Category {
                id: node["id"].text(),
                name: translated(node, "name").unwrap_or_default(),
                children: level(&node["children"]),
            };
            nodes.each().filter(|node| node["type"] != "link").map(category).collect()
        }
        let includes = includes(&[("category", "id type translated name children")]);
        let criteria = json!({ "depth": CATEGORY_DEPTH, "includes": includes });
        Ok(level(&self.reference("/navigation/main-navigation/main-navigation", criteria).await?))
    }

    pub(super) async fn find(&self, query: &Query, window: u32) -> Result<Window, Fault> {
        let mut found = self.listing(query, window, Vec::new()).await?;
        // Matching more words scores no higher, so in a long result the best names may be anywhere.
        let words: Vec<_> = query.text.split_whitespace().take(MAX_NAME_WORDS).collect();
        if query.sort == Sort::Relevance && words.len() > 1 && (found.has_more || window > 0) {
            let contains = |word| json!({ "type": "contains", "field": "name", "value": word });
            let named = self.listing(query, 0, words.iter().map(contains).collect()).await?.products;
            found.products.retain(|hit| named.iter().all(|other| other.id != hit.id));
            if window == 0 {
                found.products.splice(..0, named);
            }
        }
        Ok(found)
    }

    async fn listing(&self, query: &Query, window: u32, mut filters: Vec<Value>) -> Result<Window, Fault> {
        let mut criteria = json!({ "limit": MAX_LIMIT, "p": window + 1, "no-aggregations": true });
        // A blank term is an error.
        let (path, categories) = match (query.text.as_str(), query.categories.as_slice()) {
            ("", [only]) => (format!("/product-listing/{only}"), &[][..]),
            ("", all) => {
                (format!("/product-listing/{}", self.context["salesChannel"]["navigationCategoryId"].text()), all)
            }
            (text, all) => {
                criteria["search"] = text.into();
                ("/search".to_owned(), all)
            }
        };
        if !categories.is_empty() {
            filters.push(any_of("categoriesRo.id", categories));
        }
        if !filters.is_empty() {
            criteria["filter"] = filters.into();
        }
        for (name, bound) in [("min-price", query.min_price), ("max-price", query.max_price)] {
            if let Some(bound) = bound {
                criteria[name] = money::major(bound, &self.currency).into();
            }
        }
        if let Some(order) = order_key(query.sort) {
            criteria["order"] = order.into();
        }
        let listing = self.read_products(&path, criteria).await?;
        let total = listing["total"].as_u64().ok_or(Fault::Unreadable)?;
        let mut products = self.group(listing["elements"].list());
        // A hit is any one member of its family.
        for product in &mut products {
            product.is_partial = product.variant(&product.id).is_none();
        }
        Ok(Window { products, total: Some(total), has_more: total > u64::from(window + 1) * MAX_LIMIT as u64 })
    }

    pub(super) async fn add_variants(&self, products: &mut [Product]) -> Result<(), Fault> {
        let parents: Vec<_> = products.iter().filter(|it| it.is_partial).map(|it| it.id.clone()).collect();
        if parents.is_empty() {
            return Ok(());
        }
        for family in self.group(&self.rows(any_of("parentId", &parents)).await?) {
            if let Some(product) = products.iter_mut().find(|product| product.id == family.id) {
                (product.variants, product.is_partial) = (family.variants, false);
            }
        }
        Ok(())
    }

    /// `/product/{id}` would answer for a parent with one of its variants.
    pub(super) async fn families(&self, names: &[String]) -> Result<Vec<Product>, Fault> {
        let (mut ids, skus): (Vec<_>, Vec<_>) = names.iter().cloned().partition(|name| is_id(name));
        if !skus.is_empty() {
            ids.extend(self.rows(any_of("productNumber", &skus)).await?.iter().map(|row| row["id"].text()));
        }
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let queries = ["id", "parentId", "parent.children.id"].map(|field| any_of(field, &ids));
        Ok(self.group(&self.rows(json!({ "type": "multi", "operator": "or", "queries": queries })).await?))
    }

    async fn rows(&self, filter: Value) -> Result<Vec<Value>, Fault> {
        let mut rows = Vec::new();
        for page in 1..=MAX_VARIANT_PAGES {
            let criteria = json!({
                "filter": [filter], "limit": MAX_LIMIT, "page": page,
                "sort": [{ "field": "productNumber", "order": "ASC" }],
                "associations": { "options": { "associations": { "group": {} } } },
            });
            rows.extend_from_slice(self.read_products("/product", criteria).await?["elements"].list());
            if rows.len() < page * MAX_LIMIT {
                break;
            }
        }
        Ok(rows)
    }

    async fn read_products(&self, path: &str, mut criteria: Value) -> Result<Value, Fault> {
        criteria["includes"] = includes(&FIELDS);
        let token = self.pricing_token.as_deref();
        let mut headers = self.headers(token);
        headers.push((HeaderName::from_static("sw-include-seo-urls"), HeaderValue::from_static("1")));
        let reply = self.visitor.send((Method::POST, path), headers, &criteria, self.visitor.catalog_effect()).await?;
        self.check_login(token, reply)?.ok()
    }

    /// Parents and variants come side by side, and no cart takes a parent.
    fn group(&self, rows: &[Value]) -> Vec<Product> {
        let mut families = IndexMap::new();
        for row in rows {
            let id = row["parentId"].filled().unwrap_or_else(|| row["id"].text());
            let family = families.entry(id.clone()).or_insert_with(|| self.product(id, row));
            if row["childCount"].count().unwrap_or(0) > 0 {
                family.sku = row["productNumber"].filled();
            } else {
                family.variants.extend(self.variant(row));
            }
        }
        families.into_values().collect()
    }

    fn product(&self, id: String, row: &Value) -> Product {
        let path = row["seoUrls"].each().find(|url| url["isCanonical"] == true).map(|url| url["seoPathInfo"].text());
        Product {
            id,
            title: translated(row, "name").unwrap_or_default(),
            description: translated(row, "description").unwrap_or_default(),
            url: path.and_then(|path| self.storefront_link(&path)),
            image: web_url(&row["cover"]["media"]["url"].text()),
            is_net: self.context["context"]["taxState"] == "net",
            ..Product::default()
        }
    }

    fn variant(&self, row: &Value) -> Option<Variant> {
        let least = row["minPurchase"].count().unwrap_or(1);
        // With tiers, `calculatedPrice` is never charged. A tier's `quantity` is its end, or for the last its start.
        let prices = row["calculatedPrices"].list();
        let ends = prices.iter().map(|tier| tier["quantity"].count().unwrap_or(0));
        let starts = std::iter::once(1).chain(ends.map(|end| end.saturating_add(1)));
        let (reached, further): (Vec<_>, Vec<_>) = starts.zip(prices).partition(|(start, _)| *start <= least.max(1));
        let charged = reached.last().map_or(&row["calculatedPrice"], |(_, price)| price);
        let option = |option: &Value| Some((translated(&option["group"], "name")?, translated(option, "name")?));
        let mut options: Vec<_> = row["options"].each().filter_map(option).collect();
        options.sort();
        let most = row["calculatedMaxPurchase"].count();
        Some(Variant {
            id: row["id"].filled()?,
            sku: row["productNumber"].text(),
            options,
            price: self.amount(&charged["unitPrice"])?,
            list_price: self.amount(&charged["listPrice"]["price"]),
            tiers: further.iter().filter_map(|(start, it)| Some((*start, self.amount(&it["unitPrice"])?))).collect(),
            is_available: row["available"] == true && most.is_none_or(|most| most >= least),
            stock: row["availableStock"].count(),
            min_quantity: Some(least).filter(|least| *least > 1),
            max_quantity: most,
        })
    }
}

fn any_of(field: &str, values: &[String]) -> Value {
    match values {
        [only] => json!({ "type": "equals", "field": field, "value": only }),
        _ => json!({ "type": "equalsAny", "field": field, "value": values }),
    }
}

fn order_key(sort: Sort) -> Option<&'static str> {
    Some(match sort {
        Sort::Relevance => return None,
        Sort::PriceAsc => "price-asc",
        Sort::PriceDesc => "price-desc",
        Sort::NameAsc => "name-asc",
        Sort::NameDesc => "name-desc",
        Sort::Popularity => "topseller",
    })
}

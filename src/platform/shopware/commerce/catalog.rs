//! Search, product families and categories.

use async_trait::async_trait;
use futures_util::future::try_join_all;
use http::{HeaderName, HeaderValue, Method};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::api::Context;
use super::{MAX_LIMIT, StoreApi, amount, includes, is_id, translated};
use crate::client::ShopError;
use crate::platform::commerce::{
    Catalog, Category, PhpJson, Product, Query, Result, Sort, Variant, Window, money, web_url,
};

const MAX_VARIANT_PAGES: usize = 30;
/// A guess, which decides how many pages are asked for before their number is known.
const FAMILIES_PER_PAGE: usize = 5;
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

pub(super) struct StoreCatalog<'a>(pub &'a StoreApi);

#[async_trait]
impl Catalog for StoreCatalog<'_> {
    async fn categories(&self) -> Result<Vec<Category>> {
        fn level(nodes: &Value) -> Vec<Category> {
            let category = |node: &Value| Category {
                id: node["id"].text(),
                name: translated(node, "name").unwrap_or_default(),
                children: level(&node["children"]),
            };
            nodes.each().filter(|node| node["type"] != "link").map(category).collect()
        }
        Ok(level(&self.navigation().await?))
    }

    async fn search(&self, query: &Query, window: u32) -> Result<Window> {
        // Matching more words scores no higher, so in a long result the best names may be anywhere.
        let words: Vec<_> = query.text.split_whitespace().take(MAX_NAME_WORDS).collect();
        if query.sort != Sort::Relevance || words.len() < 2 {
            return self.listing(query, window, Vec::new()).await;
        }
        let in_name = words.iter().map(|word| json!({ "type": "contains", "field": "name", "value": word })).collect();
        let (mut found, Window { products: named, .. }) =
            tokio::try_join!(self.listing(query, window, Vec::new()), self.listing(query, 0, in_name))?;
        if found.has_more || window > 0 {
            found.products.retain(|hit| named.iter().all(|other| other.id != hit.id));
            if window == 0 {
                found.products.splice(..0, named);
            }
        }
        Ok(found)
    }

    async fn complete(&self, products: &mut [Product]) -> Result<()> {
        let parents: Vec<_> = products.iter().filter(|it| it.is_partial).map(|it| it.id.clone()).collect();
        for family in self.families(&[("parentId", &parents)], parents.len()).await? {
            if let Some(product) = products.iter_mut().find(|product| product.id == family.id) {
                (product.variants, product.is_partial) = (family.variants, family.is_partial);
            }
        }
        Ok(())
    }

    /// `/product/{id}` would answer for a parent with one of its variants. One filter across parent and siblings would
    /// take the shop longer than these two.
    async fn products(&self, names: &[String]) -> Result<Vec<Product>> {
        let ids = Vec::from_iter(names.iter().filter(|name| is_id(name)).cloned());
        // A single id is most often a parent's, and then this finds all.
        let parent = if let [_] = ids[..] { &ids[..] } else { &[] };
        let filters = [("id", &ids[..]), ("parentId", parent), ("productNumber", names)];
        let mut products = self.families(&filters, 1).await?;

        let is_whole = |product: &Product| product.variant(&product.id).is_some() || parent.contains(&product.id);
        let others = Vec::from_iter(products.iter().filter(|it| !is_whole(it)).map(|it| it.id.clone()));
        products.iter_mut().for_each(|product| product.is_partial |= others.contains(&product.id));
        for mut family in self.families(&[("id", &others), ("parentId", &others)], others.len()).await? {
            if let Some(product) = products.iter_mut().find(|product| product.id == family.id) {
                // What was asked for by name is never among what is left out.
                product.variants.retain(|named| family.variant(&named.id).is_none());
                family.variants.append(&mut product.variants);
                *product = family;
            }
        }
        Ok(products)
    }
}

impl StoreCatalog<'_> {
    async fn navigation(&self) -> Result<Value> {
        let includes = includes(&[("category", "id type productAssignmentType translated name children")]);
        let criteria = json!({ "depth": CATEGORY_DEPTH, "includes": includes });
        self.0.reference("/navigation/main-navigation/main-navigation", criteria).await
    }

    /// A dynamic category has no products of its own. Only its listing names the product group that fills it.
    async fn in_categories(&self, ids: &[String]) -> Result<Value> {
        fn is_dynamic(nodes: &Value, id: &str) -> bool {
            let is_it = |node: &Value| node["id"] == id && node["productAssignmentType"] == "product_stream";
            nodes.each().any(|node| is_it(node) || is_dynamic(&node["children"], id))
        }
        let tree = self.navigation().await?;
        let groups = ids.iter().filter(|id| is_dynamic(&tree, id)).map(|id| async move {
            let criteria = json!({ "limit": 1, "no-aggregations": true, "includes": includes(&[("product_listing", "streamId")]) });
            self.0.reference(&format!("/product-listing/{id}"), criteria).await
        });
        let groups = try_join_all(groups).await?.into_iter().filter_map(|listing| listing["streamId"].filled());
        Ok(either(groups.map(|group| any_of("streamIds", &[group])).chain([any_of("categoriesRo.id", ids)])))
    }

    async fn listing(&self, query: &Query, window: u32, mut filters: Vec<Value>) -> Result<Window> {
        let mut criteria = json!({ "limit": MAX_LIMIT, "p": window + 1, "no-aggregations": true });
        // A blank term is an error.
        let (path, categories) = match (query.text.as_str(), query.categories.as_slice()) {
            ("", [only]) => (format!("/product-listing/{only}"), &[][..]),
            ("", all) => (
                format!("/product-listing/{}", self.0.channel.body["salesChannel"]["navigationCategoryId"].text()),
                all,
            ),
            (text, all) => {
                criteria["search"] = text.into();
                ("/search".to_owned(), all)
            }
        };
        if !categories.is_empty() {
            filters.push(self.in_categories(categories).await?);
        }
        if !filters.is_empty() {
            criteria["filter"] = filters.into();
        }
        if let Some(order) = order_key(query.sort) {
            criteria["order"] = order.into();
        }
        let bounded = |currency: &str| {
            let mut criteria = criteria.clone();
            for (name, bound) in [("min-price", query.min_price), ("max-price", query.max_price)] {
                bound.into_iter().for_each(|bound| criteria[name] = money::major(bound, currency).into());
            }
            criteria
        };
        let assumed = bounded(&self.0.channel.currency);
        let mut listing = self.read_products(&path, assumed.clone()).await?;
        let context = self.0.context().await?;
        // A customer's currency may have other decimals than the channel's.
        if bounded(&context.currency) != assumed {
            listing = self.read_products(&path, bounded(&context.currency)).await?;
        }
        let total = listing["total"].as_u64().ok_or(ShopError::Unreadable)?;
        let mut products = self.group(listing["elements"].each(), context);
        // A hit is any one member of its family.
        for product in &mut products {
            product.is_partial = product.variant(&product.id).is_none();
        }
        Ok(Window { products, total: Some(total), has_more: total > u64::from(window + 1) * MAX_LIMIT as u64 })
    }

    /// The families of the rows in which any of these fields has one of its values.
    async fn families(&self, fields: &[(&str, &[String])], expected: usize) -> Result<Vec<Product>> {
        let filters =
            Vec::from_iter(fields.iter().filter(|(_, it)| !it.is_empty()).map(|(field, it)| any_of(field, it)));
        if filters.is_empty() {
            return Ok(Vec::new());
        }
        let filter = either(filters.into_iter());
        let page = |page: usize| {
            let criteria = json!({
                "filter": [filter], "limit": MAX_LIMIT, "page": page, "total-count-mode": if page == 1 { "exact" } else { "none" },
                "sort": [{ "field": "parentId", "order": "ASC" }, { "field": "productNumber", "order": "ASC" }],
                "associations": { "options": { "associations": { "group": {} } } },
            });
            self.read_products("/product", criteria)
        };
        let mut pages = try_join_all((1..=expected.div_ceil(FAMILIES_PER_PAGE).clamp(1, 4)).map(page)).await?;
        let needed = (pages[0]["total"].count().unwrap_or(0) as usize).div_ceil(MAX_LIMIT);
        pages.extend(try_join_all((pages.len() + 1..=needed.min(MAX_VARIANT_PAGES)).map(page)).await?);

        let rows = || pages.iter().flat_map(|page| page["elements"].each());
        let (mut families, is_cut) = (self.group(rows(), self.0.context().await?), needed > MAX_VARIANT_PAGES);
        let last = rows().last().map(|row| row["parentId"].text());
        for family in families.iter_mut().filter(|_| is_cut) {
            family.is_partial = family.variants.is_empty() || Some(&family.id) == last.as_ref();
        }
        Ok(families)
    }

    async fn read_products(&self, path: &str, mut criteria: Value) -> Result<Value> {
        criteria["includes"] = includes(&FIELDS);
        let (api, customer) = (self.0, self.0.customer_token());
        let mut request = api.request(Method::POST, path, api.pricing_token.as_deref(), &criteria);
        request.headers.push((HeaderName::from_static("sw-include-seo-urls"), HeaderValue::from_static("1")));
        // A customer's context says which currency the prices are in, and is read side by side.
        let (_, found) =
            tokio::try_join!(api.context(), api.send_read(request, customer.as_slice(), api.shopper.catalog_cache))?;
        found.ok()
    }

    /// Parents and variants come side by side, and no cart takes a parent.
    fn group<'a>(&self, rows: impl Iterator<Item = &'a Value>, context: &Context) -> Vec<Product> {
        let mut families = IndexMap::new();
        for row in rows {
            let id = row["parentId"].filled().unwrap_or_else(|| row["id"].text());
            let family = families.entry(id.clone()).or_insert_with(|| self.product(id, row, context));
            if row["childCount"].count().unwrap_or(0) > 0 {
                family.sku = row["productNumber"].filled();
            } else {
                family.variants.extend(Self::variant(row, &context.currency));
            }
        }
        families.into_values().collect()
    }

    fn product(&self, id: String, row: &Value, context: &Context) -> Product {
        let path = row["seoUrls"].each().find(|url| url["isCanonical"] == true).map(|url| url["seoPathInfo"].text());
        Product {
            id,
            title: translated(row, "name").unwrap_or_default(),
            description: translated(row, "description").unwrap_or_default(),
            url: path.and_then(|path| self.0.storefront_link(&path)),
            image: web_url(&row["cover"]["media"]["url"].text()),
            is_net: context.body["context"]["taxState"] == "net",
            ..Product::default()
        }
    }

    fn variant(row: &Value, currency: &str) -> Option<Variant> {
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
            price: amount(&charged["unitPrice"], currency)?,
            list_price: amount(&charged["listPrice"]["price"], currency),
            tiers: further
                .iter()
                .filter_map(|(start, it)| Some((*start, amount(&it["unitPrice"], currency)?)))
                .collect(),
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

fn either(filters: impl Iterator<Item = Value>) -> Value {
    json!({ "type": "multi", "operator": "or", "queries": Value::from_iter(filters) })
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

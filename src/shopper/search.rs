//! `search_catalog`. The shop finds a window of hits, which is then filtered and ordered by what each hit shows.

use std::cmp::Reverse;

use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{Context, Filters, Pagination, PriceFilter};
use super::{Error, ShopperCall, product, ucp};
use crate::platform::commerce::{Category, Notice, Product, Query, Shop, Sort, Variant, Window};

/// How far one call looks for hits that pass the price filter.
const MAX_WINDOWS: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchRequest {
    query: String,
    filters: Filters,
    sort: Sort,
    pagination: Pagination,
    context: Context,
}

pub async fn search(call: &ShopperCall, request: SearchRequest) -> Result<Value, Error> {
    let SearchRequest { query: text, filters: Filters { categories: names, price }, sort, pagination, context } =
        request;
    let start = pagination.position()?.unwrap_or_default();
    let shop = call.browse(&context).await?;
    let mut notices = Vec::new();
    let categories = category_ids(&*shop, &names, &mut notices).await?;
    let page = if categories.is_empty() && !names.is_empty() {
        Page { total: Some(0), ..Page::default() }
    } else {
        let query = Query { text: text.clone(), categories, min_price: price.min, max_price: price.max, sort };
        find(&*shop, query, start, pagination.limit() as usize).await?
    };
    let currency = shop.currency().await?;
    notices.splice(..0, call.currency_notice(&context, currency));
    notices.extend(product::notices(&page.products));
    let hits = page.products.iter().filter_map(|it| Some(product::hit(it, shown(it, &text, price)?, currency)));
    let members = json!({ "products": Value::from_iter(hits), "pagination": ucp::pagination(page.next, page.total) });
    Ok(ucp::result(members, &notices))
}

/// A category may be given by its id or its name.
async fn category_ids(shop: &dyn Shop, names: &[String], notices: &mut Vec<Notice>) -> Result<Vec<String>, Error> {
    fn find<'a>(level: &'a [Category], name: &str) -> Option<&'a Category> {
        let here = level.iter().find(|it| it.id == name || it.name.to_lowercase() == name.to_lowercase());
        here.or_else(|| level.iter().find_map(|category| find(&category.children, name)))
    }
    let tree = if names.is_empty() { Vec::new() } else { shop.catalog().categories().await? };
    let mut ids = Vec::new();
    for name in names {
        match find(&tree, name) {
            Some(category) => ids.push(category.id.clone()),
            None => notices
                .push(Notice::error("not_found", format!("There is no category \"{name}\". See list_categories."))),
        }
    }
    Ok(ids)
}

#[derive(Default)]
struct Page {
    products: Vec<Product>,
    /// A window, and an offset in it.
    next: Option<(u32, u32)>,
    total: Option<u64>,
}

async fn find(
    shop: &dyn Shop,
    query: Query,
    (mut number, mut offset): (u32, u32),
    limit: usize,
) -> Result<Page, Error> {
    let price = PriceFilter { min: query.min_price, max: query.max_price };
    let is_filtered = price.min.is_some() || price.max.is_some();
    let needs_prices = is_filtered || matches!(query.sort, Sort::PriceAsc | Sort::PriceDesc);
    let mut page = Page::default();
    for _ in 0..MAX_WINDOWS {
        let Window { mut products, total, has_more } = window(shop, &query, number).await?;
        if needs_prices {
            shop.catalog().complete(&mut products).await?;
            products.retain(|product| shown(product, &query.text, price).is_some());
        }
        arrange(&mut products, &query, price);
        let found = products.len();
        page.total = if number == 0 && !has_more { Some(found as u64) } else { total.filter(|_| !is_filtered) };

        let wanted = limit - page.products.len();
        page.products.extend(products.into_iter().skip(offset as usize).take(wanted));
        let end = offset as usize + wanted;
        page.next = if end < found { Some((number, end as u32)) } else { has_more.then_some((number + 1, 0)) };
        match page.next {
            Some(next) if page.products.len() < limit => (number, offset) = next,
            _ => break,
        }
    }
    shop.catalog().complete(&mut page.products).await?;
    Ok(page)
}

/// A shop holds its lower bound against a product's lowest price of any variant and quantity, and so loses hits. The
/// bound is sent only if the result is too long without it.
async fn window(shop: &dyn Shop, query: &Query, number: u32) -> Result<Window, Error> {
    if query.min_price.is_some() && number == 0 {
        let unbounded = shop.catalog().search(&Query { min_price: None, ..query.clone() }, 0).await?;
        if !unbounded.has_more {
            return Ok(unbounded);
        }
    }
    Ok(shop.catalog().search(query, number).await?)
}

/// The variant that a hit shows: the one whose SKU was asked for, or else the featured one within the price bounds.
fn shown<'a>(product: &'a Product, text: &str, price: PriceFilter) -> Option<&'a Variant> {
    let mut admitted = product.variants.iter().filter(|variant| price.admits(variant.price));
    let featured = product::featured(admitted.clone());
    admitted.find(|variant| variant.sku.eq_ignore_ascii_case(text)).or(featured)
}

fn arrange(products: &mut [Product], query: &Query, price: PriceFilter) {
    let price_of = |product: &Product| shown(product, &query.text, price).map(|variant| variant.price);
    match query.sort {
        Sort::Relevance if !query.text.is_empty() => products.sort_by_cached_key(|it| Reverse(fit(it, &query.text))),
        Sort::PriceAsc => products.sort_by_cached_key(price_of),
        Sort::PriceDesc => products.sort_by_cached_key(|product| Reverse(price_of(product))),
        // Hits of several categories may come one category after the other.
        Sort::NameAsc if query.categories.len() > 1 => products.sort_by_cached_key(|it| it.title.to_lowercase()),
        Sort::NameDesc if query.categories.len() > 1 => {
            products.sort_by_cached_key(|it| Reverse(it.title.to_lowercase()))
        }
        _ => {}
    }
}

/// Whether it is the very thing, how many of the words its name has, and how many of those as whole words.
fn fit(product: &Product, text: &str) -> (bool, usize, usize) {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let (asked, name) = (words(text), words(&product.title));
    let is_exact = asked == name || product.is_named(text) || product.variant(text).is_some();
    // Without its plural ending.
    let stem = |word: &str| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned();
    let within = asked.iter().filter(|word| name.iter().any(|own| own.contains(&stem(word))));
    let whole = asked.iter().filter(|word| name.iter().any(|own| stem(own) == stem(word)));
    (is_exact, within.count(), whole.count())
}

//! The catalog as Shopware's product entities. A product with several variants is a parent with children.

use serde_json::{Value, json};

use super::call::Visit;
use super::entity::{HIDDEN, LIVE_VERSION, entity, translate};
use super::prices::Price;
use super::{categories, reference};
use crate::demo::shop::catalog::{Article, Catalog, Language, Product, Text, option_label};
use crate::demo::shop::ids;
use crate::demo::shop::wire::merged;

/// For products without a maximum of their own.
const MAX_PURCHASE: u32 = 100;

/// The Store API's id for a variant or plain product (`101_1`, `108_1`), or for the parent of variants (`101`).
pub fn product_id(sku: &str) -> String {
    ids::stable("product", sku)
}

pub fn find_article<'a>(catalog: &'a Catalog, id: &str) -> Option<Article<'a>> {
    catalog.listed().flat_map(Product::articles).find(|article| product_id(&article.variant.sku) == id)
}

pub fn find_parent<'a>(catalog: &'a Catalog, id: &str) -> Option<&'a Product> {
    catalog.listed().find(|product| parent_id(product).is_some_and(|parent| parent == id))
}

pub fn parent_id(product: &Product) -> Option<String> {
    (product.variants.len() > 1).then(|| product_id(&product.sku))
}

pub fn max_purchase(article: Article) -> u32 {
    article.most().unwrap_or(MAX_PURCHASE).min(MAX_PURCHASE)
}

/// A row that no cart takes.
pub fn parent(visit: &Visit, product: &Product) -> Option<Value> {
    let (id, first) = (parent_id(product)?, product.articles().next()?);
    let children: Value = product.articles().map(|child| article(visit, child)).collect();
    let fields = json!({
        "id": id, "productNumber": product.sku, "childCount": product.variants.len(),
        "children": children,
        "stock": 0, "availableStock": 0, "available": true,
    });
    Some(merged(plain(visit, first), fields))
}

/// A plain product, or a variant. A variant has no texts of its own: they are only in `translated`.
pub fn article(visit: &Visit, article: Article) -> Value {
    let mut row = plain(visit, article);
    let Some(parent) = parent_id(article.product) else { return row };
    let siblings = article.product.articles().map(|sibling| json!({"id": product_id(&sibling.variant.sku)}));
    row[HIDDEN]["parent"] = json!({
        "id": parent, "productNumber": article.product.sku, "children": Value::from_iter(siblings),
    });
    let options: Value = article.variant.options.iter().map(|(key, value)| option(visit, key, value)).collect();
    let fields = json!({
        "parentId": parent, "childCount": null, "name": null, "description": null,
        "options": options, "optionIds": option_ids(article),
    });
    merged(row, fields)
}

fn plain(visit: &Visit, article: Article) -> Value {
    let Article { product, variant } = article;
    let id = product_id(&variant.sku);
    let price = |euro_cents, quantity| Price::of(visit.pricing(), euro_cents, product.tax_rate, quantity).calculated();
    let base_price = price(variant.overridden_price.unwrap_or(variant.price), 1);
    let (tax, delivery_time, manufacturer) =
        (reference::tax(product.tax_rate), reference::delivery_time(), manufacturer(product));
    let trail: Vec<_> =
        visit.catalog.trail(product.category).into_iter().map(|n| categories::tree(visit, n, 0)).collect();
    let cover = cover(visit, product);
    let fields = json!({
        HIDDEN: {"price": base_price["unitPrice"], "cheapestPrice": price(variant.unit_price(u32::MAX), 1)["unitPrice"]},
        "versionId": LIVE_VERSION, "productNumber": variant.sku, "childCount": 0, "active": true,
        "sales": product.sold,
        "displayGroup": ids::stable("display-group", &product.sku),
        "stock": variant.stock, "availableStock": variant.stock, "available": article.available(),
        "isCloseout": !product.backorder, "purchaseSteps": 1, "minPurchase": product.min_purchase,
        "maxPurchase": product.max_purchase, "calculatedMaxPurchase": max_purchase(article),
        "shippingFree": false, "markAsTopseller": false, "isNew": false, "states": ["is-physical"],
        "customFields": {},
    });
    let related = json!({
        "taxId": tax["id"], "tax": tax, "deliveryTimeId": delivery_time["id"],
        "deliveryTime": delivery_time,
        "manufacturerId": manufacturer["id"], "manufacturer": manufacturer,
        "coverId": cover["id"], "cover": cover, "media": [cover],
        "categoryIds": [categories::category_id(product.category)], "categories": [trail.last()],
        "categoryTree": category_ids(visit, product), "categoriesRo": trail,
        "options": [], "properties": [], "children": [], "seoUrls": [],
        "calculatedPrice": base_price,
        "calculatedPrices": Value::from_iter(tiers(article).map(|(cents, n)| price(cents, n))),
        "calculatedCheapestPrice": cheapest_price(visit, product),
    });
    let unset = "parentId parent optionIds propertyIds ean manufacturerNumber unitId unit restockTime purchaseUnit \
                 referenceUnit weight width height length releaseDate streamIds tagIds tags cmsPageId cmsPage \
                 translations configuratorSettings productReviews ratingAverage mainCategories crossSellings \
                 canonicalProductId canonicalProduct streams downloads sortedProperties seoCategory";
    let texts = json!({
        "name": product.name.get(visit.language),
        "description": format!("<p>{}</p>", product.description.get(visit.language).replace('\'', "&#039;")),
        "metaTitle": null, "metaDescription": null, "keywords": null, "packUnit": null,
        "packUnitPlural": null,
    });
    translate(entity("product", &id, merged(fields, related), unset), texts)
}

/// Each tier's price and `quantity`, which is its upper end, but the last tier's start.
fn tiers(Article { variant, .. }: Article<'_>) -> impl Iterator<Item = (i64, u32)> {
    let closed = variant.tiers.iter().map(|next| (variant.unit_price(next.from - 1), next.from - 1));
    closed.chain(variant.tiers.last().map(|last| (last.price, last.from)))
}

/// Over all variants and tiers.
fn cheapest_price(visit: &Visit, product: &Product) -> Value {
    let offers = product.articles().map(|article| (article.variant.unit_price(u32::MAX), &article.variant.sku));
    let Some((lowest, sku)) = offers.min() else { return Value::Null };
    let extra = json!({
        "hasRange": product.articles().any(|article| article.variant.price != lowest),
        "variantId": product_id(sku), "apiAlias": "calculated_cheapest_price",
    });
    merged(Price::of(visit.pricing(), lowest, product.tax_rate, 1).calculated(), extra)
}

pub fn category_ids(visit: &Visit, product: &Product) -> Value {
    visit.catalog.trail(product.category).into_iter().map(categories::category_id).collect()
}

pub fn manufacturer(product: &Product) -> Value {
    let id = ids::stable("manufacturer", &product.brand);
    let bare =
        entity("product_manufacturer", &id, json!({"versionId": LIVE_VERSION}), "mediaId media link translations");
    translate(bare, json!({"name": product.brand, "description": null}))
}

fn cover(visit: &Visit, product: &Product) -> Value {
    let media = media(visit, product);
    let fields = json!({
        "versionId": LIVE_VERSION, "productId": product_id(&product.sku), "position": 1,
        "mediaId": media["id"], "media": media,
    });
    entity("product_media", &ids::stable("cover", &product.sku), fields, "")
}

pub fn media(visit: &Visit, product: &Product) -> Value {
    let fields = json!({
        "mimeType": "image/svg+xml", "fileExtension": "svg", "fileName": product.sku,
        "url": product.image_url(visit.shop_url), "path": format!("media/{}.svg", product.sku),
        "thumbnails": [], "hasFile": true, "private": false,
    });
    let bare = entity(
        "media",
        &ids::stable("media", &product.sku),
        fields,
        "fileSize metaData uploadedAt translations config",
    );
    translate(bare, json!({"alt": product.name.get(visit.language), "title": null}))
}

pub fn option_ids(article: Article) -> Vec<String> {
    article.variant.options.iter().map(|(key, value)| option_id(key, value)).collect()
}

fn option_id(key: &str, value: &Text) -> String {
    ids::stable(key, value.get(Language::English))
}

pub fn option(visit: &Visit, key: &str, value: &Text) -> Value {
    let group = option_group(visit, key);
    let fields = json!({"groupId": group["id"], "group": group, "position": 1});
    let bare = entity("property_group_option", &option_id(key, value), fields, "colorHexCode mediaId media");
    named(visit, bare, value.get(visit.language))
}

pub fn option_group(visit: &Visit, key: &str) -> Value {
    let fields = json!({
        "displayType": "text", "sortingType": "alphanumeric", "position": 1, "filterable": true,
        "visibleOnProductDetailPage": true,
    });
    let bare = entity("property_group", &ids::stable("option-group", key), fields, "description options");
    named(visit, bare, option_label(key, visit.language))
}

/// Outside the default language, only `translated` has the name.
fn named(visit: &Visit, entity: Value, name: &str) -> Value {
    merged(translate(entity, json!({"name": name})), json!({"name": visit.language.pick(Some(name), None)}))
}

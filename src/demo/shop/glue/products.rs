//! Abstract and concrete products, their prices, stock and images.

use serde_json::{Map, Value, json};

use super::call::Call;
use super::categories;
use super::document::{self, Resource};
use super::error::{Error, Result};
use crate::demo::shop::catalog::{Article, Product, option_label};
use crate::demo::shop::pricing::{Currency, Pricing};
use crate::demo::shop::wire::{merged, php_map};

const ABSTRACT_PARTS: [&str; 3] =
    ["abstract-product-prices", "abstract-product-availabilities", "abstract-product-image-sets"];
const CONCRETE_PARTS: [&str; 3] =
    ["concrete-product-prices", "concrete-product-availabilities", "concrete-product-image-sets"];

pub fn get_abstract(call: &Call, sku: &str) -> Result {
    let product = call.catalog.product(sku).ok_or_else(|| Error::new(404, "301", "Abstract product is not found."))?;
    Ok(document::one(call, 200, abstract_product(call, product)))
}

pub fn get_concrete(call: &Call, sku: &str) -> Result {
    let article = call.catalog.article(sku).ok_or_else(|| Error::new(404, "302", "Concrete product is not found."))?;
    Ok(document::one(call, 200, concrete_product(call, article)))
}

pub fn get_abstract_part(call: &Call, sku: &str, name: &str) -> Result {
    let parts = call.catalog.product(sku).map(|product| abstract_parts(call, product));
    part(call, parts, ABSTRACT_PARTS.iter().position(|part| *part == name), ["307", "305", "303"])
}

pub fn get_concrete_part(call: &Call, sku: &str, name: &str) -> Result {
    let parts = call.catalog.article(sku).map(|article| concrete_parts(call, article));
    part(call, parts, CONCRETE_PARTS.iter().position(|part| *part == name), ["308", "306", "304"])
}

/// Prices, availability or images, as a list of one.
fn part(call: &Call, parts: Option<[Resource; 3]>, index: Option<usize>, codes: [&'static str; 3]) -> Result {
    const MISSING: [&str; 3] =
        ["Can't find product prices.", "Availability is not found.", "Can't find product image sets."];
    let index = index.ok_or_else(Error::no_route)?;
    let parts = parts.ok_or_else(|| Error::new(404, codes[index], MISSING[index]))?;
    Ok(document::many(call, parts.into_iter().nth(index)))
}

/// With whatever the request includes.
pub fn abstract_product(call: &Call, product: &Product) -> Resource {
    let variants = || product.articles().map(|article| bare_concrete(call, article).with_parent(call, product));
    bare_abstract(call, product).relate(call, "concrete-products", variants)
}

pub fn concrete_product(call: &Call, article: Article) -> Resource {
    bare_concrete(call, article).relate(call, "abstract-products", || [abstract_product(call, article.product)])
}

impl Resource {
    fn with_parent(self, call: &Call, product: &Product) -> Self {
        self.relate(call, "abstract-products", || [bare_abstract(call, product)])
    }

    fn with_parts(self, call: &Call, names: [&'static str; 3], parts: [Self; 3]) -> Self {
        names.into_iter().zip(parts).fold(self, |resource, (name, part)| resource.relate(call, name, || [part]))
    }
}

fn bare_abstract(call: &Call, product: &Product) -> Resource {
    let mut choices = Map::new();
    let mut variants = Map::new();
    for Article { variant, .. } in product.articles() {
        for (key, value) in &variant.options {
            let value = Value::from(value.get(call.language));
            if let Value::Array(values) = choices.entry(key).or_insert(json!([]))
                && !values.contains(&value)
            {
                values.push(value);
            }
        }
        // One level per option, such as `size:M`, then `color:Blue`.
        let mut steps = variant.options.iter().map(|(key, value)| format!("{key}:{}", value.get(call.language)));
        if let Some(first) = steps.next() {
            let leaf = steps.fold(variants.entry(first).or_insert(Value::Null), |level, step| &mut level[step]);
            *leaf = json!({"id_product_concrete": variant.sku});
        }
    }
    let skus: Vec<_> = product.articles().map(|article| &article.variant.sku).collect();
    let attributes = json!({
        "sku": product.sku,
        "merchantReference": null,
        "attributes": {"brand": product.brand},
        "superAttributes": php_map(choices.clone()),
        "attributeMap": {
            "product_concrete_ids": skus, "super_attributes": php_map(choices),
            "attribute_variants": php_map(variants),
        },
        "url": product_url(call, product),
    });
    let category = || call.catalog.category(product.category).map(|category| categories::resource(call, category));
    Resource::new("abstract-products", &product.sku, merged(attributes, texts(call, product)))
        .with_parts(call, ABSTRACT_PARTS, abstract_parts(call, product))
        .relate(call, "category-nodes", category)
}

fn bare_concrete(call: &Call, article: Article) -> Resource {
    let Article { product, variant } = article;
    let attributes = json!({
        "sku": variant.sku,
        "isDiscontinued": false,
        "discontinuedNote": null,
        "productAbstractSku": product.sku,
        "attributes": merged(json!({"brand": product.brand}), options(call, article).into()),
    });
    Resource::new("concrete-products", &variant.sku, merged(attributes, texts(call, product))).with_parts(
        call,
        CONCRETE_PARTS,
        concrete_parts(call, article),
    )
}

fn options(call: &Call, article: Article) -> Map<String, Value> {
    article.variant.options.iter().map(|(key, value)| (key.clone(), value.get(call.language).into())).collect()
}

/// What an abstract product and its variants have in common.
fn texts(call: &Call, product: &Product) -> Value {
    let (name, description) = (product.name.get(call.language), product.description.get(call.language));
    let keys: Vec<_> = product.variants.iter().take(1).flat_map(|v| v.options.keys()).map(String::as_str).collect();
    let labels = keys.iter().chain(&["brand"]).map(|key| (*key, option_label(key, call.language)));
    json!({
        "averageRating": null, "reviewCount": 0, "name": name, "description": description,
        "superAttributesDefinition": keys, "attributeNames": Value::from_iter(labels),
        "metaTitle": name, "metaKeywords": product.brand, "metaDescription": description,
    })
}

pub fn product_url(call: &Call, product: &Product) -> String {
    format!("/{}/{}-{}", call.language.code(), product.name.slug(call.language), product.sku)
}

fn abstract_parts(call: &Call, product: &Product) -> [Resource; 3] {
    let stock: u32 = product.articles().map(|article| article.variant.stock).sum();
    // API Platform gives a decimal string where legacy Glue gives a number; here each is seen on one route.
    let availability = json!({
        "availability": product.articles().any(Article::available),
        "quantity": format!("{stock}.0000000000"),
    });
    let prices = cheapest(product).map(|article| prices(call, article)).unwrap_or_default();
    parts("abstract-products", &product.sku, ABSTRACT_PARTS, [prices, availability, image_sets(call, product)])
}

fn concrete_parts(call: &Call, article: Article) -> [Resource; 3] {
    let Article { product, variant } = article;
    let availability = json!({
        "availability": article.available(), "quantity": variant.stock,
        "isNeverOutOfStock": product.backorder,
    });
    let attributes = [prices(call, article), availability, image_sets(call, product)];
    parts("concrete-products", &variant.sku, CONCRETE_PARTS, attributes)
}

fn parts(parent: &str, sku: &str, names: [&'static str; 3], mut attributes: [Value; 3]) -> [Resource; 3] {
    std::array::from_fn(|i| {
        Resource::new(names[i], sku, attributes[i].take()).at(format!("/{parent}/{sku}/{}", names[i]))
    })
}

/// The variant whose price stands for the abstract product.
pub fn cheapest(product: &Product) -> Option<Article<'_>> {
    product.articles().min_by_key(|article| article.variant.price)
}

fn prices(call: &Call, Article { product, variant }: Article) -> Value {
    let amount = |euro_cents, net| Pricing { net, ..call.pricing }.price(euro_cents, product.tax_rate);
    let tiers = variant.tiers.iter().map(|tier| {
        json!({
            "netAmount": amount(tier.price, true), "grossAmount": amount(tier.price, false),
            "quantity": tier.from,
        })
    });
    let (price, net) = (call.pricing.price(variant.price, product.tax_rate), call.pricing.net);
    json!({
        "price": price,
        "prices": [{
            "priceTypeName": "DEFAULT", "netAmount": net.then_some(price),
            "grossAmount": (!net).then_some(price),
            "currency": currency(call.pricing.currency), "volumePrices": Value::from_iter(tiers),
        }],
    })
}

pub fn currency(currency: &Currency) -> Value {
    json!({"code": currency.code, "name": currency.name, "symbol": currency.symbol})
}

pub fn images(call: &Call, product: &Product) -> Value {
    let url = product.image_url(call.shop_url);
    json!([{"externalUrlSmall": url, "externalUrlLarge": url}])
}

fn image_sets(call: &Call, product: &Product) -> Value {
    json!({"imageSets": [{"name": "default", "images": images(call, product)}]})
}

//! A product in UCP's form: as a short hit, or in detail.

use serde_json::{Value, json};

use super::html::plain;
use super::ucp;
use crate::platform::commerce::{Level, Notice, Product, Variant};

/// A hit's description gets the room that is left, up to its own limit.
const HIT_BYTES: usize = 780;
const TEASER_BYTES: usize = 140;
const DESCRIPTION_BYTES: usize = 2000;

/// `shown` stands for the whole product.
pub fn hit(product: &Product, shown: &Variant, currency: &str) -> Value {
    let mut hit = outline(product, currency, vec![brief_variant(product, shown, currency)]);
    if product.is_partial {
        hit["metadata"] = json!({ "has_more_variants": true });
    } else if product.variants.len() > 1 {
        hit["metadata"] = json!({ "variant_count": product.variants.len() });
    }
    let mut hit = ucp::without_nulls(hit);
    // A quote takes two bytes in JSON.
    let text = plain(&product.description).replace(['"', '\\'], "'");
    hit["description"]["plain"] = cut(&text, HIT_BYTES.saturating_sub(hit.to_string().len()).min(TEASER_BYTES)).into();
    hit
}

pub fn detail(product: &Product, currency: &str, variants: Vec<Value>) -> Value {
    let mut detail = outline(product, currency, variants);
    detail["description"]["plain"] = cut(&plain(&product.description), DESCRIPTION_BYTES).into();
    detail
}

fn outline(product: &Product, currency: &str, variants: Vec<Value>) -> Value {
    let prices = product.variants.iter().map(|variant| variant.price);
    let [min, max] = [prices.clone().min(), prices.max()].map(|amount| price(amount.unwrap_or(0), currency));
    json!({
        "id": product.id,
        "title": product.title,
        "description": { "plain": "" },
        "url": product.url,
        "price_range": { "min": min, "max": max },
        "media": product.image.as_ref().map(|url| json!([{ "type": "image", "url": url }])),
        "variants": variants,
    })
}

fn brief_variant(product: &Product, variant: &Variant, currency: &str) -> Value {
    let status = match (variant.is_available, variant.stock) {
        (false, _) => "out_of_stock",
        (true, Some(0)) => "backorder",
        (true, _) => "in_stock",
    };
    json!({
        "id": variant.id,
        "title": product.title_of(variant),
        "description": { "plain": "" },
        "price": price(variant.price, currency),
        "availability": { "available": variant.is_available, "status": status },
    })
}

pub fn variant(product: &Product, variant: &Variant, currency: &str) -> Value {
    let mut whole = brief_variant(product, variant, currency);
    let options = variant.options.iter().map(|(name, label)| json!({ "name": name, "label": label }));
    let tiers = variant.tiers.iter().map(|(from, amount)| json!({ "min_quantity": from, "amount": amount }));
    whole["sku"] = variant.sku.as_str().into();
    whole["list_price"] = variant.list_price.filter(|list| *list > variant.price).map(|it| price(it, currency)).into();
    whole["options"] = (!variant.options.is_empty()).then(|| Value::from_iter(options)).into();
    whole["metadata"] = json!({
        "stock": variant.stock,
        "min_quantity": variant.min_quantity,
        "max_quantity": variant.max_quantity.filter(|most| variant.is_available && Some(*most) != variant.stock),
        "quantity_prices": (!variant.tiers.is_empty()).then(|| Value::from_iter(tiers)),
    });
    whole
}

/// The cheapest that can be bought, or else the cheapest.
pub fn featured<'a>(variants: impl IntoIterator<Item = &'a Variant>) -> Option<&'a Variant> {
    variants.into_iter().min_by_key(|variant| (!variant.is_available, variant.price))
}

/// What a reader has to know about the prices and variants of `products`.
pub fn notices(products: &[Product]) -> Vec<Notice> {
    let net = products.iter().any(|product| product.is_net).then_some("Prices leave out tax, which the cart adds.");
    let partial = products.iter().filter(|product| product.is_partial).map(|Product { title, .. }| {
        let text = format!("{title} has more variants than could be read, so its prices and options are not complete.");
        Notice::warning("variants_incomplete", text)
    });
    net.map(|text| Notice::new(Level::Info, "net_prices", text)).into_iter().chain(partial).collect()
}

fn price(amount: i64, currency: &str) -> Value {
    json!({ "amount": amount, "currency": currency })
}

/// At a word's end.
fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))];
    match start.rsplit_once(' ').map_or(start, |(words, _)| words) {
        "" => String::new(),
        words => format!("{words}…"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_description_gives_way_to_long_links() {
        let product = Product {
            id: "a".repeat(32),
            title: "Alpine Expedition Tent".into(),
            description: "Zwölf \"große\" Wörter. ".repeat(200),
            url: Some(format!("https://shop.example.com/{}", "p".repeat(60))),
            image: Some(format!("https://shop.example.com/media/{}.jpg", "m".repeat(70))),
            variants: vec![Variant { id: "b".repeat(32), price: 124_900, ..Variant::default() }; 2],
            ..Product::default()
        };
        let hit = hit(&product, &product.variants[0], "EUR");
        assert!(hit.to_string().len() < 800 && hit["description"]["plain"].as_str().unwrap().ends_with('…'), "{hit}");
    }
}

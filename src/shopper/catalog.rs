//! `lookup_catalog`, `get_product` and `list_categories`.

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{Context, Filters, Unused};
use super::{Error, ShopperCall, product, ucp};
use crate::platform::commerce::{Level, Notice, Product, Variant};

const MAX_VARIANTS: usize = 40;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LookupRequest {
    ids: Vec<String>,
    filters: Filters,
    context: Context,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProductRequest {
    id: String,
    selected: Vec<Selected>,
    /// The names of options, the most important first.
    preferences: Vec<String>,
    #[serde(rename = "filters")]
    _filters: Unused,
    context: Context,
}

#[derive(Clone, Deserialize, serde::Serialize)]
struct Selected {
    name: String,
    label: String,
}

impl Selected {
    fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.to_lowercase()
    }

    fn fits(&self, variant: &Variant) -> bool {
        variant
            .options
            .iter()
            .any(|(name, label)| self.is_named(name) && label.to_lowercase() == self.label.to_lowercase())
    }
}

pub async fn lookup(call: &ShopperCall, request: LookupRequest) -> Result<Value, Error> {
    if !request.filters.categories.is_empty() {
        return Err(Error::BadArguments("Only search_catalog filters by `categories`.".into()));
    }
    let shop = call.browse(&request.context).await?;
    let ids = Vec::from_iter(request.ids.into_iter().filter(|id| !id.is_empty()).collect::<IndexSet<_>>());
    let products = shop.catalog().products(&ids).await?;
    let currency = shop.currency().await?;
    let mut notices = Vec::from_iter(call.currency_notice(&request.context, currency));
    notices.extend(product::notices(&products));

    // By product and variant, the ids that led there.
    let mut found = IndexMap::<&str, (&Product, IndexMap<&str, (&Variant, Vec<Value>)>)>::new();
    for id in &ids {
        let exact = products.iter().find_map(|it| Some((it, it.variant(id)?, "exact")));
        let family = products.iter().find(|product| product.is_named(id));
        let featured = family.and_then(|it| Some((it, product::featured(&it.variants)?, "featured")));
        match exact.or(featured) {
            Some((product, variant, kind)) if request.filters.price.admits(variant.price) => {
                let (_, variants) = found.entry(&product.id).or_insert((product, IndexMap::new()));
                variants.entry(&variant.id).or_insert((variant, Vec::new())).1.push(json!({ "id": id, "match": kind }));
            }
            Some(_) => {}
            None => notices.push(Notice::new(Level::Info, "not_found", id)),
        }
    }
    let entries = found.into_values().map(|(product, variants)| {
        let variants = variants.into_values().map(|(variant, inputs)| {
            let mut variant = product::variant(product, variant, currency);
            variant["inputs"] = inputs.into();
            variant
        });
        product::detail(product, currency, variants.collect())
    });
    Ok(ucp::result(json!({ "products": Value::from_iter(entries) }), &notices))
}

pub async fn get_product(call: &ShopperCall, request: ProductRequest) -> Result<Value, Error> {
    let ProductRequest { id, selected, preferences, context, .. } = request;
    let shop = call.browse(&context).await?;
    let products = if id.is_empty() { Vec::new() } else { shop.catalog().products(std::slice::from_ref(&id)).await? };
    let product = products.iter().find(|product| !product.variants.is_empty());
    let product = product.ok_or(Error::NotFound("There is no such product. Find one with search_catalog."))?;
    let currency = shop.currency().await?;
    let mut notices = Vec::from_iter(call.currency_notice(&context, currency));
    notices.extend(product::notices(std::slice::from_ref(product)));

    let selected = relax(product, selected, &preferences, &mut notices);
    let mut variants: Vec<_> = product.variants.iter().filter(|it| selected.iter().all(|one| one.fits(it))).collect();
    variants.sort_by_key(|variant| {
        (variant.id != id && !variant.sku.eq_ignore_ascii_case(&id), !variant.is_available, variant.price)
    });
    if variants.len() > MAX_VARIANTS {
        let text = format!("These are {MAX_VARIANTS} of {} variants. Narrow them with `selected`.", variants.len());
        notices.push(Notice::new(Level::Info, "more_variants", text));
    }
    let variants = variants.iter().take(MAX_VARIANTS).map(|it| product::variant(product, it, currency));
    let mut detail = product::detail(product, currency, variants.collect());
    detail["options"] = options(product, &selected).into();
    detail["selected"] = (!selected.is_empty()).then(|| json!(selected)).into();
    Ok(ucp::result(json!({ "product": detail }), &notices))
}

pub async fn list_categories(call: &ShopperCall, context: Context) -> Result<Value, Error> {
    let categories = call.browse(&context).await?.catalog().categories().await?;
    Ok(ucp::result(json!({ "categories": categories }), &[]))
}

/// Drops the least important choices until some variant has all that are left.
fn relax(
    product: &Product,
    mut selected: Vec<Selected>,
    preferences: &[String],
    notices: &mut Vec<Notice>,
) -> Vec<Selected> {
    selected.sort_by_key(|one| preferences.iter().position(|name| one.is_named(name)).unwrap_or(usize::MAX));
    while !product.variants.iter().any(|variant| selected.iter().all(|one| one.fits(variant)))
        && let Some(Selected { name, label }) = selected.pop()
    {
        let text = format!("No variant has {name} \"{label}\" together with the other choices, so it was left out.");
        notices.push(Notice::warning("option_unavailable", text));
    }
    selected
}

/// Each value says whether it exists, and can be bought, together with the choices for the other options.
fn options(product: &Product, selected: &[Selected]) -> Option<Value> {
    let mut options = IndexMap::<&str, IndexMap<&str, (bool, bool)>>::new();
    for variant in &product.variants {
        for (name, label) in &variant.options {
            let fits = selected.iter().all(|one| one.is_named(name) || one.fits(variant));
            let (exists, available) = options.entry(name).or_default().entry(label).or_default();
            (*exists, *available) = (*exists || fits, *available || (fits && variant.is_available));
        }
    }
    let value = |(label, (exists, available)): (_, &(bool, bool))| json!({ "label": label, "exists": exists, "available": available });
    let all = options
        .iter()
        .map(|(name, values)| json!({ "name": name, "values": Value::from_iter(values.iter().map(value)) }));
    (!options.is_empty()).then(|| all.collect())
}

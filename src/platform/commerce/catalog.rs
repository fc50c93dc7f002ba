//! Products and how they are searched.

use serde::{Deserialize, Serialize};

#[derive(Serialize)]
pub struct Category {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Category>,
}

/// A family of variants. A plain product has one.
#[derive(Clone, Default)]
pub struct Product {
    pub id: String,
    pub sku: Option<String>,
    pub title: String,
    /// May hold HTML.
    pub description: String,
    pub url: Option<String>,
    pub image: Option<String>,
    pub variants: Vec<Variant>,
    /// It may have more variants than these.
    pub is_partial: bool,
    /// Tax comes on top of its prices.
    pub is_net: bool,
}

/// What a cart takes.
#[derive(Clone, Default)]
pub struct Variant {
    pub id: String,
    pub sku: String,
    /// Names with their values, such as size and M.
    pub options: Vec<(String, String)>,
    /// Of one piece, when as few as possible are bought.
    pub price: i64,
    pub list_price: Option<i64>,
    /// The price of one piece from each larger quantity on.
    pub tiers: Vec<(u32, i64)>,
    pub is_available: bool,
    pub stock: Option<u32>,
    pub min_quantity: Option<u32>,
    pub max_quantity: Option<u32>,
}

impl Product {
    pub fn only_variant(&self) -> Option<&Variant> {
        self.variants.first().filter(|_| self.variants.len() == 1)
    }

    pub fn is_named(&self, id: &str) -> bool {
        self.id == id || self.sku.as_ref().is_some_and(|sku| sku.eq_ignore_ascii_case(id))
    }

    pub fn variant(&self, id: &str) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.id == id || variant.sku.eq_ignore_ascii_case(id))
    }

    pub fn title_of(&self, variant: &Variant) -> String {
        Variant::title(&self.title, variant.options.iter().map(|(_, value)| value.clone()))
    }
}

impl Variant {
    /// Such as `Alpine Tent (2 people, Green)`.
    pub fn title(product: &str, values: impl IntoIterator<Item = String>) -> String {
        match Vec::from_iter(values).join(", ").as_str() {
            "" => product.to_owned(),
            values => format!("{product} ({values})"),
        }
    }
}

#[derive(Clone)]
pub struct Query {
    /// Empty for everything.
    pub text: String,
    /// Ids. A hit is in any of them, or below.
    pub categories: Vec<String>,
    pub min_price: Option<i64>,
    pub max_price: Option<i64>,
    pub sort: Sort,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    #[default]
    Relevance,
    PriceAsc,
    PriceDesc,
    NameAsc,
    NameDesc,
    Popularity,
}

/// As many hits as the shop gives at once.
#[derive(Default)]
pub struct Window {
    pub products: Vec<Product>,
    pub total: Option<u64>,
    pub has_more: bool,
}

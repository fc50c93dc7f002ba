//! Carts, and what a shop has to say about them. Stored checkouts hold these types.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Field;

/// Selects a cart in the shop. No client may ever see the token.
#[derive(Clone, Serialize, Deserialize)]
pub struct CartKey {
    pub token: String,
    /// It was made for the signed-in customer.
    pub is_customers: bool,
}

/// What a cart is meant to hold.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    /// Quantities by variant id.
    pub items: IndexMap<String, u32>,
    pub codes: Vec<String>,
}

impl Contents {
    pub fn has_code(&self, code: &str) -> bool {
        self.codes.iter().any(|own| own.to_lowercase() == code.to_lowercase())
    }
}

/// What a cart or an order holds, with the shop's prices.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Basket {
    pub currency: String,
    pub lines: Vec<Line>,
    pub discounts: Vec<Discount>,
    pub shipping: Option<i64>,
    pub tax: i64,
    /// `tax` comes on top of the other amounts. `total` always includes it.
    pub is_net: bool,
    pub total: i64,
    /// What the platform needs to change or order this very cart.
    #[serde(skip)]
    pub handle: String,
    #[serde(skip)]
    pub notices: Vec<Notice>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Line {
    /// The variant's id.
    pub item: String,
    pub title: String,
    pub quantity: u32,
    pub unit_price: i64,
    pub total: i64,
    /// The shop's name for the line.
    #[serde(skip)]
    pub handle: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Discount {
    /// Absent when the shop grants it by itself.
    pub code: Option<String>,
    pub title: String,
    pub amount: i64,
    #[serde(skip)]
    pub handle: String,
}

impl Basket {
    pub fn empty(currency: &str) -> Self {
        Self { currency: currency.to_owned(), ..Self::default() }
    }

    pub fn contents(&self) -> Contents {
        let mut contents = Contents::default();
        for line in &self.lines {
            let quantity = contents.items.entry(line.item.clone()).or_default();
            *quantity = quantity.saturating_add(line.quantity);
        }
        for code in self.discounts.iter().filter_map(|discount| discount.code.as_ref()) {
            if !contents.has_code(code) {
                contents.codes.push(code.clone());
            }
        }
        contents
    }

    pub fn subtotal(&self) -> i64 {
        self.lines.iter().fold(0, |sum, line| sum.saturating_add(line.total))
    }

    pub fn discount(&self) -> i64 {
        self.discounts.iter().fold(0, |sum, discount| sum.saturating_add(discount.amount))
    }

    /// What the total holds besides lines, discounts, shipping and tax: fees, or rounding.
    pub fn rest(&self) -> i64 {
        let parts = [self.subtotal(), self.shipping.unwrap_or(0), if self.is_net { self.tax } else { 0 }];
        parts.into_iter().fold(self.total.saturating_add(self.discount()), i64::saturating_sub)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Notice {
    pub level: Level,
    /// UCP's, where it has one.
    pub code: String,
    pub text: String,
    pub field: Option<Field>,
    /// The variant that it is about.
    pub item: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Warning,
    /// An error that other arguments can mend.
    Recoverable,
    RequiresBuyerReview,
    Unrecoverable,
}

impl Notice {
    pub const GUEST_ORDER: &str = "guest_order";
    pub const PHONE_UNUSED: &str = "phone_unused";

    pub fn new(level: Level, code: &str, text: impl Into<String>) -> Self {
        Self { level, code: code.to_owned(), text: text.into(), field: None, item: None }
    }

    pub fn error(code: &str, text: impl Into<String>) -> Self {
        Self::new(Level::Recoverable, code, text)
    }

    pub fn warning(code: &str, text: impl Into<String>) -> Self {
        Self::new(Level::Warning, code, text)
    }

    pub fn undeliverable(country: &str) -> Self {
        let text = format!("The shop does not serve the country {country}. Ask for another address.");
        Self::error("address_undeliverable", text).at(Field::Address)
    }

    pub fn phone_unused() -> Self {
        let text = "The saved address is used as it is, without the buyer's phone number. To pass that on, send the \
                    address as a destination with `phone_number`.";
        Self::warning(Self::PHONE_UNUSED, text).at(Field::Phone)
    }

    pub fn guests_ruled_out(reason: &str) -> Self {
        let text = format!(
            "The shop's settings rule out a guest order: {reason}. The buyer has to sign in, which list_orders \
             starts, and then needs a new checkout."
        );
        Self::new(Level::Unrecoverable, "identity_required", text)
    }

    pub fn at(self, field: Field) -> Self {
        Self { field: Some(field), ..self }
    }

    pub fn about(self, item: &str) -> Self {
        Self { item: Some(item.to_owned()), ..self }
    }

    pub fn is_error(&self) -> bool {
        !matches!(self.level, Level::Info | Level::Warning)
    }
}

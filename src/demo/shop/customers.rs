//! The two accounts that exist on both platforms.

/// An account with a saved address in Germany and one past order.
#[derive(Debug, PartialEq, Eq)]
pub struct Customer {
    /// Glue's customer reference.
    pub reference: &'static str,
    pub email: &'static str,
    pub password: &'static str,
    pub first_name: &'static str,
    pub last_name: &'static str,
    pub street: &'static str,
    pub house_number: &'static str,
    pub postcode: &'static str,
    pub city: &'static str,
    /// The one article of the past order.
    pub ordered_sku: &'static str,
}

pub const ADA: Customer = Customer {
    reference: "DE--1",
    email: "ada@example.com",
    password: "sample-ada-1",
    first_name: "Ada",
    last_name: "Berg",
    street: "Hafenweg",
    house_number: "4",
    postcode: "20457",
    city: "Hamburg",
    ordered_sku: "108_1",
};

pub const BEN: Customer = Customer {
    reference: "DE--2",
    email: "ben@example.com",
    password: "sample-ben-2",
    first_name: "Ben",
    last_name: "Falk",
    street: "Lindenallee",
    house_number: "12",
    postcode: "50968",
    city: "Köln",
    ordered_sku: "201_1",
};

pub const CUSTOMERS: [&Customer; 2] = [&ADA, &BEN];

/// When both past orders were placed: 2026-03-14, 09:30 UTC.
pub(super) fn past_order_time() -> std::time::SystemTime {
    std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_773_480_600)
}

//! From a buyer's details to an order. Stored checkouts hold these types.

use serde::{Deserialize, Serialize};

use super::{Basket, CartKey, Notice};

/// Named as in UCP. Empty text is absent.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Buyer {
    pub email: String,
    pub first_name: String,
    pub last_name: String,
    pub phone_number: String,
    pub salutation: String,
    pub accepts_privacy_policy: bool,
}

/// Named as in UCP. Empty text is absent.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Address {
    pub id: String,
    pub first_name: String,
    pub last_name: String,
    pub company: String,
    pub street_address: String,
    pub extended_address: String,
    pub postal_code: String,
    pub address_locality: String,
    pub address_region: String,
    pub address_country: String,
    pub phone_number: String,
}

impl Address {
    pub fn is_whole(&self) -> bool {
        let needed = [&self.street_address, &self.postal_code, &self.address_locality, &self.address_country];
        needed.iter().all(|part| !part.is_empty())
    }

    pub fn is_same_place(&self, other: &Self) -> bool {
        Self { id: other.id.clone(), ..self.clone() } == *other
    }
}

/// What a customer's account knows.
#[derive(Clone, Default)]
pub struct Profile {
    pub buyer: Buyer,
    /// The usual one for shipping comes first.
    pub addresses: Vec<Address>,
    pub billing: Option<Address>,
}

/// The details of a checkout so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Draft {
    pub buyer: Buyer,
    pub address: Option<Address>,
    /// The one given, or the account's. Without it, `address` is billed in the buyer's name.
    pub billing: Option<Address>,
    pub shipping: Option<String>,
    pub payment: Option<String>,
}

impl Draft {
    /// The shipping and the billing address, once both are whole. Each has a name and the best phone number.
    pub fn addresses(&self) -> Option<[Address; 2]> {
        let shipping = self.address.as_ref()?;
        // The buyer pays, even if someone else receives.
        let buyers = Address { first_name: String::new(), last_name: String::new(), ..shipping.clone() };
        let both = [shipping, self.billing.as_ref().unwrap_or(&buyers)].map(|address| {
            let or = |own: &String, buyers: &String| if own.is_empty() { buyers.clone() } else { own.clone() };
            Address {
                first_name: or(&address.first_name, &self.buyer.first_name),
                last_name: or(&address.last_name, &self.buyer.last_name),
                phone_number: or(&address.phone_number, &self.buyer.phone_number),
                ..address.clone()
            }
        });
        both.iter().all(Address::is_whole).then_some(both)
    }

    /// The same, once the buyer is known too.
    pub fn addresses_of_known_buyer(&self) -> Option<[Address; 2]> {
        let Buyer { email, first_name, last_name, .. } = &self.buyer;
        self.addresses().filter(|_| [email, first_name, last_name].iter().all(|part| !part.is_empty()))
    }
}

/// Where a checkout stands in the shop. No client may ever see it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    /// The checkout's own copy of the cart.
    pub key: CartKey,
    /// Marks the order, so that it can be found.
    pub reference: String,
    /// A digest of the details that the shop has registered under `key`.
    pub registered: Option<String>,
    /// A digest of the details for which the shop has sent a confirmation e-mail.
    pub unconfirmed: Option<String>,
}

/// The part of a checkout that a notice is about.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Lines,
    Codes,
    Email,
    FirstName,
    LastName,
    Phone,
    PrivacyPolicy,
    Address,
    Billing,
    Shipping,
    Payment,
}

/// A shipping or payment method.
#[derive(Clone, Serialize, Deserialize)]
pub struct Choice {
    pub id: String,
    pub title: String,
    pub description: Option<String>,
    pub price: i64,
    pub is_selected: bool,
}

/// Selects the wanted one. Without a wish, the shop's usual one or else the first.
pub fn choose(choices: &mut [Choice], wanted: Option<&str>, usual: &str) -> Option<Choice> {
    let position = |id: &str| choices.iter().position(|choice| choice.id == id);
    let chosen = choices.get_mut(wanted.map_or(position(usual).or(Some(0)), position)?)?;
    chosen.is_selected = true;
    Some(chosen.clone())
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Quote {
    pub basket: Basket,
    pub shipping: Vec<Choice>,
    pub payment: Vec<Choice>,
    /// An error among them rules out the order.
    pub notices: Vec<Notice>,
}

impl Quote {
    pub fn selected_shipping(&self) -> Option<&Choice> {
        self.shipping.iter().find(|choice| choice.is_selected)
    }

    pub fn selected_payment(&self) -> Option<&Choice> {
        self.payment.iter().find(|choice| choice.is_selected)
    }

    pub fn is_ready(&self) -> bool {
        !self.notices.iter().any(Notice::is_error)
    }
}

pub enum Placement {
    Placed(Placed),
    /// Not placed, since the cart is no longer what was quoted.
    Changed,
    /// Not placed, for this reason.
    Refused(String),
    Unknown,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Placed {
    pub id: String,
    pub number: String,
    pub total: Option<i64>,
    /// Lets a guest read the order. No client may ever see it.
    pub guest_code: Option<String>,
    pub payment: Payment,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Payment {
    NotStarted,
    /// The shop has tried, and it is not tried again.
    Failed,
    /// The buyer has nothing more to do here.
    Arranged,
    /// The buyer pays at this URL.
    At(String),
}

#[derive(Default)]
pub struct Order {
    pub id: String,
    pub number: String,
    pub placed_at: Option<String>,
    /// In the shop's own words.
    pub status: Option<String>,
    pub payment_status: Option<String>,
    pub delivery_status: Option<String>,
    pub is_shipped: bool,
    pub is_canceled: bool,
    pub tracking_codes: Vec<String>,
    pub basket: Basket,
    pub address: Option<Address>,
    pub shipping_method: Option<String>,
    /// Where the customer sees it in the storefront.
    pub url: Option<String>,
}

pub struct Orders {
    /// They may lack their lines.
    pub orders: Vec<Order>,
    pub has_more: bool,
}

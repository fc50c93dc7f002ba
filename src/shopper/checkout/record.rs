//! A checkout in the store: JSON under a version, sealed, since it holds a buyer's details and the shop's tokens.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fingerprint::Fingerprint;
use crate::platform::storefront::{
    Account, Address, Basket, CartKey, Contents, Draft, Fault, Notice, Order, Placed, Progress, Quote,
};
use crate::shopper::arguments::Context;
use crate::shopper::ticket::{now, shop_token};
use crate::shopper::{Shopper, Trip};
use crate::store::{Lock, Space, StoreError};

const VERSION: u8 = 1;
const PURPOSE: &str = "checkout";
/// How long a checkout is kept once it may have an order.
const ORDER_MEMORY: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub const NO_CHECKOUT: Fault = Fault::NotFound(
    "There is no such checkout, or it has expired. If it may have been ordered, have the buyer look for the shop's \
     confirmation before you start another.",
);

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub link: String,
    /// In Unix time. It bounds only a checkout without an order.
    pub expires: u64,
    pub(in crate::shopper) context: Context,
    /// Those that selected the sales channel or store.
    pub headers: Vec<Header>,
    pub owner: Option<Owner>,
    /// The cart that it was copied from, and what that held.
    pub source: Option<(CartKey, Contents)>,
    pub saved_addresses: Vec<Address>,
    pub draft: Draft,
    pub progress: Progress,
    pub quote: Quote,
    pub stage: Stage,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Open,
    /// The quote has changed by itself. A call that orders must not be the first to learn of it.
    Changed,
    /// The buyer has been sent to the page.
    HandedOver,
    /// The order is being sent, at the latest until this Unix time. After that its outcome is unknown.
    Claimed {
        until: u64,
    },
    Placed(Placed),
    Canceled,
}

impl Stage {
    pub const UNKNOWN: Self = Self::Claimed { until: 0 };

    pub fn is_open(&self) -> bool {
        matches!(self, Self::Open | Self::Changed | Self::HandedOver)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Claimed { until } if *until <= now())
    }

    pub fn may_have_order(&self) -> bool {
        matches!(self, Self::Claimed { .. } | Self::Placed(_))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Header(String, String);

impl Header {
    pub fn of((name, value): &(HeaderName, HeaderValue)) -> Self {
        Self(name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    }

    pub fn parse(&self) -> Option<(HeaderName, HeaderValue)> {
        self.0.parse().ok().zip(self.1.parse().ok())
    }
}

/// Lets the page order in the customer's name.
#[derive(Serialize, Deserialize)]
pub struct Owner {
    id: String,
    credential: Header,
    pub sign_in: Option<String>,
}

impl Owner {
    pub fn of(account: &Account) -> Self {
        Self { id: account.id.clone(), credential: Header::of(&account.credential), sign_in: account.sign_in.clone() }
    }

    pub fn account(&self) -> Option<Account> {
        Some(Account { id: self.id.clone(), credential: self.credential.parse()?, sign_in: self.sign_in.clone() })
    }
}

impl Record {
    /// Stands for all that a buyer agrees to. Only the gateway can compute it, so the page's form cannot be forged.
    pub fn review(&self, shopper: &Shopper) -> String {
        let payment = self.quote.selected_payment().map(|method| &method.id);
        let deal = json!([self.link, self.goods(), payment, self.draft.buyer, self.draft.addresses()]);
        shop_token(shopper.keyring.derive("review", deal.to_string().as_bytes()).as_ref())
    }

    pub fn language(&self) -> Option<&str> {
        self.context.language.as_deref()
    }

    /// The lines, their shipping and every amount.
    pub(super) fn goods(&self) -> Value {
        let (basket, shipping) = (&self.quote.basket, self.quote.selected_shipping().map(|method| &method.id));
        let lines = Value::from_iter(basket.lines.iter().map(|line| json!([line.item, line.quantity, line.total])));
        json!([lines, shipping, basket.currency, basket.discount(), basket.shipping, basket.total])
    }

    /// A guest has nothing but the checkout's id to show.
    pub fn order_id<'a>(&'a self, placed: &'a Placed) -> &'a str {
        if self.owner.is_some() && !self.is_guest_order() { &placed.id } else { &self.id }
    }

    fn is_guest_order(&self) -> bool {
        self.quote.notices.iter().any(|notice| notice.code == Notice::GUEST_ORDER)
    }

    /// The quote's basket, with the total that the shop has charged.
    pub fn basket(&self) -> Basket {
        let charged = if let Stage::Placed(placed) = &self.stage { placed.total } else { None };
        Basket { total: charged.unwrap_or(self.quote.basket.total), ..self.quote.basket.clone() }
    }

    pub fn as_order(&self, placed: &Placed) -> Order {
        Order {
            number: placed.number.clone(),
            basket: self.basket(),
            address: self.draft.addresses().map(|[shipping, _]| shipping),
            shipping_method: self.quote.selected_shipping().map(|method| method.title.clone()),
            ..Order::default()
        }
    }
}

/// A record, and what the store held when it was read.
pub struct Checkout {
    pub record: Record,
    stored: Option<Bytes>,
    _lock: Option<Lock>,
}

impl Checkout {
    pub fn new(record: Record) -> Self {
        Self { record, stored: None, _lock: None }
    }
}

impl Trip {
    pub async fn read_checkout(&self, link: &str) -> Result<Checkout, Fault> {
        let stored = self.store.get(Space::Checkout, self.key_of(link)).await?.ok_or(NO_CHECKOUT)?;
        let plain =
            stored.strip_prefix(&[VERSION]).and_then(|it| self.shopper.keyring.open(PURPOSE, link.as_bytes(), it));
        let record = plain.and_then(|plain| serde_json::from_slice::<Record>(&plain).ok());
        let record = record.filter(|it| it.stage.may_have_order() || it.expires > now()).ok_or(NO_CHECKOUT)?;
        Ok(Checkout { record, stored: Some(stored), _lock: None })
    }

    /// Waits until no other call works on it.
    pub(super) async fn hold_checkout(&self, link: &str) -> Result<Checkout, Fault> {
        let lock = self.link.lock("checkout", link).await?;
        let mut checkout = self.read_checkout(link).await?;
        if let (Some(owner), Some(customer)) = (&mut checkout.record.owner, &self.customer) {
            *owner = Owner::of(customer);
        }
        Ok(Checkout { _lock: Some(lock), ..checkout })
    }

    /// Fails if the record has changed since it was read, so that even without its lock it is claimed only once.
    pub(super) async fn save(&self, checkout: &mut Checkout) -> Result<(), Fault> {
        let record = &checkout.record;
        let plain = serde_json::to_vec(record).map_err(|_| Fault::Unreadable)?;
        let sealed = self.shopper.keyring.seal(PURPOSE, record.link.as_bytes(), &plain).ok_or(Fault::Unreadable)?;
        let new = Bytes::from([&[VERSION], sealed.as_slice()].concat());
        let left = Duration::from_secs(record.expires.saturating_sub(now()));
        let lifetime = if record.stage.may_have_order() { ORDER_MEMORY } else { left };
        let (key, expected) = (self.key_of(&record.link), checkout.stored.as_deref());
        if !self.store.swap(Space::Checkout, key, expected, Some(new.clone()), lifetime).await? {
            return Err(StoreError::Unavailable.into());
        }
        checkout.stored = Some(new);
        Ok(())
    }

    fn key_of(&self, link: &str) -> Fingerprint {
        Fingerprint::of("checkout", &[self.shopper.scope.as_bytes(), link.as_bytes()])
    }
}

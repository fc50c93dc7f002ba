//! What the shopper tools need from a platform. Amounts are whole minor units of a currency.

mod cart;
mod catalog;
mod checkout;
pub mod money;
mod visitor;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::store::StoreError;
use crate::upstream::{Answer, SendError};
pub use cart::{Basket, CartKey, Contents, Discount, Level, Line, Notice};
pub use catalog::{Category, Product, Query, Sort, Variant, Window};
pub use checkout::{
    Address, Buyer, Choice, Draft, Field, Order, Orders, Payment, Placed, Placement, Profile, Progress, Quote, choose,
};
pub use visitor::{Account, Effect, Link, Loose, Reply, Visitor, web_url};

pub type Pending<'a, T> = BoxFuture<'a, Result<T, Fault>>;

pub trait Storefront: Sync {
    /// Finds the language and currency that come closest to the visitor's wishes.
    fn enter(&self, visitor: Visitor) -> Pending<'static, Arc<dyn Shop>>;
}

/// A shop as one visitor sees it during one call.
pub trait Shop: Send + Sync {
    fn currency(&self) -> &str;

    fn categories(&self) -> Pending<'_, Vec<Category>>;

    /// One window of hits, counted from 0. The price bounds and the order need only be roughly right.
    fn search<'a>(&'a self, query: &'a Query, window: u32) -> Pending<'a, Window>;

    /// Gives partial products all their variants.
    fn complete<'a>(&'a self, products: &'a mut [Product]) -> Pending<'a, ()>;

    /// The products that these ids or SKUs name, or name a variant of.
    fn products<'a>(&'a self, ids: &'a [String]) -> Pending<'a, Vec<Product>>;

    /// A key that was never used has an empty cart.
    fn read_cart<'a>(&'a self, key: &'a CartKey) -> Pending<'a, Basket>;

    /// Goes as far as the shop allows. A refused item is no fault.
    fn change_cart<'a>(&'a self, key: &'a CartKey, from: &'a Basket, to: &'a Contents) -> Pending<'a, Basket>;

    /// Of the signed-in customer.
    fn profile(&self) -> Pending<'_, Profile>;

    /// Prices the cart of `progress` for `draft`. `progress` must be kept even after a fault.
    fn quote<'a>(&'a self, draft: &'a Draft, progress: &'a mut Progress) -> Pending<'a, Quote>;

    /// Orders what has just been quoted. After a fault there is certainly no order.
    fn place<'a>(&'a self, draft: &'a Draft, progress: &'a Progress, quote: &'a Quote) -> Pending<'a, Placement>;

    /// The order of a checkout. `None` does not prove that there is none.
    fn find_placed<'a>(&'a self, _progress: &'a Progress) -> Pending<'a, Option<Placed>> {
        Box::pin(async { Ok(None) })
    }

    /// Starts a payment that is [`Payment::NotStarted`]. A provider sends the buyer back to `page`.
    fn start_payment<'a>(
        &'a self,
        _placed: &'a Placed,
        _progress: &'a Progress,
        _page: &'a str,
    ) -> Pending<'a, Payment> {
        Box::pin(async { Ok(Payment::Arranged) })
    }

    /// Undoes what an interrupted order has left in the customer's account, and shows whether their login holds.
    fn tidy(&self) -> Pending<'_, ()>;

    /// The customer's orders, newest first. Pages count from 0.
    fn orders(&self, page: u32, limit: u32) -> Pending<'_, Orders>;

    /// One of the customer's orders.
    fn order<'a>(&'a self, id: &'a str) -> Pending<'a, Option<Order>>;

    /// A guest's order as it is now, where the shop tells.
    fn guest_order<'a>(&'a self, _placed: &'a Placed, _draft: &'a Draft) -> Pending<'a, Option<Order>> {
        Box::pin(async { Ok(None) })
    }
}

#[derive(Debug)]
pub enum Fault {
    BadArguments(String),
    /// The id is unknown, has expired, or is someone else's.
    NotFound(&'static str),
    NeedsSignIn,
    LoginLapsed,
    RateLimited(Duration),
    Send {
        error: SendError,
        is_write: bool,
    },
    /// An error status. The answer holds no token.
    Refused {
        answer: Box<Answer>,
        is_write: bool,
    },
    /// The customer's login could not be checked.
    NotSent {
        status: u16,
        message: String,
    },
    /// A success that is not what this platform answers.
    Unreadable,
    Store(StoreError),
    /// A fault whose effect is known, and a sentence that states it.
    Contained(Box<Fault>, &'static str),
}

impl Fault {
    pub fn contained(self, effect: &'static str) -> Self {
        match self {
            Self::Contained(cause, _) => Self::Contained(cause, effect),
            cause => Self::Contained(Box::new(cause), effect),
        }
    }
}

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

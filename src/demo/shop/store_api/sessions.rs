//! What a context token stands for: a context, once something is written to it, and a cart. They are stored apart.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::call::Channel;
use super::cart::Cart;
use super::countries::CountryState;
use super::error::{Error, Result};
use super::methods::{INVOICE, PaymentMethod};
use crate::demo::shop::catalog::Language;
use crate::demo::shop::ids;
use crate::demo::shop::pricing::{Country, Currency, EURO, GERMANY, STANDARD_SHIPPING, ShippingMethod};

/// From the last write to the context. Reads and cart changes do not extend it.
const CONTEXT_LIFETIME: Duration = Duration::from_secs(24 * 3600);
const MAX_CART_TOKEN_LENGTH: usize = 50;

#[derive(Clone)]
pub struct Context {
    pub channel: &'static Channel,
    pub currency: &'static Currency,
    pub language: Language,
    pub country: &'static Country,
    pub state: Option<&'static CountryState>,
    pub shipping: &'static ShippingMethod,
    pub payment: &'static PaymentMethod,
    pub account: Option<String>,
    pub billing_address: Option<String>,
    pub shipping_address: Option<String>,
}

impl Context {
    pub fn new(channel: &'static Channel) -> Self {
        Self {
            channel,
            currency: EURO,
            language: Language::English,
            country: GERMANY,
            state: None,
            shipping: STANDARD_SHIPPING,
            payment: INVOICE,
            account: None,
            billing_address: None,
            shipping_address: None,
        }
    }
}

pub struct Session {
    pub token: String,
    pub context: Context,
    pub cart: Cart,
}

#[derive(Default)]
pub struct Sessions {
    /// By sales channel and token, with the time of expiry.
    contexts: HashMap<(&'static Channel, String), (Context, Instant)>,
    /// By token in lower case, because the database ignores case here.
    carts: HashMap<String, Cart>,
}

impl Sessions {
    /// Any text is a token, the empty one too. An expired one is swapped for a new one on every request.
    pub(super) fn open(&self, channel: &'static Channel, token: String) -> Session {
        let (token, context) = match self.contexts.get(&(channel, token.clone())) {
            Some((context, expiry)) if *expiry > Instant::now() => (token, context.clone()),
            Some(_) => (ids::token(), Context::new(channel)),
            None => (token, Context::new(channel)),
        };
        Session { cart: self.cart(&token), token, context }
    }

    pub(super) fn save_context(&mut self, token: &str, context: Context) {
        self.contexts.insert((context.channel, token.to_owned()), (context, Instant::now() + CONTEXT_LIFETIME));
    }

    /// Says whether there was such a context.
    pub fn expire(&mut self, select: impl Fn(&str, &Context) -> bool) -> bool {
        let selected = self.contexts.iter_mut().filter(|((_, token), (context, _))| select(token, context));
        selected.map(|(_, (_, expiry))| *expiry = Instant::now()).count() > 0
    }

    /// The one token of this account's logins, and whether it is still alive.
    pub(super) fn of_account(&self, channel: &Channel, account: &str) -> Option<(String, bool)> {
        self.contexts.iter().find_map(|((_, token), (context, expiry))| {
            let is_theirs = context.channel == channel && context.account.as_deref() == Some(account);
            is_theirs.then(|| (token.clone(), *expiry > Instant::now()))
        })
    }

    /// Turns a token anonymous and hands over the cart that it held.
    pub(super) fn close(&mut self, channel: &'static Channel, token: &str) -> Cart {
        self.contexts.remove(&(channel, token.to_owned()));
        self.take_cart(token)
    }

    pub(super) fn cart(&self, token: &str) -> Cart {
        self.carts.get(&token.to_lowercase()).cloned().unwrap_or_default()
    }

    pub(super) fn take_cart(&mut self, token: &str) -> Cart {
        self.carts.remove(&token.to_lowercase()).unwrap_or_default()
    }

    pub(super) fn save_cart(&mut self, token: &str, cart: &Cart) -> Result<()> {
        if cart.lines.is_empty() {
            self.take_cart(token);
        } else if token.len() > MAX_CART_TOKEN_LENGTH {
            let detail = "An exception occurred while executing a query: SQLSTATE[22001]: String data, right truncated: \
                          1406 Data too long for column 'token' at row 1";
            return Err(Error::framework(500, detail).set("code", "1406".into()));
        } else {
            self.carts.insert(token.to_lowercase(), cart.clone());
        }
        Ok(())
    }
}

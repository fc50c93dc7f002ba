//! What the gateway still owes a customer's shared context. It is stored before each step, so any later call can settle it.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::StoreApi;
use crate::fingerprint::Fingerprint;
use crate::platform::storefront::{Effect, Fault, Loose};
use crate::store::Space;

const VERSION: u8 = 1;
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// How long PHP may go on with an order after the gateway has stopped waiting.
const AFTERMATH: Duration = Duration::from_secs(5 * 60);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Loan {
    /// By the name that the context's route takes.
    settings: BTreeMap<String, Setting>,
    pub order: Option<SentOrder>,
}

#[derive(Serialize, Deserialize)]
struct Setting {
    earlier: Value,
    /// Each value that the gateway may have left there.
    ours: Vec<Value>,
}

/// An order that may yet empty the basket.
#[derive(Serialize, Deserialize)]
pub(super) struct SentOrder {
    pub reference: String,
    /// The gateway itself has emptied the basket, and has not refilled it yet.
    pub is_returning: bool,
    until: SystemTime,
}

impl SentOrder {
    pub fn has_time_left(&self) -> bool {
        SystemTime::now() < self.until
    }
}

/// All of these need the customer's lock.
impl StoreApi {
    pub(super) async fn loan(&self) -> Result<Loan, Fault> {
        let stored = self.visitor.link.store().get(Space::Checkout, self.loan_key()).await?;
        Ok(stored.and_then(|it| serde_json::from_slice(it.strip_prefix(&[VERSION])?).ok()).unwrap_or_default())
    }

    async fn amend_loan(&self, change: impl FnOnce(&mut Loan)) -> Result<(), Fault> {
        let (store, mut loan) = (self.visitor.link.store(), self.loan().await?);
        change(&mut loan);
        if loan.settings.is_empty() && loan.order.is_none() {
            store.take(Space::Checkout, self.loan_key()).await?;
            return Ok(());
        }
        let record = [vec![VERSION], serde_json::to_vec(&loan).map_err(|_| Fault::Unreadable)?].concat();
        Ok(store.put(Space::Checkout, self.loan_key(), Bytes::from(record), LIFETIME).await?)
    }

    fn loan_key(&self) -> Fingerprint {
        let [channel, customer] = ["salesChannel", "customer"].map(|part| self.context[part]["id"].text());
        Fingerprint::of("loan", &[channel.as_bytes(), customer.as_bytes()])
    }

    /// `None` once the order can no longer touch the basket.
    pub(super) async fn note_order(&self, reference: Option<&str>) -> Result<(), Fault> {
        let until = SystemTime::now() + self.visitor.link.upstream().write_timeout + AFTERMATH;
        self.amend_loan(|loan| {
            loan.order = reference.map(|it| SentOrder { reference: it.to_owned(), is_returning: false, until })
        })
        .await
    }

    pub(super) async fn note_returning(&self, is_returning: bool) -> Result<(), Fault> {
        self.amend_loan(|loan| loan.order.iter_mut().for_each(|order| order.is_returning = is_returning)).await
    }

    /// Comes before the first switch.
    pub(super) async fn borrow_settings(&self, token: &str) -> Result<(), Fault> {
        self.restore_settings(token).await?;
        let now = settings_of(&self.read_context().await?);
        let settings = now.map(|(name, earlier)| (name.to_owned(), Setting { earlier, ours: Vec::new() }));
        self.amend_loan(|loan| loan.settings = settings.into()).await
    }

    pub(super) async fn note_switch(&self, to: &Value) -> Result<(), Fault> {
        self.amend_loan(|loan| loan.settings.iter_mut().for_each(|(name, it)| it.ours.extend(to.get(name).cloned())))
            .await
    }

    /// Leaves what the customer has chosen since.
    pub(super) async fn restore_settings(&self, token: &str) -> Result<(), Fault> {
        let loan = self.loan().await?;
        if loan.settings.is_empty() {
            return Ok(());
        }
        for (name, now) in settings_of(&self.read_context().await?) {
            if let Some(setting) = loan.settings.get(name).filter(|it| it.earlier != now && it.ours.contains(&now)) {
                let body = json!({ name: setting.earlier });
                let reply = self.send((Method::PATCH, "/context"), Some(token), body, Effect::Write).await?;
                // An address or a method that is gone must not hold up the others.
                if reply.status() != 400 {
                    reply.ok()?;
                }
            }
        }
        self.amend_loan(|loan| loan.settings.clear()).await
    }
}

fn settings_of(context: &Value) -> [(&'static str, Value); 4] {
    [
        ("shippingAddressId", &context["customer"]["activeShippingAddress"]),
        ("billingAddressId", &context["customer"]["activeBillingAddress"]),
        ("shippingMethodId", &context["shippingMethod"]),
        ("paymentMethodId", &context["paymentMethod"]),
    ]
    .map(|(name, entity)| (name, entity["id"].clone()))
}

//! An order's payment. A provider's link works once, so the order's own transaction tells how it stands.

use async_trait::async_trait;
use http::Method;
use serde_json::{Value, json};

use super::StoreApi;
use super::orders::{StoreOrders, latest_payment, state};
use crate::client::ShopError;
use crate::platform::commerce::{Details, Payment, Payments, PhpJson, Placed, Progress, Result, web_url};
use crate::write::Guard;

pub(super) struct StorePayments<'a>(pub &'a StoreApi);

#[async_trait]
impl Payments for StorePayments<'_> {
    async fn start(&self, guard: &Guard, progress: &Progress, placed: &Placed, page: &str) -> Result<Payment> {
        let (finish, error) = (format!("{page}?payment=done"), format!("{page}?payment=failed"));
        let body = json!({ "orderId": placed.id, "finishUrl": finish, "errorUrl": error });
        let reply = self.0.write(guard, (Method::POST, "/handle-payment"), self.token(progress), body).await?;
        if !reply.errors().is_empty() {
            return Ok(Payment::Failed);
        }
        match reply.ok()?["redirectUrl"].filled() {
            None => Ok(Payment::Arranged),
            Some(url) if url == finish => Ok(Payment::Arranged),
            Some(url) if url.starts_with(&error) => Ok(Payment::Failed),
            Some(url) => web_url(&url).map(Payment::At).ok_or(ShopError::Unreadable),
        }
    }

    async fn refresh(&self, details: &Details, placed: &Placed) -> Result<Placed> {
        let found = StoreOrders(self.0).of_checkout(placed, details, json!({ "checkPromotion": true })).await?;
        let order = found["orders"]["elements"].each().next().ok_or(ShopError::Unreadable)?;
        Ok(Placed {
            payment: payment_of(order, &placed.payment),
            method: latest_payment(order)["paymentMethodId"].filled(),
            is_method_fixed: found["paymentChangeable"][&placed.id] == false,
            ..placed.clone()
        })
    }

    async fn reopen(&self, guard: &Guard, progress: &Progress, placed: &Placed, method: &str) -> Result<()> {
        let body = json!({ "orderId": placed.id, "paymentMethodId": method });
        self.0.write(guard, (Method::POST, "/order/payment"), self.token(progress), body).await?.ok().map(drop)
    }
}

impl StorePayments<'_> {
    fn token<'a>(&'a self, progress: &'a Progress) -> &'a str {
        self.0.customer_token().unwrap_or(&progress.key.token)
    }
}

/// `known` is what the gateway knows of it, which says more where the transaction has not ended.
pub(super) fn payment_of(order: &Value, known: &Payment) -> Payment {
    match (state(latest_payment(order)).as_deref(), known) {
        _ if state(order).is_some_and(|state| state == "cancelled") => Payment::Arranged,
        (Some("failed" | "cancelled" | "chargeback"), _) => Payment::Failed,
        (Some("in_progress" | "unconfirmed"), Payment::At(_)) | (None | Some("open" | "reminded"), _) => known.clone(),
        (Some("unconfirmed"), _) => Payment::Unconfirmed,
        _ => Payment::Arranged,
    }
}

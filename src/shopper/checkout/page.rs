//! What a person can do on a checkout's page.

use super::edit::edit;
use super::follow_up::{pay, settled, with_current_payment};
use super::order::{Attempt, place};
use super::record::Record;
use super::stage::Event;
use super::store::Checkout;
use crate::shopper::{Error, ShopperCall};

#[derive(Clone)]
pub enum PageAction {
    /// With the form's [`Record::review`].
    Order(String),
    /// Looks again for an order of unknown outcome, or whether the customer's basket is empty now.
    Check,
    OrderAsGuest,
    /// With the payment method, if one was chosen.
    Pay(Option<String>),
}

/// As it is stored.
pub async fn load(call: &ShopperCall, link: &str) -> Result<Record, Error> {
    Ok(Checkout::load(call, link).await?.record)
}

/// For showing it, which changes nothing in the shop.
pub async fn view(call: &ShopperCall, record: Record) -> Record {
    with_current_payment(call, record.clone()).await.unwrap_or(record)
}

pub async fn act(call: &ShopperCall, link: &str, action: PageAction) -> Result<(Attempt, Record), Error> {
    let mut checkout = Checkout::hold(call, link).await?;
    let mut record = checkout.record.clone();
    match action {
        PageAction::Pay(method) if record.stage.was_sent() => {
            drop(checkout);
            Ok((Attempt::Finished, pay(call, &record, method.as_deref()).await?))
        }
        _ if !record.stage.is_open() => {
            drop(checkout);
            Ok((Attempt::Finished, settled(call, link).await?))
        }
        PageAction::Order(review) => {
            let expected = record.review(&call.settings);
            let is_reviewed = aws_lc_rs::constant_time::verify_slices_are_equal(review.as_bytes(), expected.as_bytes());
            if is_reviewed.is_ok() && record.quote.is_ready() {
                place(checkout).await
            } else {
                Ok((Attempt::Outdated, record))
            }
        }
        PageAction::Check | PageAction::OrderAsGuest if !record.quote.basket.is_empty() => {
            let before = record.review(&call.settings);
            if matches!(action, PageAction::OrderAsGuest) {
                (record.is_ordered_as_guest, record.saved_addresses) = (true, Vec::new());
            }
            let wanted = record.quote.cart.contents();
            edit(&mut checkout, record, &wanted).await?;
            // The assistant has not seen these terms.
            if checkout.record.review(&call.settings) != before {
                checkout.record.apply(Event::Differs);
            }
            checkout.save().await?;
            Ok((Attempt::Finished, checkout.record))
        }
        _ => Ok((Attempt::Finished, record)),
    }
}

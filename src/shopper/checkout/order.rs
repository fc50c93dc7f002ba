//! Places a checkout's one order.
//!
//! Under the checkout's lock, the shop is asked again, its answer is held against what was reviewed, and the record is
//! claimed by a compare-and-set. Only then is the order sent. A claim is given back only when it is certain that
//! nothing was ordered.

use super::record::Checkout;
use super::{NOT_ORDERED, Stage, empty_cart, requote};
use crate::platform::storefront::{Fault, Payment, Placed, Placement, Shop};
use crate::shopper::Trip;
use crate::shopper::ticket::now;

/// What the checkout's stage does not tell.
pub enum Attempt {
    /// The stage tells all.
    Made,
    /// What was reviewed no longer holds.
    Outdated,
    Refused(String),
}

impl Trip {
    /// The click on the page, whose form carried `review`. Also returns the stage afterwards.
    pub async fn confirm(&self, link: &str, review: &str) -> Result<(Attempt, Stage), Fault> {
        let mut checkout = self.hold_checkout(link).await?;
        let record = &checkout.record;
        let is_reviewed = aws_lc_rs::constant_time::verify_slices_are_equal(
            review.as_bytes(),
            record.review(&self.shopper).as_bytes(),
        );
        let attempt = match record.stage {
            Stage::Claimed { .. } => {
                self.look_for_order(&mut checkout).await;
                Attempt::Made
            }
            Stage::Placed(_) | Stage::Canceled => Attempt::Made,
            _ if is_reviewed.is_err() || !record.quote.is_ready() => Attempt::Outdated,
            _ => self.place(&mut checkout).await?,
        };
        Ok((attempt, checkout.record.stage))
    }

    /// `checkout` is held, open and ready, and its quote has been reviewed.
    pub(super) async fn place(&self, checkout: &mut Checkout) -> Result<Attempt, Fault> {
        let not_ordered = |fault: Fault| fault.contained(NOT_ORDERED);
        let shop = self.enter_for(&checkout.record).await.map_err(not_ordered)?;
        // A store that was restored from a backup may have forgotten its claim.
        if let Some(placed) = shop.find_placed(&checkout.record.progress).await.map_err(not_ordered)? {
            self.conclude_found(&*shop, checkout, placed).await;
            return Ok(Attempt::Made);
        }

        let (reviewed, open) = (checkout.record.review(&self.shopper), checkout.record.stage.clone());
        let quoted = requote(&*shop, &mut checkout.record).await;
        let record = &mut checkout.record;
        let holds = quoted.is_ok() && record.quote.is_ready() && record.review(&self.shopper) == reviewed;
        if quoted.is_ok() {
            let until = now() + self.link.upstream().write_timeout.as_secs() + 1;
            record.stage = if holds { Stage::Claimed { until } } else { Stage::Changed };
        }
        self.save(checkout).await?;
        if !holds {
            return quoted.map(|()| Attempt::Outdated).map_err(not_ordered);
        }

        let record = &mut checkout.record;
        let (stage, attempt) = match shop.place(&record.draft, &record.progress, &record.quote).await {
            Ok(Placement::Placed(placed)) => {
                self.conclude(&*shop, checkout, placed).await;
                return Ok(Attempt::Made);
            }
            Ok(Placement::Unknown) => (Stage::UNKNOWN, Ok(Attempt::Made)),
            Ok(Placement::Changed) => {
                _ = requote(&*shop, record).await;
                (Stage::Changed, Ok(Attempt::Outdated))
            }
            Ok(Placement::Refused(reason)) => (open, Ok(Attempt::Refused(reason))),
            Err(fault) => (open, Err(not_ordered(fault))),
        };
        record.stage = stage;
        self.save_outcome(checkout).await;
        if checkout.record.stage.is_unknown() {
            tracing::warn!(reference = checkout.record.progress.reference, "the outcome of an order is unknown");
            self.look_for_order(checkout).await;
        }
        attempt
    }

    /// For a claimed checkout that is held, so that whoever claimed it is gone. It stays claimed if nothing is found.
    pub(super) async fn look_for_order(&self, checkout: &mut Checkout) {
        checkout.record.stage = Stage::UNKNOWN;
        if let Ok(shop) = self.enter_for(&checkout.record).await
            && let Ok(Some(placed)) = shop.find_placed(&checkout.record.progress).await
        {
            self.conclude_found(&*shop, checkout, placed).await;
        }
    }

    async fn conclude_found(&self, shop: &dyn Shop, checkout: &mut Checkout, placed: Placed) {
        self.conclude(shop, checkout, placed).await;
        // An order that ended late has emptied the customer's basket again.
        _ = shop.tidy().await;
    }

    /// Nothing here can make a placed order look failed.
    async fn conclude(&self, shop: &dyn Shop, checkout: &mut Checkout, mut placed: Placed) {
        checkout.record.stage = Stage::Placed(placed.clone());
        // Stored before the payment starts, so that it starts only once.
        if self.save_outcome(checkout).await && placed.payment == Payment::NotStarted {
            let (page, record) = (self.shopper.page_url(&checkout.record.link), &mut checkout.record);
            placed.payment = shop.start_payment(&placed, &record.progress, &page).await.unwrap_or(Payment::NotStarted);
            record.stage = Stage::Placed(placed);
            self.save_outcome(checkout).await;
        }
        if let Some((key, contents)) = &checkout.record.source
            && let Ok(_lock) = self.link.lock("guest", &key.token).await
        {
            _ = empty_cart(shop, key, Some(contents)).await;
        }
    }

    /// If this fails the claim stays, which rules out a second order.
    async fn save_outcome(&self, checkout: &mut Checkout) -> bool {
        let is_saved = self.save(checkout).await.is_ok();
        if !is_saved {
            tracing::warn!(
                reference = checkout.record.progress.reference,
                "the outcome of an order could not be stored"
            );
        }
        is_saved
    }
}

//! The checkout tools. A checkout works on a copy of the cart, and keeps its state in the store.

mod details;
mod order;
mod record;
mod view;

use std::sync::Arc;

use serde_json::Value;

use super::Trip;
use super::arguments::Context;
use super::cart::{fill_new, refill};
use super::ticket::{Kind, Ticket};
use crate::fingerprint::Fingerprint;
use crate::platform::storefront::{CartKey, Contents, Draft, Fault, Notice, Profile, Progress, Quote, Shop, Visitor};
pub(super) use details::CheckoutRequest;
pub use order::Attempt;
use record::{Checkout, Header, NO_CHECKOUT, Owner};
pub use record::{Record, Stage};

const NOT_ORDERED: &str = "No order was placed.";

/// When the caller looks at a checkout that it changes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    Before,
    Afterwards,
}

impl Trip {
    pub(super) async fn create_checkout(&self, request: CheckoutRequest) -> Result<Value, Fault> {
        let mut context = self.settle(&request.cart.context);
        let (mut source, mut notices) = (None, Vec::from_iter(request.ignored()));
        let (shop, wanted) = match &request.cart_id {
            Some(id) => {
                let cart = self.open_cart(id, &request.cart.context).await?;
                context.language =
                    request.cart.context.language.as_ref().and(context.language).or(cart.ticket.context.language);
                let held = cart.basket.contents();
                notices.extend(cart.basket.notices.into_iter().filter(|notice| notice.item.is_some()));
                source = Some((cart.ticket.key, held.clone()));
                // In UCP the cart's items win over any that are given.
                (cart.shop, Contents { items: held.items.clone(), ..request.cart.applied_to(held) })
            }
            None => (self.enter(&context).await?, request.cart.applied_to(Contents::default())),
        };
        if wanted.items.is_empty() {
            return Err(Fault::BadArguments("Give `line_items`, or the `cart_id` of a cart that is not empty.".into()));
        }
        notices.extend(self.currency_notice(&request.cart.context, shop.currency()));
        context.currency = Some(shop.currency().to_owned());
        let profile = if self.customer.is_some() { shop.profile().await? } else { Profile::default() };
        let ticket = self.office().issue(Kind::Checkout, &context, self.shopper.config.checkout_lifetime.0);
        let mut record = self.new_record(ticket.ok_or(Fault::Unreadable)?, profile, source);
        request.apply(&mut record.draft, &record.saved_addresses, record.owner.is_some())?;

        // Stored first, so that a store which is full or down leaves nothing behind in the shop.
        let mut checkout = Checkout::new(record);
        self.save(&mut checkout).await?;
        let prepare = async {
            shop.tidy().await?;
            let filled = fill_new(&*shop, &checkout.record.progress.key, wanted).await?;
            notices.extend(filled.notices.into_iter().filter(|notice| notice.field.is_some()));
            requote(&*shop, &mut checkout.record).await
        };
        prepare.await.map_err(|fault| fault.contained("No checkout was made."))?;
        self.save(&mut checkout).await?;
        Ok(self.show_checkout(&checkout.record, notices))
    }

    fn new_record(&self, ticket: Ticket, profile: Profile, source: Option<(CartKey, Contents)>) -> Record {
        let Profile { buyer, addresses, billing } = profile;
        let reference = format!("mcp-{:016x}", rand::random::<u64>());
        Record {
            id: ticket.id,
            link: ticket.link,
            expires: ticket.expires,
            context: ticket.context,
            headers: self.headers.iter().map(Header::of).collect(),
            owner: self.customer.as_ref().map(Owner::of),
            source,
            draft: Draft { buyer, address: addresses.first().cloned(), billing, ..Draft::default() },
            saved_addresses: addresses,
            progress: Progress { key: ticket.key, reference, registered: None, unconfirmed: None },
            quote: Quote::default(),
            stage: Stage::Open,
        }
    }

    pub(super) async fn get_checkout(&self, id: &str) -> Result<Value, Fault> {
        Ok(self.show_checkout(&self.recall_checkout(id).await?.record, Vec::new()))
    }

    /// The checkout for showing it, after a look for an order whose outcome was unknown.
    pub(super) async fn recall_checkout(&self, id: &str) -> Result<Checkout, Fault> {
        let link = self.link_of(id).await?;
        let checkout = self.read_checkout(&link).await?;
        let Record { stage, owner, .. } = &checkout.record;
        let is_under_way = matches!(stage, Stage::Claimed { .. }) && !stage.is_unknown();
        if is_under_way || !(owner.is_some() || stage.is_unknown() || matches!(stage, Stage::Changed)) {
            return Ok(checkout);
        }
        let mut checkout = self.hold_checkout(&link).await?;
        match checkout.record.stage {
            Stage::Claimed { .. } => self.look_for_order(&mut checkout).await,
            Stage::Changed => checkout.record.stage = Stage::Open,
            _ => {}
        }
        self.save(&mut checkout).await?;
        if checkout.record.owner.is_some() {
            let tidied = async { self.enter_for(&checkout.record).await?.tidy().await };
            // A shop that is down must not hide a placed order.
            if let Err(Fault::LoginLapsed) = tidied.await {
                return Err(Fault::LoginLapsed);
            }
        }
        Ok(checkout)
    }

    pub(super) async fn update_checkout(&self, id: &str, request: CheckoutRequest) -> Result<Value, Fault> {
        let mut checkout = self.hold_checkout(&self.link_of(id).await?).await?;
        if !checkout.record.stage.is_open() {
            return Ok(self.show_closed(&checkout.record));
        }
        let mut notices = self.change_checkout(&mut checkout, &request, Seen::Afterwards).await?;
        notices.extend(request.ignored());
        if request.cart_id.is_some() {
            let text = "`cart_id` was ignored, since a checkout does not follow a cart. Send all `line_items`.";
            notices.push(Notice::warning("ignored", text));
        }
        Ok(self.show_checkout(&checkout.record, notices))
    }

    async fn change_checkout(
        &self,
        checkout: &mut Checkout,
        request: &CheckoutRequest,
        seen: Seen,
    ) -> Result<Vec<Notice>, Fault> {
        let record = &mut checkout.record;
        let (before, goods) = (record.draft.clone(), record.goods());
        request.apply(&mut record.draft, &record.saved_addresses, record.owner.is_some())?;
        let shop = self.enter_for(record).await?;
        let change = async {
            let (key, wanted) = (&record.progress.key, request.cart.applied_to(record.quote.basket.contents()));
            let filled = refill(&*shop, key, &shop.read_cart(key).await?, wanted).await?;
            requote(&*shop, record).await?;
            Ok::<_, Fault>(filled.notices.into_iter().filter(|notice| notice.field.is_some()).collect())
        };
        let changed = change.await;
        // Even after a fault the shop may have moved the cart to another token.
        match changed {
            Ok(_) if seen == Seen::Before && record.goods() != goods => record.stage = Stage::Changed,
            Ok(_) => record.stage = Stage::Open,
            Err(_) => record.draft = before,
        }
        self.save(checkout).await?;
        changed.map_err(|fault| fault.contained("The checkout was not updated. Repeating the call is safe."))
    }

    pub(super) async fn complete_checkout(&self, id: &str, request: CheckoutRequest) -> Result<Value, Fault> {
        let (request, mut checkout) = (request.only_payment(), self.hold_checkout(&self.link_of(id).await?).await?);
        let record = &checkout.record;
        let mut draft = record.draft.clone();
        request.apply(&mut draft, &record.saved_addresses, record.owner.is_some())?;
        let selected = record.quote.selected_payment().map(|method| &method.id);
        let is_payment_new =
            draft.payment.as_ref().is_some_and(|id| Some(id) != selected) || draft.billing != record.draft.billing;
        if is_payment_new && matches!(record.stage, Stage::Open | Stage::HandedOver) {
            self.change_checkout(&mut checkout, &request, Seen::Before).await?;
        }

        let (record, mut notices) = (&mut checkout.record, Vec::from_iter(request.ignored()));
        match (&record.stage, self.shopper.config.place_orders) {
            (Stage::Claimed { .. }, _) => self.look_for_order(&mut checkout).await,
            (Stage::Canceled, _) => return Ok(self.show_closed(record)),
            (Stage::Placed(_), _) | (Stage::Changed, true) => {}
            _ if !record.quote.is_ready() => {}
            (_, false) => {
                // The page could not start a sign-in.
                if record.owner.is_some() {
                    self.enter_for(record).await?.tidy().await?;
                }
                record.stage = Stage::HandedOver;
                self.save(&mut checkout).await?;
            }
            (_, true) => {
                if let Attempt::Refused(reason) = self.place(&mut checkout).await? {
                    notices.push(Notice::error("order_refused", format!("{NOT_ORDERED} {reason}")));
                }
            }
        }
        Ok(self.show_checkout(&checkout.record, notices))
    }

    pub(super) async fn cancel_checkout(&self, id: &str) -> Result<Value, Fault> {
        let mut checkout = self.hold_checkout(&self.link_of(id).await?).await?;
        if checkout.record.stage.is_open() {
            checkout.record.stage = Stage::Canceled;
            self.save(&mut checkout).await?;
            // The copy would only linger in the shop.
            let record = &checkout.record;
            _ = async { empty_cart(&*self.enter_for(record).await?, &record.progress.key, None).await }.await;
        }
        Ok(match checkout.record.stage {
            Stage::Canceled => self.show_checkout(&checkout.record, Vec::new()),
            _ => self.show_closed(&checkout.record),
        })
    }

    async fn link_of(&self, id: &str) -> Result<String, Fault> {
        let ticket = self.office().check(Kind::Checkout, id).ok_or(NO_CHECKOUT)?;
        self.link.limit(Fingerprint::of("checkout", &[id.as_bytes()])).await?;
        Ok(ticket.link)
    }

    /// As the checkout's owner, in its sales channel. A guest's checkout stays a guest's, whoever holds it now.
    pub(super) async fn enter_for(&self, record: &Record) -> Result<Arc<dyn Shop>, Fault> {
        let customer = match &record.owner {
            Some(owner) => Some(self.customer.clone().or_else(|| owner.account()).ok_or(Fault::LoginLapsed)?),
            None => None,
        };
        let headers = record.headers.iter().filter_map(Header::parse).collect();
        let Context { language, currency } = record.context.clone();
        self.shopper
            .storefront
            .enter(Visitor { customer, headers, language, currency, ..self.visitor(&record.context) })
            .await
    }
}

async fn requote(shop: &dyn Shop, record: &mut Record) -> Result<(), Fault> {
    let mut quote = shop.quote(&record.draft, &mut record.progress).await?;
    let missing = details::missing(&record.draft, &quote);
    quote.notices.extend(missing);
    record.quote = quote;
    Ok(())
}

/// With `only_if`, a cart that holds anything else stays.
async fn empty_cart(shop: &dyn Shop, key: &CartKey, only_if: Option<&Contents>) -> Result<(), Fault> {
    let basket = shop.read_cart(key).await?;
    if !basket.lines.is_empty() && only_if.is_none_or(|contents| *contents == basket.contents()) {
        shop.change_cart(key, &basket, &Contents::default()).await?;
    }
    Ok(())
}

//! A customer's checkout. All their clients share one context and one basket, and an order takes that whole basket.
//!
//! So the basket is lent: its lines are parked under a derived token, ours go in, and afterwards the parked ones return.
//! Our lines are marked by their ids and the parked copy lives in the shop, so the return can be repeated at any time,
//! on any replica, even after the gateway has lost its own state.

use serde_json::{Map, Value, json};

use super::StoreApi;
use super::addresses::Saved;
use super::cart::{code_item, code_of, one_per_code, product_item};
use crate::platform::storefront::{Basket, Draft, Fault, Loose, Placement, Progress, Quote};
use crate::store::Lock;

/// Starts the id of each line that we put into a customer's basket.
const MARK: &str = "a55157ed";
const RETURN_ATTEMPTS: usize = 3;
/// The shop fills these in again by itself.
const OWN_PAYLOAD: &str = "categoryIds createdAt customFields features isCloseout isNew manufacturerId markAsTopseller \
    optionIds options parentId productNumber productType propertyIds purchasePrices releaseDate stock streamIds \
    tagIds taxId";
const CANNOT_PARK: &str = "The customer's basket in the shop holds something that cannot be set aside for this order. \
    They have to order or remove it in the shop first.";
const STILL_LENT: &str = "The shop may still be working on an earlier order of this customer. Look for it with \
    list_orders, and try again in a few minutes.";

impl StoreApi {
    pub(super) async fn quote_for_customer(
        &self,
        token: &str,
        draft: &Draft,
        progress: &Progress,
    ) -> Result<Quote, Fault> {
        let _locks = self.lock_customer(token).await?;
        self.borrow_settings(token).await?;
        let quote = async {
            let (mut has_address, mut notices) = (false, Vec::new());
            match self.save_addresses(token, draft).await? {
                Ok(Some(Saved { ids: [shipping, billing], notice })) => {
                    self.switch(token, json!({ "shippingAddressId": shipping, "billingAddressId": billing })).await?;
                    has_address = true;
                    notices.extend(notice);
                }
                Ok(None) => {}
                Err(objections) => notices = objections,
            }
            let mut quote = self.compare_methods(token, &progress.key.token, draft, has_address).await?;
            quote.notices.splice(..0, notices);
            Ok(quote)
        };
        let quote = quote.await;
        self.try_to_restore_settings(token).await;
        quote
    }

    pub(super) async fn order_as_customer(
        &self,
        token: &str,
        draft: &Draft,
        progress: &Progress,
        quote: &Quote,
    ) -> Result<Placement, Fault> {
        let _locks = self.lock_customer(token).await?;
        if !self.return_basket(token).await? {
            return Ok(Placement::Refused(STILL_LENT.into()));
        }
        self.borrow_settings(token).await?;
        let placement = self.order_in_lent_basket(token, draft, progress, quote).await;
        if !matches!(placement, Ok(Placement::Unknown)) {
            // If this fails, the parked copy only stays longer.
            _ = self.note_order(None).await;
        }
        for _ in 0..RETURN_ATTEMPTS {
            if self.return_basket(token).await.is_ok() {
                break;
            }
            tracing::warn!("a customer's basket could not be put back yet");
        }
        self.try_to_restore_settings(token).await;
        placement
    }

    pub(super) async fn tidy_basket(&self) -> Result<(), Fault> {
        let Some(token) = self.customer_token() else { return Ok(()) };
        let _locks = self.lock_customer(token).await?;
        self.return_basket(token).await?;
        self.restore_settings(token).await
    }

    async fn order_in_lent_basket(
        &self,
        token: &str,
        draft: &Draft,
        progress: &Progress,
        quote: &Quote,
    ) -> Result<Placement, Fault> {
        let Ok(Some(Saved { ids: [shipping, billing], .. })) = self.save_addresses(token, draft).await? else {
            return Ok(Placement::Changed);
        };
        if !self.park_basket(token).await? {
            return Ok(Placement::Refused(CANNOT_PARK.into()));
        }
        let settings = json!({
            "shippingAddressId": shipping, "billingAddressId": billing,
            "shippingMethodId": quote.selected_shipping().map(|method| &method.id),
            "paymentMethodId": quote.selected_payment().map(|method| &method.id),
        });
        self.switch(token, settings).await?;
        let contents = quote.basket.contents();
        let marked = |id: &str| format!("{MARK}{}", id.get(MARK.len()..).unwrap_or(id));
        let products = contents.items.iter().map(|(id, quantity)| product_item(&marked(id), id, *quantity));
        self.add_lines(token, products.chain(contents.codes.iter().map(|code| code_item(code))).collect()).await?;
        // Another client of the customer may have added something, or switched an address.
        let lent = self.as_ordered(token, token).await?;
        let now = self.read_context().await?;
        let active = |kind: &str| &now["customer"][kind]["id"];
        let has_addresses = *active("activeShippingAddress") == shipping && *active("activeBillingAddress") == billing;
        if !is_same_deal(&lent, &quote.basket) || !has_addresses || now["currency"]["isoCode"] != quote.basket.currency
        {
            return Ok(Placement::Changed);
        }
        self.note_order(Some(&progress.reference)).await?;
        self.send_order(token, progress, &lent.handle).await
    }

    /// False, with the basket untouched, if a copy would not be the same.
    async fn park_basket(&self, token: &str) -> Result<bool, Fault> {
        let parking = self.parking_tokens().into_iter().next().ok_or(Fault::Unreadable)?;
        let basket = self.cart(token).await?;
        let lines: Vec<_> = one_per_code(&basket).filter(|line| !is_automatic(line)).collect();
        let Some(items) = lines.iter().map(|line| as_item(line)).collect::<Option<Vec<_>>>() else { return Ok(false) };
        if self.add_lines(&parking, items.clone()).await?.is_some() {
            let parked = items_of(&self.cart_in(token, &parking).await?);
            if !items
                .iter()
                .all(|item| parked.iter().any(|it| is_same_line(it, item) && it["quantity"] == item["quantity"]))
            {
                return Ok(false);
            }
        }
        self.remove_lines(token, lines.iter().map(|line| line["id"].text()).collect()).await?;
        Ok(true)
    }

    /// Takes our lines out, and puts the parked ones back. False while an order may still empty the basket, for which
    /// the parked copy stays.
    async fn return_basket(&self, token: &str) -> Result<bool, Fault> {
        let (mut copies, mut parked) = (Vec::new(), Vec::<Value>::new());
        for parking in self.parking_tokens() {
            let items = items_of(&self.cart_in(token, &parking).await?);
            if !items.is_empty() {
                copies.push(parking);
            }
            for item in items {
                if !parked.iter().any(|other| is_same_line(other, &item)) {
                    parked.push(item);
                }
            }
        }
        let mut basket = self.cart(token).await?;
        let has_ours = basket["lineItems"].each().any(is_ours);
        let sent = self.loan().await?.order;
        let is_over = match sent.as_ref().filter(|order| order.has_time_left()) {
            None => true,
            // The shop stores an order first, and empties the basket last.
            Some(order) => {
                let is_emptied =
                    !has_ours && !items_of(&basket).iter().any(|item| parked.iter().any(|it| is_same_line(it, item)));
                is_emptied
                    && !order.is_returning
                    && matches!(self.find_order(token, &order.reference).await, Ok(Some(_)))
            }
        };
        if has_ours {
            if !is_over {
                self.note_returning(true).await?;
            }
            let lent = one_per_code(&basket).filter(|line| is_ours(line) || code_of(line).is_some());
            let ids = lent.map(|line| line["id"].text()).collect();
            basket = self.remove_lines(token, ids).await?.unwrap_or_default();
        }
        let present = items_of(&basket);
        self.add_lines(token, parked.into_iter().filter_map(|item| shortfall(item, &present)).collect()).await?;
        if !is_over {
            self.note_returning(false).await?;
            return Ok(false);
        }
        for parking in copies {
            self.delete_cart(&parking).await?;
        }
        if sent.is_some() {
            self.note_order(None).await?;
        }
        Ok(true)
    }

    async fn try_to_restore_settings(&self, token: &str) {
        if self.restore_settings(token).await.is_err() {
            tracing::warn!("a customer's shipping and payment settings could not be put back yet");
        }
    }

    /// New copies go under the first. The others are those of earlier secrets.
    fn parking_tokens(&self) -> Vec<String> {
        self.channel_tokens("parked basket", &self.context["customer"]["id"].text())
    }

    /// Raw tools know a signed-in caller by the customer, and one who brings the token by that.
    async fn lock_customer(&self, token: &str) -> Result<[Lock; 2], Fault> {
        let link = &self.visitor.link;
        Ok([link.lock("customer", &self.context["customer"]["id"].text()).await?, link.lock("guest", token).await?])
    }
}

fn is_ours(line: &Value) -> bool {
    line["id"].text().starts_with(MARK)
}

/// What has to be added for the basket to hold at least `parked`. A sum would grow with each repeated return.
fn shortfall(mut parked: Value, present: &[Value]) -> Option<Value> {
    if let Some(held) = present.iter().find(|held| is_same_line(held, &parked)) {
        let lacking = parked["quantity"].count()?.saturating_sub(held["quantity"].count()?);
        parked["quantity"] = (lacking > 0).then_some(lacking)?.into();
    }
    Some(parked)
}

fn is_same_deal(one: &Basket, other: &Basket) -> bool {
    one.total == other.total && one.contents().items == other.contents().items
}

fn is_automatic(line: &Value) -> bool {
    line["type"] == "promotion" && code_of(line).is_none()
}

/// What adds this line again, if anything does.
fn as_item(line: &Value) -> Option<Value> {
    if let Some(code) = code_of(line) {
        return Some(code_item(&code));
    }
    if line["type"] != "product" || line["children"].each().next().is_some() {
        return None;
    }
    let mut item = product_item(line["id"].as_str()?, line["referencedId"].as_str()?, line["quantity"].count()?);
    let payload = line["payload"].as_object().into_iter().flatten();
    let extras = payload.filter(|(name, _)| !OWN_PAYLOAD.split(' ').any(|own| own == *name));
    let extras: Map<_, _> = extras.map(|(name, value)| (name.clone(), value.clone())).collect();
    if !extras.is_empty() {
        item["payload"] = extras.into();
    }
    Some(item)
}

fn items_of(cart: &Value) -> Vec<Value> {
    one_per_code(cart).filter_map(as_item).collect()
}

fn is_same_line(one: &Value, other: &Value) -> bool {
    one["id"] == other["id"] && one["referencedId"] == other["referencedId"]
}

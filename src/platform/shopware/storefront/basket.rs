//! A customer's checkout. All their clients share one context and one basket, and an order takes that whole basket.
//!
//! So the basket is lent: its lines are parked under a derived token, ours go in, and afterwards the parked ones return.
//! Our lines are marked by their ids and the parked copy lives in the shop, so the return can be repeated at any time,
//! on any replica, even after the gateway has lost its own state.

use serde_json::{Map, Value, json};

use super::StoreApi;
use super::cart::{code_item, code_of, product_item};
use crate::platform::storefront::{Basket, Draft, Fault, Loose, Placement, Progress, Quote};
use crate::store::Lock;

/// Starts the id of each line that we put into a customer's basket.
const MARK: &str = "a55157ed";
const RETURN_ATTEMPTS: usize = 3;
/// The shop fills these in again by itself.
const OWN_PAYLOAD: &str = "categoryIds createdAt customFields features isCloseout isNew manufacturerId markAsTopseller \
    optionIds options parentId productNumber productType propertyIds purchasePrices releaseDate stock streamIds tagIds taxId";
const CANNOT_PARK: &str = "The customer's basket in the shop holds something that cannot be set aside for this order. \
    They have to order or remove it in the shop first.";

impl StoreApi {
    pub(super) async fn quote_for_customer(
        &self,
        token: &str,
        draft: &Draft,
        progress: &Progress,
    ) -> Result<Quote, Fault> {
        let _locks = self.lock_customer(token).await?;
        let before = self.read_context().await?;
        let quote = async {
            let (mut has_address, mut notices) = (false, Vec::new());
            if let Some(both) = draft.addresses() {
                match self.save_addresses(token, &both).await? {
                    Ok([shipping, billing]) => {
                        self.switch(token, json!({ "shippingAddressId": shipping, "billingAddressId": billing }))
                            .await?;
                        has_address = true;
                    }
                    Err(objections) => notices = objections,
                }
            }
            let mut quote = self.compare_methods(token, &progress.key.token, draft, has_address).await?;
            quote.notices.splice(..0, notices);
            Ok(quote)
        };
        let quote = quote.await;
        self.restore_settings(token, &before).await;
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
        let before = self.read_context().await?;
        let mut placement = self.order_in_lent_basket(token, draft, progress, quote).await;
        if matches!(placement, Ok(Placement::Unknown))
            && let Ok(Some(placed)) = self.find_by_reference(progress).await
        {
            placement = Ok(Placement::Placed(placed));
        }
        // An order that is still under way will empty the basket once more, so the parked copy has to stay.
        let is_over = !matches!(placement, Ok(Placement::Unknown));
        for _ in 0..RETURN_ATTEMPTS {
            if self.return_basket(token, is_over).await.is_ok() {
                break;
            }
            tracing::warn!("a customer's basket could not be put back yet");
        }
        self.restore_settings(token, &before).await;
        placement
    }

    pub(super) async fn tidy_basket(&self) -> Result<(), Fault> {
        let Some(token) = self.customer_token() else { return Ok(()) };
        let _locks = self.lock_customer(token).await?;
        self.return_basket(token, true).await
    }

    async fn order_in_lent_basket(
        &self,
        token: &str,
        draft: &Draft,
        progress: &Progress,
        quote: &Quote,
    ) -> Result<Placement, Fault> {
        let Some(both) = draft.addresses() else { return Ok(Placement::Changed) };
        let Ok([shipping, billing]) = self.save_addresses(token, &both).await? else { return Ok(Placement::Changed) };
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
        let lent = self.basket(&self.cart(token).await?)?;
        let now = self.read_context().await?;
        let has_addresses =
            settings_of(&now)["shippingAddressId"] == shipping && settings_of(&now)["billingAddressId"] == billing;
        if !is_same_deal(&lent, &quote.basket) || !has_addresses || now["currency"]["isoCode"] != quote.basket.currency
        {
            return Ok(Placement::Changed);
        }
        self.send_order(token, progress, &lent.handle).await
    }

    /// False, with the basket untouched, if a copy would not be the same.
    async fn park_basket(&self, token: &str) -> Result<bool, Fault> {
        self.return_basket(token, true).await?;
        let (basket, parking) = (self.cart(token).await?, self.parking_token());
        let lines: Vec<_> = basket["lineItems"].each().filter(|line| !is_automatic(line)).collect();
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

    /// Takes our lines out, and adds each parked line that the basket lacks.
    async fn return_basket(&self, token: &str, is_over: bool) -> Result<(), Fault> {
        let parking = self.parking_token();
        let (mut basket, parked) = tokio::try_join!(self.cart(token), self.cart_in(token, &parking))?;
        let is_ours = |line: &Value| line["id"].text().starts_with(MARK);
        if basket["lineItems"].each().any(is_ours) {
            let lent = basket["lineItems"].each().filter(|line| is_ours(line) || code_of(line).is_some());
            basket = self.remove_lines(token, lent.map(|line| line["id"].text()).collect()).await?.unwrap_or_default();
        }
        let (present, mut missing) = (items_of(&basket), items_of(&parked));
        let is_parked = !missing.is_empty();
        missing.retain(|item| !present.iter().any(|other| is_same_line(other, item)));
        self.add_lines(token, missing).await?;
        if is_parked && is_over {
            self.delete_cart(&parking).await?;
        }
        Ok(())
    }

    async fn restore_settings(&self, token: &str, context: &Value) {
        if self.switch(token, settings_of(context)).await.is_err() {
            tracing::warn!("a customer's shipping and payment settings could not be put back");
        }
    }

    fn parking_token(&self) -> String {
        self.channel_token("parked basket", &self.context["customer"]["id"].text())
    }

    /// Raw tools know a signed-in caller by the customer, and one who brings the token by that.
    async fn lock_customer(&self, token: &str) -> Result<[Lock; 2], Fault> {
        let link = &self.visitor.link;
        Ok([link.lock("customer", &self.context["customer"]["id"].text()).await?, link.lock("guest", token).await?])
    }
}

fn settings_of(context: &Value) -> Value {
    json!({
        "shippingAddressId": context["customer"]["activeShippingAddress"]["id"],
        "billingAddressId": context["customer"]["activeBillingAddress"]["id"],
        "shippingMethodId": context["shippingMethod"]["id"], "paymentMethodId": context["paymentMethod"]["id"],
    })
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
    cart["lineItems"].each().filter_map(as_item).collect()
}

fn is_same_line(one: &Value, other: &Value) -> bool {
    one["id"] == other["id"] && one["referencedId"] == other["referencedId"]
}

//! Shipping and payment methods, the order itself, and its payment.

use http::Method;
use serde_json::{Value, json};

use super::{StoreApi, includes, translated};
use crate::platform::storefront::{
    Basket, Choice, Draft, Effect, Fault, Field, Loose, Payment, Placed, Placement, Progress, Quote, Reply, choose,
    web_url,
};

/// Only a cart knows what a method costs, which takes two requests for each.
const MAX_SHIPPING_METHODS: usize = 8;
const PLACED_FIELDS: [(&str, &str); 1] = [("order", "id orderNumber amountTotal deepLinkCode")];
/// These come with a status of 500 or more, and yet before any order is made.
const CERTAIN_REFUSALS: [&str; 2] = ["CHECKOUT__CART_INVALID", "FRAMEWORK__API_SALES_CHANNEL_MAINTENANCE_MODE"];

impl StoreApi {
    pub(super) async fn switch(&self, token: &str, settings: Value) -> Result<(), Fault> {
        self.write((Method::PATCH, "/context"), token, settings).await.map(drop)
    }

    /// Prices the cart of `holder` in `context`, which it leaves with the selected methods.
    pub(super) async fn compare_methods(
        &self,
        context: &str,
        holder: &str,
        draft: &Draft,
        has_address: bool,
    ) -> Result<Quote, Fault> {
        let priced_with = async |settings: Value| {
            self.switch(context, settings).await?;
            self.basket(&self.cart_in(context, holder).await?)
        };
        let usual = |kind: &str| self.context[kind]["id"].text();
        let mut quote = Quote::default();
        if has_address {
            // `onlyAvailable` judges by the context's own cart.
            let path = if context == holder { "/shipping-method?onlyAvailable=1" } else { "/shipping-method" };
            for method in self.methods(path, context, json!({})).await?.into_iter().take(MAX_SHIPPING_METHODS) {
                let Basket { shipping, notices, .. } = priced_with(json!({ "shippingMethodId": method.id })).await?;
                if notices.iter().all(|notice| notice.field != Some(Field::Shipping)) {
                    quote.shipping.push(Choice { price: shipping.unwrap_or(0), ..method });
                }
            }
            if let Some(method) = choose(&mut quote.shipping, draft.shipping.as_deref(), &usual("shippingMethod")) {
                self.switch(context, json!({ "shippingMethodId": method.id })).await?;
            }
        }
        quote.payment = self.methods("/payment-method", context, json!({ "onlyAvailable": true })).await?;
        quote.basket = match choose(&mut quote.payment, draft.payment.as_deref(), &usual("paymentMethod")) {
            Some(method) => priced_with(json!({ "paymentMethodId": method.id })).await?,
            None => self.basket(&self.cart_in(context, holder).await?)?,
        };
        // An item that the shop has adjusted is a change to review, and no obstacle.
        quote.notices = quote.basket.notices.extract_if(.., |notice| notice.item.is_none()).collect();
        Ok(quote)
    }

    async fn methods(&self, path: &str, token: &str, mut criteria: Value) -> Result<Vec<Choice>, Fault> {
        criteria["includes"] = includes(&[
            ("shipping_method", "id translated name deliveryTime"),
            ("payment_method", "id translated name"),
            ("delivery_time", "translated name"),
        ]);
        let choice = |method: &Value| Choice {
            id: method["id"].text(),
            title: translated(method, "name").unwrap_or_default(),
            description: translated(&method["deliveryTime"], "name"),
            price: 0,
            is_selected: false,
        };
        Ok(self.read(path, token, criteria).await?["elements"].each().map(choice).collect())
    }

    /// `hash` makes the shop refuse other lines, prices or methods.
    pub(super) async fn send_order(&self, token: &str, progress: &Progress, hash: &str) -> Result<Placement, Fault> {
        let body = json!({ "hash": hash, "campaignCode": progress.reference, "includes": includes(&PLACED_FIELDS) });
        let route = (Method::POST, "/checkout/order");
        let sent = self.visitor.send(route, self.headers(Some(token)), &body, Effect::Write).await;
        let Some(reply) = Reply::if_known(sent)? else { return Ok(Placement::Unknown) };
        if reply.has_code("CHECKOUT__CART_HASH_MISMATCH") {
            return Ok(Placement::Changed);
        }
        if reply.is_refusal() || CERTAIN_REFUSALS.iter().any(|code| reply.has_code(code)) {
            return Ok(Placement::Refused(self.check_login(Some(token), reply)?.reason()));
        }
        Ok(self.placed(&reply.body).map_or(Placement::Unknown, Placement::Placed))
    }

    pub(super) async fn find_by_reference(&self, progress: &Progress) -> Result<Option<Placed>, Fault> {
        let guest = progress.registered.as_ref().map(|_| progress.key.token.as_str());
        let Some(token) = self.customer_token().or(guest) else { return Ok(None) };
        let filter = json!({ "type": "equals", "field": "campaignCode", "value": progress.reference });
        let criteria = json!({ "filter": [filter], "includes": includes(&PLACED_FIELDS) });
        let reply = self.send((Method::POST, "/order"), Some(token), criteria, Effect::Read).await?;
        // A guest's context has expired.
        if reply.status() == 403 {
            return Ok(None);
        }
        Ok(reply.ok()?["orders"]["elements"].each().find_map(|order| self.placed(order)))
    }

    fn placed(&self, order: &Value) -> Option<Placed> {
        Some(Placed {
            id: order["id"].filled()?,
            number: order["orderNumber"].filled()?,
            total: self.amount(&order["amountTotal"]),
            guest_code: order["deepLinkCode"].filled(),
            payment: Payment::NotStarted,
        })
    }

    pub(super) async fn handle_payment(
        &self,
        placed: &Placed,
        progress: &Progress,
        page: &str,
    ) -> Result<Payment, Fault> {
        let (finish, error) = (format!("{page}?payment=done"), format!("{page}?payment=failed"));
        let body = json!({ "orderId": placed.id, "finishUrl": finish, "errorUrl": error });
        let token = self.customer_token().unwrap_or(&progress.key.token);
        match self.write((Method::POST, "/handle-payment"), token, body).await?["redirectUrl"].filled() {
            None => Ok(Payment::Arranged),
            Some(url) if url == finish => Ok(Payment::Arranged),
            Some(url) if url.starts_with(&error) => Ok(Payment::NotStarted),
            Some(url) => web_url(&url).map(Payment::At).ok_or(Fault::Unreadable),
        }
    }
}

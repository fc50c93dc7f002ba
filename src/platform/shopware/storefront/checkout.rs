//! Shipping and payment methods, the order itself, and its payment.

use http::Method;
use serde_json::{Value, json};

use super::orders::payment_state;
use super::{StoreApi, includes, translated};
use crate::platform::storefront::{
    Basket, Choice, Draft, Effect, Fault, Field, Loose, Payment, Placed, Placement, Progress, Quote, Reply, choose,
    web_url,
};

/// Only a cart knows what a method costs and whether it is allowed, which takes two requests for each.
const MAX_SHIPPING_METHODS: usize = 8;
const MAX_PAYMENT_METHODS: usize = 12;
const PLACED_FIELDS: [(&str, &str); 3] = [
    ("order", "id orderNumber amountTotal deepLinkCode transactions"),
    ("order_transaction", "createdAt stateMachineState"),
    ("state_machine_state", "technicalName"),
];
/// Comes as a 404, after the order is made.
const STORED_UNPAID: &str = "CHECKOUT__CART_INVALID_PAYMENT_ORDER_STORED";
/// These come with a status of 500 or more, and yet before any order is made.
const CERTAIN_REFUSALS: [&str; 2] = ["CHECKOUT__CART_INVALID", "FRAMEWORK__API_SALES_CHANNEL_MAINTENANCE_MODE"];

impl StoreApi {
    pub(super) async fn switch(&self, token: &str, settings: Value) -> Result<(), Fault> {
        if Some(token) == self.customer_token() {
            self.note_switch(&settings).await?;
        }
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
        let usual = |kind: &str| self.context[kind]["id"].text();
        // `onlyAvailable` judges by the context's own cart. The shop's cache heeds it only in the query.
        let query = if context == holder { "?onlyAvailable=1" } else { "" };
        let mut quote = Quote::default();
        if has_address {
            let listed = self.methods(&format!("/shipping-method{query}"), context).await?;
            quote.shipping = self.try_methods(context, holder, Field::Shipping, listed).await?;
            if let Some(method) = choose(&mut quote.shipping, draft.shipping.as_deref(), &usual("shippingMethod")) {
                self.switch(context, json!({ "shippingMethodId": method.id })).await?;
            }
        }
        quote.payment = self.methods(&format!("/payment-method{query}"), context).await?;
        if context != holder {
            quote.payment = self.try_methods(context, holder, Field::Payment, quote.payment).await?;
        }
        if let Some(method) = choose(&mut quote.payment, draft.payment.as_deref(), &usual("paymentMethod")) {
            self.switch(context, json!({ "paymentMethodId": method.id })).await?;
        }
        quote.basket = self.as_ordered(context, holder).await?;
        // An item that the shop has adjusted is a change to review, and no obstacle.
        quote.notices = quote.basket.notices.extract_if(.., |notice| notice.item.is_none()).collect();
        Ok(quote)
    }

    /// The first of the shipping or payment methods that the cart of `holder` does not object to.
    async fn try_methods(
        &self,
        context: &str,
        holder: &str,
        kind: Field,
        listed: Vec<Choice>,
    ) -> Result<Vec<Choice>, Fault> {
        let (setting, most) = match kind {
            Field::Shipping => ("shippingMethodId", MAX_SHIPPING_METHODS),
            _ => ("paymentMethodId", MAX_PAYMENT_METHODS),
        };
        let mut allowed = Vec::new();
        for method in listed {
            self.switch(context, json!({ setting: method.id })).await?;
            let Basket { shipping, notices, .. } = self.basket(&self.cart_in(context, holder).await?)?;
            if notices.iter().all(|notice| notice.field != Some(kind)) {
                allowed.push(Choice { price: shipping.filter(|_| kind == Field::Shipping).unwrap_or(0), ..method });
            }
            if allowed.len() == most {
                break;
            }
        }
        Ok(allowed)
    }

    async fn methods(&self, path: &str, token: &str) -> Result<Vec<Choice>, Fault> {
        let fields = includes(&[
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
        Ok(self.read(path, token, json!({ "includes": fields })).await?["elements"].each().map(choice).collect())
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
        let is_certain = CERTAIN_REFUSALS.iter().any(|code| reply.has_code(code));
        if !reply.is_refusal() && !is_certain {
            return Ok(self.placed(&reply.body).map_or(Placement::Unknown, Placement::Placed));
        }
        let is_stored = reply.has_code(STORED_UNPAID);
        let reply = if is_stored { reply } else { self.check_login(Some(token), reply)? };
        // Any listener can turn the request down after the order has been stored.
        Ok(match self.find_order(token, &progress.reference).await {
            Ok(Some(placed)) if is_stored => Placement::Placed(Placed { payment: Payment::Failed, ..placed }),
            Ok(Some(placed)) => Placement::Placed(placed),
            Ok(None) if !is_stored => Placement::Refused(reply.reason()),
            Err(_) if is_certain => Placement::Refused(reply.reason()),
            _ => Placement::Unknown,
        })
    }

    pub(super) async fn find_by_reference(&self, progress: &Progress) -> Result<Option<Placed>, Fault> {
        let guest = progress.registered.as_ref().map(|_| progress.key.token.as_str());
        let Some(token) = self.customer_token().or(guest) else { return Ok(None) };
        self.find_order(token, &progress.reference).await
    }

    pub(super) async fn find_order(&self, token: &str, reference: &str) -> Result<Option<Placed>, Fault> {
        let criteria = json!({
            "filter": [{ "type": "equals", "field": "campaignCode", "value": reference }],
            "associations": { "transactions": { "associations": { "stateMachineState": {} } } },
            "includes": includes(&PLACED_FIELDS),
        });
        let reply = self.send((Method::POST, "/order"), Some(token), criteria, Effect::Read).await?;
        // A guest's context has expired.
        if reply.status() == 403 {
            return Ok(None);
        }
        let found = |order: &Value| {
            let payment = match payment_state(order).as_deref() {
                None | Some("open") => Payment::NotStarted,
                Some("failed" | "cancelled" | "unconfirmed") => Payment::Failed,
                Some(_) => Payment::Arranged,
            };
            Some(Placed { payment, ..self.placed(order)? })
        };
        Ok(reply.ok()?["orders"]["elements"].each().find_map(found))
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
            Some(url) if url.starts_with(&error) => Ok(Payment::Failed),
            Some(url) => web_url(&url).map(Payment::At).ok_or(Fault::Unreadable),
        }
    }
}

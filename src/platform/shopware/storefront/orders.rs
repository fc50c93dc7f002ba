//! Reads orders. Their state, lines and payments are null unless they are asked for.

use http::Method;
use serde_json::{Value, json};

use super::addresses::{ADDRESS_FIELDS, address_of};
use super::cart::basket_of;
use super::{StoreApi, includes, is_id, translated};
use crate::platform::storefront::{Address, Basket, Draft, Effect, Fault, Loose, Order, Orders, Placed, money};

const FIELDS: [(&str, &str); 12] = [
    (
        "order",
        "id orderNumber orderDateTime price shippingTotal currency stateMachineState lineItems transactions deliveries",
    ),
    ("cart_price", "calculatedTaxes totalPrice taxStatus"),
    ("cart_tax_calculated", "tax"),
    ("currency", "isoCode"),
    ("order_line_item", "id parentId referencedId type label quantity unitPrice totalPrice payload"),
    ("order_transaction", "createdAt stateMachineState"),
    ("order_delivery", "stateMachineState trackingCodes shippingOrderAddress shippingMethod"),
    ("order_address", ADDRESS_FIELDS),
    ("country", "iso"),
    ("country_state", "shortCode"),
    ("shipping_method", "translated name"),
    ("state_machine_state", "technicalName"),
];

impl StoreApi {
    pub(super) async fn list_orders(&self, page: u32, limit: u32) -> Result<Orders, Fault> {
        let criteria = json!({
            "page": page + 1, "limit": limit, "total-count-mode": "exact",
            "sort": [{ "field": "orderDateTime", "order": "DESC" }],
        });
        let (orders, total) = self.read_orders(self.customer_token(), criteria).await?;
        Ok(Orders { orders, has_more: total > u64::from(page + 1) * u64::from(limit) })
    }

    pub(super) async fn customers_order(&self, id: &str) -> Result<Option<Order>, Fault> {
        let filter = json!({ "type": "equals", "field": if is_id(id) { "id" } else { "orderNumber" }, "value": id });
        Ok(self.read_orders(self.customer_token(), json!({ "filter": [filter] })).await?.0.pop())
    }

    /// Works from any context, so also after the guest's own has expired.
    pub(super) async fn guests_order(&self, placed: &Placed, draft: &Draft) -> Result<Option<Order>, Fault> {
        let Some((code, [_, billing])) = placed.guest_code.as_ref().zip(draft.addresses()) else { return Ok(None) };
        let filter = json!({ "type": "equals", "field": "deepLinkCode", "value": code });
        let criteria = json!({ "filter": [filter], "email": draft.buyer.email, "zipcode": billing.postal_code });
        Ok(self.read_orders(None, criteria).await?.0.pop())
    }

    async fn read_orders(&self, token: Option<&str>, mut criteria: Value) -> Result<(Vec<Order>, u64), Fault> {
        criteria["includes"] = includes(&FIELDS);
        criteria["associations"] = json!({
            "currency": {}, "stateMachineState": {}, "lineItems": {},
            "transactions": { "associations": { "stateMachineState": {} } },
            "deliveries": { "associations": {
                "stateMachineState": {}, "shippingMethod": {},
                "shippingOrderAddress": { "associations": { "country": {}, "countryState": {} } },
            } },
        });
        let found = self.send((Method::POST, "/order"), token, criteria, Effect::Read).await?.ok()?;
        let orders = found["orders"]["elements"].each().map(|order| self.order_of(order)).collect::<Option<_>>();
        Ok((orders.ok_or(Fault::Unreadable)?, found["orders"]["total"].as_u64().unwrap_or(0)))
    }

    fn order_of(&self, order: &Value) -> Option<Order> {
        let (currency, delivery) = (order["currency"]["isoCode"].filled()?, &order["deliveries"][0]);
        let address = Some(&delivery["shippingOrderAddress"]).filter(|address| address.is_object()).map(address_of);
        Some(Order {
            id: order["id"].filled()?,
            number: order["orderNumber"].text(),
            placed_at: order["orderDateTime"].filled(),
            status: state(order),
            payment_status: payment_state(order),
            delivery_status: state(delivery),
            is_shipped: state(delivery).is_some_and(|state| state == "shipped"),
            is_canceled: state(order).is_some_and(|state| state == "cancelled"),
            tracking_codes: order["deliveries"]
                .each()
                .flat_map(|it| it["trackingCodes"].each())
                .map(Loose::text)
                .collect(),
            basket: Basket {
                shipping: order["shippingTotal"].number().map(|major| money::minor(major, &currency)),
                ..basket_of(order, &currency)?
            },
            address: address.map(|address| Address { id: String::new(), ..address }),
            shipping_method: translated(&delivery["shippingMethod"], "name"),
            url: self.storefront_link("account/order"),
        })
    }
}

fn state(holder: &Value) -> Option<String> {
    holder["stateMachineState"]["technicalName"].filled()
}

/// Of the order's latest payment.
pub(super) fn payment_state(order: &Value) -> Option<String> {
    order["transactions"].each().max_by_key(|payment| payment["createdAt"].text()).and_then(state)
}

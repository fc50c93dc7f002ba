//! `get_order` and `list_orders`.

use serde_json::{Value, json};

use super::arguments::{Context, Pagination};
use super::checkout::Stage;
use super::ticket::Kind;
use super::{Trip, ucp};
use crate::platform::storefront::{Fault, Level, Notice, Order};

const NO_ORDER: Fault = Fault::NotFound(
    "There is no such order. A guest's order goes by its checkout's id, and a customer's by an id from list_orders.",
);

impl Trip {
    pub(super) async fn get_order(&self, id: &str) -> Result<Value, Fault> {
        if Kind::Checkout.names(id) {
            return self.order_of_checkout(id).await;
        }
        if self.customer.is_none() || id.is_empty() {
            return Err(NO_ORDER);
        }
        let order = self.enter(&Context::default()).await?.order(id).await?.ok_or(NO_ORDER)?;
        let url = order.url.as_ref().unwrap_or(&self.shopper.base_url);
        Ok(ucp::result(detail(&order, "", url), &[]))
    }

    async fn order_of_checkout(&self, id: &str) -> Result<Value, Fault> {
        let checkout = self.recall_checkout(id).await?;
        let record = &checkout.record;
        let Stage::Placed(placed) = &record.stage else {
            return Err(Fault::NotFound("No order of this checkout is known. get_checkout tells where it stands."));
        };
        let current = async {
            let shop = self.enter_for(record).await?;
            if record.owner.is_some() {
                shop.order(&placed.id).await
            } else {
                shop.guest_order(placed, &record.draft).await
            }
        };
        let (order, notice) = match current.await {
            Ok(Some(order)) => (order, None),
            Err(Fault::LoginLapsed) => return Err(Fault::LoginLapsed),
            Ok(None) | Err(_) => {
                let text = "This is the order as it was placed. The shop does not tell its current status.";
                (record.as_order(placed), Some(Notice::new(Level::Info, "status_unknown", text)))
            }
        };
        let order = Order { id: record.order_id(placed).to_owned(), ..order };
        Ok(ucp::result(detail(&order, id, &self.shopper.page_url(&record.link)), notice.as_slice()))
    }

    pub(super) async fn list_orders(&self, pagination: Pagination) -> Result<Value, Fault> {
        if self.customer.is_none() {
            return Err(Fault::NeedsSignIn);
        }
        // The cursor keeps the first page's size.
        let (page, limit) = pagination.position()?.unwrap_or((0, pagination.limit()));
        if !(1..=super::tools::MAX_PAGE_SIZE).contains(&limit) {
            return Err(Pagination::bad_cursor());
        }
        let shop = self.enter(&Context::default()).await?;
        shop.tidy().await?;
        let found = shop.orders(page, limit).await?;
        let next = found.has_more.then_some((page + 1, limit));
        let orders = Value::from_iter(found.orders.iter().map(summary));
        Ok(ucp::result(json!({ "orders": orders, "pagination": ucp::pagination(next, None) }), &[]))
    }
}

fn summary(order: &Order) -> Value {
    json!({
        "id": order.id, "label": order.number, "placed_at": order.placed_at, "status": order.status,
        "payment_status": order.payment_status, "delivery_status": order.delivery_status,
        "currency": order.basket.currency, "totals": [ucp::total("total", order.basket.total)],
    })
}

/// `checkout` is empty for an order that was placed elsewhere.
fn detail(order: &Order, checkout: &str, url: &str) -> Value {
    let mut detail = summary(order);
    ucp::merge(&mut detail, &ucp::basket(&order.id, &order.basket));
    for (entry, line) in detail["line_items"].as_array_mut().into_iter().flatten().zip(&order.basket.lines) {
        let (status, total, fulfilled) = match order {
            Order { is_canceled: true, .. } => ("removed", 0, 0),
            Order { is_shipped: true, .. } => ("fulfilled", line.quantity, line.quantity),
            _ => ("processing", line.quantity, 0),
        };
        entry["quantity"] = json!({ "original": line.quantity, "total": total, "fulfilled": fulfilled });
        entry["status"] = status.into();
    }
    let lines = Value::from_iter(order.basket.lines.iter().map(|it| json!({ "id": it.item, "quantity": it.quantity })));
    let expectations = order.address.iter().map(|address| {
        json!({
            "id": "shipping", "line_items": lines, "method_type": "shipping",
            "destination": ucp::postal_address(address), "description": order.shipping_method,
        })
    });
    let tracking = (!order.tracking_codes.is_empty()).then_some(&order.tracking_codes);
    detail["fulfillment"] = json!({ "expectations": Value::from_iter(expectations), "tracking_numbers": tracking });
    (detail["checkout_id"], detail["permalink_url"]) = (checkout.into(), url.into());
    detail
}

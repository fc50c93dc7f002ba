//! A checkout in UCP's form.

use serde_json::{Value, json};

use super::{Record, Stage};
use crate::platform::storefront::{Choice, Level, Notice, Payment, Placed};
use crate::shopper::{Trip, ucp};

/// The one payment handler: the shop's own methods, which need no credential.
const HANDLER: (&str, &str) = ("dev.shopmcp.shop_payment", "shop");

impl Trip {
    pub(super) fn show_checkout(&self, record: &Record, mut notices: Vec<Notice>) -> Value {
        let page = self.shopper.page_url(&record.link);
        let (status, standing) = standing(record);
        if record.stage.is_open() {
            notices.extend(record.quote.notices.iter().cloned());
        }
        notices.extend(standing);

        let mut checkout = json!({
            "ucp": { "version": ucp::VERSION, "payment_handlers": { HANDLER.0: [{ "id": HANDLER.1, "version": ucp::VERSION }] } },
            "status": status,
        });
        ucp::merge(&mut checkout, &ucp::basket(&record.id, &record.basket()));
        checkout["buyer"] = ucp::filled(&record.draft.buyer);
        checkout["fulfillment"] = fulfillment(record);
        checkout["payment"] =
            json!({ "instruments": Value::from_iter(record.quote.payment.iter().map(|it| instrument(record, it))) });
        checkout["links"] = self.shopper.links.iter().map(|(kind, url)| json!({ "type": kind, "url": url })).collect();
        checkout["expires_at"] = record.stage.is_open().then(|| ucp::time(record.expires)).into();
        let mut is_buyers_turn = status == "requires_escalation";
        if let Stage::Placed(placed) = &record.stage {
            checkout["order"] = json!({ "id": record.order_id(placed), "label": placed.number, "permalink_url": page });
            is_buyers_turn = matches!(placed.payment, Payment::At(_));
        }
        checkout["continue_url"] = is_buyers_turn.then_some(page).into();
        ucp::result(checkout, &notices)
    }

    /// For a call that wanted to change it.
    pub(super) fn show_closed(&self, record: &Record) -> Value {
        let text = match record.stage {
            Stage::Canceled => "This checkout has been canceled. Start another with create_checkout.",
            _ => "Nothing was changed, since the order has been sent. Only the shop can change or cancel it now.",
        };
        self.show_checkout(record, vec![Notice::new(Level::Unrecoverable, "checkout_closed", text)])
    }
}

/// UCP's status, and what the model has to know about it.
fn standing(record: &Record) -> (&'static str, Vec<Notice>) {
    let review = |code, text| vec![Notice::new(Level::RequiresBuyerReview, code, text)];
    match &record.stage {
        Stage::Canceled => ("canceled", Vec::new()),
        Stage::Placed(placed) => ("completed", after_order(record, placed)),
        stage if stage.is_unknown() => {
            let text = "The outcome is unknown: the order was sent, but the shop did not confirm it. It will not be \
                        sent \
                        again. Do not start another checkout. Call get_checkout later, and have the buyer look for the \
                        shop's confirmation or ask the shop.";
            ("complete_in_progress", vec![Notice::new(Level::Unrecoverable, "outcome_unknown", text)])
        }
        Stage::Claimed { .. } => ("complete_in_progress", Vec::new()),
        _ if !record.quote.is_ready() => ("incomplete", Vec::new()),
        Stage::Open => ("ready_for_complete", Vec::new()),
        Stage::Changed => {
            let text = "No order was placed, since items or amounts have changed. Call get_checkout, show the buyer \
                        the \
                        result, and complete it only once they agree.";
            ("requires_escalation", review("checkout_changed", text))
        }
        Stage::HandedOver => {
            let text = "No order has been placed yet. Give the buyer continue_url, where they review and place it.";
            ("requires_escalation", review("buyer_confirmation_required", text))
        }
    }
}

fn after_order(record: &Record, placed: &Placed) -> Vec<Notice> {
    let payment = match placed.payment {
        Payment::Arranged => None,
        Payment::At(_) => {
            Some(Notice::warning("payment_required", "Unless the buyer has paid, they do so from continue_url."))
        }
        Payment::NotStarted | Payment::Failed => Some(Notice::warning(
            "payment_failed",
            "The order is placed, but its payment did not go through. The buyer should ask the shop.",
        )),
    };
    let reviewed = record.quote.basket.total;
    let total = placed.total.filter(|total| *total != reviewed).map(|total| {
        Notice::warning(
            "total_changed",
            format!("The shop charged {total} instead of the reviewed {reviewed}. Tell the buyer."),
        )
    });
    payment.into_iter().chain(total).collect()
}

fn fulfillment(record: &Record) -> Value {
    let (address, quote) = (record.draft.address.as_ref(), &record.quote);
    let others = record.saved_addresses.iter().filter(|saved| address.is_none_or(|address| address.id != saved.id));
    let lines = Value::from_iter(quote.basket.lines.iter().map(|line| line.item.as_str()));
    let options = quote.shipping.iter().map(|it| {
        json!({ "id": it.id, "title": it.title, "description": it.description, "totals": [ucp::total("total", it.price)] })
    });
    let group = json!([{
        "id": "package", "line_item_ids": lines, "options": Value::from_iter(options),
        "selected_option_id": quote.selected_shipping().map(|method| &method.id),
    }]);
    json!({ "methods": [{
        "id": "shipping", "type": "shipping", "line_item_ids": lines,
        "destinations": Value::from_iter(address.into_iter().chain(others).map(ucp::filled)),
        "selected_destination_id": address.map(|address| &address.id),
        "groups": (!quote.shipping.is_empty()).then_some(group),
    }] })
}

fn instrument(record: &Record, method: &Choice) -> Value {
    json!({
        "id": method.id, "handler_id": HANDLER.1, "type": "shop_method", "display": { "name": method.title },
        "selected": method.is_selected,
        "billing_address": record.draft.billing.as_ref().filter(|_| method.is_selected).map(ucp::postal_address),
    })
}

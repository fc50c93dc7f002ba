//! Checkout data and the order. Glue keeps nothing between the two, so each request states everything.

use http::Method;
use serde_json::{Value, json};

use super::addresses::salutation;
use super::cart::Place;
use super::{Glue, document, included};
use crate::platform::storefront::{
    Basket, CartKey, Choice, Draft, Effect, Fault, Field, Loose, Notice, Payment, Placed, Placement, Quote, Reply,
    choose, web_url,
};

impl Glue {
    pub(super) async fn checkout_data(&self, draft: &Draft, key: &CartKey) -> Result<Quote, Fault> {
        let mut quote = Quote { basket: self.find_cart(key).await?, ..Quote::default() };
        quote.notices = std::mem::take(&mut quote.basket.notices);
        if quote.basket.lines.is_empty() {
            return Ok(quote);
        }
        let place = Place::of(key, &quote.basket.handle);
        if key.is_customers && place.carts != "carts" {
            let text = "This shop allows one cart per customer, so the order is placed as a guest's. It will have a \
                        guest's prices, and will not be listed in the account.";
            quote.notices.push(Notice::warning(Notice::GUEST_ORDER, text));
        }
        let form = self.form(draft, &quote).unwrap_or_else(|notice| {
            quote.notices.push(notice);
            cart_form(&quote.basket)
        });
        let has_address = !form["shippingAddress"].is_null();
        let Some(offer) = self.ask(&place, form, &mut quote.notices).await? else { return Ok(quote) };
        quote.payment = included(&offer, "payment-methods").map(payment_method).collect();
        choose(&mut quote.payment, draft.payment.as_deref(), "");
        if has_address {
            quote.shipping = included(&offer, "shipment-methods")
                .map(shipment_method)
                .collect::<Option<_>>()
                .ok_or(Fault::Unreadable)?;
            quote.shipping.sort_by_key(|method| method.price);
        }
        if let Some(method) = choose(&mut quote.shipping, draft.shipping.as_deref(), "")
            && let Ok(form) = self.form(draft, &quote)
            && let Some(priced) = self.ask(&place, form, &mut quote.notices).await?
        {
            add_shipping(&mut quote.basket, &method, &priced, place.carts);
        }
        Ok(quote)
    }

    /// `None` if the shop objects, which `notices` then says.
    async fn ask(&self, place: &Place<'_>, form: Value, notices: &mut Vec<Notice>) -> Result<Option<Value>, Fault> {
        let target = format!("/checkout-data?include=shipments,shipment-methods,payment-methods,{}", place.carts);
        let reply =
            self.send((Method::POST, &target), place.party, document("checkout-data", form), Effect::Read).await?;
        notices.push(match reply.status() {
            403 if reply.has_code("002") => Notice::guests_ruled_out("it requires an account"),
            422 if reply.is_refusal() => {
                let field = if reply.reason().contains("customer.email") { Field::Email } else { Field::Address };
                Notice::error("invalid", format!("The shop objects: {}", reply.reason())).at(field)
            }
            _ => return reply.ok().map(Some),
        });
        Ok(None)
    }

    /// As much of the checkout as is known. Glue checks every part that is there.
    fn form(&self, draft: &Draft, quote: &Quote) -> Result<Value, Notice> {
        let (mut form, buyer) = (cart_form(&quote.basket), &draft.buyer);
        if let Some([shipping, billing]) = draft.addresses_of_known_buyer() {
            form["customer"] = json!({
                "salutation": salutation(buyer), "email": buyer.email,
                "firstName": buyer.first_name, "lastName": buyer.last_name,
            });
            form["shippingAddress"] = self.address_form(&shipping, buyer)?;
            form["billingAddress"] = self.address_form(&billing, buyer).map_err(|notice| notice.at(Field::Billing))?;
        }
        if let Some(method) = quote.selected_shipping() {
            form["shipment"] = json!({ "idShipmentMethod": method.id.parse::<u64>().ok() });
        }
        if let Some(method) = quote.selected_payment() {
            let provider = method.id.strip_suffix(&format!(":{}", method.title));
            form["payments"] = json!([{ "paymentProviderName": provider, "paymentMethodName": method.title }]);
        }
        Ok(form)
    }

    pub(super) async fn check_out(&self, draft: &Draft, key: &CartKey, quote: &Quote) -> Result<Placement, Fault> {
        let Ok(form) = self.form(draft, quote) else { return Ok(Placement::Changed) };
        let (route, party) = ((Method::POST, "/checkout?include=orders"), Place::of(key, &quote.basket.handle).party);
        let reply = match Reply::if_known(self.send(route, party, document("checkout", form), Effect::Write).await)? {
            Some(reply) if reply.is_refusal() => return Ok(Placement::Refused(reply.reason())),
            Some(reply) => reply,
            None => return Ok(Placement::Unknown),
        };
        let attributes = &reply.body["data"]["attributes"];
        let Some(reference) = attributes["orderReference"].filled() else { return Ok(Placement::Unknown) };
        let order = included(&reply.body, "orders").next();
        Ok(Placement::Placed(Placed {
            id: reference.clone(),
            number: reference,
            total: order.and_then(|order| order["attributes"]["totals"]["grandTotal"].whole()),
            guest_code: None,
            payment: web_url(&attributes["redirectUrl"].text()).map_or(Payment::Arranged, Payment::At),
        }))
    }
}

fn cart_form(basket: &Basket) -> Value {
    json!({ "idCart": basket.handle.rsplit('/').next() })
}

fn payment_method(method: &Value) -> Choice {
    let title = method["attributes"]["paymentMethodName"].text();
    let id = format!("{}:{title}", method["attributes"]["paymentProviderName"].text());
    Choice { id, title, description: None, price: 0, is_selected: false }
}

fn shipment_method(method: &Value) -> Option<Choice> {
    let attributes = &method["attributes"];
    Some(Choice {
        id: method["id"].filled()?,
        title: attributes["name"].text(),
        description: attributes["carrierName"].filled(),
        price: attributes["price"].whole()?,
        is_selected: false,
    })
}

/// Takes the shop's own totals where it has worked them out with the shipment, and adds them up otherwise.
fn add_shipping(basket: &mut Basket, method: &Choice, priced: &Value, carts: &str) {
    basket.shipping = Some(method.price);
    let totals = included(priced, carts).next().map_or(&Value::Null, |cart| &cart["attributes"]["totals"]);
    let has_shipping = totals["expenseTotal"].whole().is_some_and(|expenses| expenses >= method.price);
    if let Some(total) = totals["grandTotal"].whole().filter(|_| has_shipping) {
        (basket.total, basket.tax) = (total, totals["taxTotal"].whole().unwrap_or(0));
        return;
    }
    let rate =
        included(priced, "shipments").find_map(|it| it["attributes"]["selectedShipmentMethod"]["taxRate"].number());
    let rate = rate.unwrap_or(0.0);
    let tax = (method.price as f64 * rate / if basket.is_net { 100.0 } else { 100.0 + rate }).round() as i64;
    basket.tax = basket.tax.saturating_add(tax);
    basket.total = basket.total.saturating_add(method.price).saturating_add(if basket.is_net { tax } else { 0 });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shipping_is_added_where_checkout_data_includes_no_cart() {
        let method =
            Choice { id: "1".into(), title: "Standard".into(), description: None, price: 490, is_selected: true };
        let shipment =
            json!({ "type": "shipments", "attributes": { "selectedShipmentMethod": { "taxRate": "19.00" } } });
        for (is_net, total, tax) in [(false, 1490, 78), (true, 1583, 93)] {
            let mut basket = Basket { total: 1000, is_net, ..Basket::empty("EUR") };
            add_shipping(&mut basket, &method, &json!({ "included": [shipment] }), "guest-carts");
            assert_eq!((basket.total, basket.tax), (total, tax));
        }
    }
}

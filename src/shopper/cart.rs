//! The cart tools, and filling any cart so that every departure from what was asked is reported.

use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

use super::arguments::{CartRequest, Context};
use super::ticket::{Kind, Office, Ticket, now};
use super::{Trip, ucp};
use crate::fingerprint::Fingerprint;
use crate::platform::storefront::{Basket, CartKey, Contents, Fault, Field, Level, Notice, Product, Shop};
use crate::store::{Lock, Space};

const NO_CART: Fault = Fault::NotFound("There is no such cart, or it has expired. Start one with create_cart.");
const UNCHANGED: &str = "The cart is as it was.";

/// A cart that no other call can change meanwhile.
pub struct OpenCart {
    pub ticket: Ticket,
    pub shop: Arc<dyn Shop>,
    pub basket: Basket,
    _lock: Lock,
}

impl Trip {
    pub(super) async fn create_cart(&self, request: CartRequest) -> Result<Value, Fault> {
        let shop = self.enter(&request.context).await?;
        let context = Context { currency: Some(shop.currency().to_owned()), ..self.settle(&request.context) };
        let ticket = self.office().issue(Kind::Cart, &context, self.shopper.config.cart_lifetime.0);
        let ticket = ticket.ok_or(Fault::Unreadable)?;
        let basket = fill_new(&*shop, &ticket.key, request.applied_to(Contents::default())).await;
        Ok(self.show_cart(&ticket, basket.map_err(|fault| fault.contained("No cart was made."))?, &request.context))
    }

    pub(super) async fn get_cart(&self, id: &str) -> Result<Value, Fault> {
        let OpenCart { ticket, basket, .. } = self.open_cart(id, &Context::default()).await?;
        Ok(self.show_cart(&ticket, basket, &ticket.context))
    }

    pub(super) async fn update_cart(&self, id: &str, request: CartRequest) -> Result<Value, Fault> {
        let cart = self.open_cart(id, &request.context).await?;
        let wanted = request.applied_to(cart.basket.contents());
        let basket = refill(&*cart.shop, &cart.ticket.key, &cart.basket, wanted).await?;
        let context = if request.context.currency.is_some() { &request.context } else { &cart.ticket.context };
        Ok(self.show_cart(&cart.ticket, basket, context))
    }

    pub(super) async fn cancel_cart(&self, id: &str) -> Result<Value, Fault> {
        let cart = self.open_cart(id, &Context::default()).await?;
        cart.shop.change_cart(&cart.ticket.key, &cart.basket, &Contents::default()).await?;
        // Without this mark the id still leads only to an empty cart, so losing it is harmless.
        let lifetime = self.shopper.config.checkout_lifetime.0;
        _ = self.store.put(Space::Checkout, cancellation(id), Bytes::from_static(&[1]), lifetime).await;
        let notices = vec![Notice::new(Level::Info, "canceled", "The cart has been discarded. This is what it held.")];
        Ok(self.show_cart(&cart.ticket, Basket { notices, ..cart.basket }, &cart.ticket.context))
    }

    /// `context` may choose another language. A cart keeps its currency.
    pub(super) async fn open_cart(&self, id: &str, context: &Context) -> Result<OpenCart, Fault> {
        let ticket = self.office().check(Kind::Cart, id).filter(|ticket| ticket.expires > now()).ok_or(NO_CART)?;
        self.link.limit(Fingerprint::of("cart", &[id.as_bytes()])).await?;
        let lock = self.link.lock("guest", &ticket.key.token).await?;
        if let Ok(Some(_)) = self.store.get(Space::Checkout, cancellation(id)).await {
            return Err(NO_CART);
        }
        let language = context.language.clone().or(ticket.context.language.clone());
        let shop = self.enter(&Context { language, ..ticket.context.clone() }).await?;
        Ok(OpenCart { basket: shop.read_cart(&ticket.key).await?, ticket, shop, _lock: lock })
    }

    pub(super) fn office(&self) -> Office<'_> {
        let customer = self.customer.as_ref().map(|customer| customer.id.as_str());
        Office { keyring: &self.shopper.keyring, scope: &self.shopper.scope, customer }
    }

    fn show_cart(&self, ticket: &Ticket, mut basket: Basket, context: &Context) -> Value {
        basket.notices.extend(self.currency_notice(context, &basket.currency));
        let mut cart = ucp::basket(&ticket.id, &basket);
        cart["expires_at"] = ucp::time(ticket.expires).into();
        ucp::result(cart, &basket.notices)
    }
}

fn cancellation(id: &str) -> Fingerprint {
    Fingerprint::of("canceled cart", &[id.as_bytes()])
}

pub async fn fill_new(shop: &dyn Shop, key: &CartKey, wanted: Contents) -> Result<Basket, Fault> {
    fill(shop, key, &Basket::empty(shop.currency()), wanted).await
}

/// If that fails, or the shop takes none of the items, the cart is put back as it was.
pub async fn refill(shop: &dyn Shop, key: &CartKey, before: &Basket, wanted: Contents) -> Result<Basket, Fault> {
    let restore = async || shop.change_cart(key, &shop.read_cart(key).await?, &before.contents()).await;
    let is_emptying = wanted.items.is_empty();
    match fill(shop, key, before, wanted).await {
        Ok(Basket { lines, mut notices, .. }) if lines.is_empty() && !is_emptying && !before.lines.is_empty() => {
            notices.push(Notice::warning("unchanged", format!("The shop took none of these items. {UNCHANGED}")));
            Ok(Basket { notices, ..restore().await? })
        }
        Ok(basket) => Ok(basket),
        Err(fault) => Err(fault.contained(match restore().await {
            Ok(_) => UNCHANGED,
            Err(_) => "The cart may be partly changed. Repeating the call is safe.",
        })),
    }
}

async fn fill(shop: &dyn Shop, key: &CartKey, before: &Basket, wanted: Contents) -> Result<Basket, Fault> {
    let mut basket = shop.change_cart(key, before, &wanted).await?;
    let held = basket.contents();
    let unmet: Vec<_> =
        wanted.items.iter().filter(|(id, it)| held.items.get(*id) != Some(it)).map(|(id, _)| id.clone()).collect();
    let names: Vec<_> = unmet.iter().filter(|id| !id.is_empty()).cloned().collect();
    let products = if names.is_empty() { Vec::new() } else { shop.products(&names).await? };

    // One shop lowers a quantity where the other refuses it, and neither takes a SKU or a product for its only variant.
    let mut second = Contents { codes: wanted.codes.clone(), ..Contents::default() };
    for (id, quantity) in &wanted.items {
        let (id, most) = stand_in(&products, id).unwrap_or((id, None));
        let total = second.items.entry(id.to_owned()).or_default();
        *total = total.saturating_add(*quantity).min(most.unwrap_or(u32::MAX));
    }
    if second.items.iter().any(|(id, it)| wanted.items.get(id) != Some(it) && held.items.get(id) != Some(it)) {
        basket = shop.change_cart(key, &basket, &second).await?;
    }

    let (held, said) = (basket.contents(), std::mem::take(&mut basket.notices));
    for id in &unmet {
        let actual = stand_in(&products, id).map_or(id.as_str(), |(id, _)| id);
        let (asked, got) = (wanted.items[id], held.items.get(actual).copied().unwrap_or(0));
        let reason = said.iter().find(|notice| notice.item.as_deref() == Some(actual));
        basket
            .notices
            .extend((asked != got).then(|| explain(id, asked, got, &products, reason).at(Field::Lines).about(actual)));
    }
    for code in wanted.codes.iter().filter(|code| !held.has_code(code)) {
        let text = format!("The code \"{code}\" is unknown, or does not apply to these items.");
        basket.notices.push(Notice::warning("discount_code_invalid", text).at(Field::Codes));
    }
    basket.notices.extend(said.into_iter().filter(|notice| notice.item.is_none()));
    Ok(basket)
}

/// The available variant that `id` can only mean, and the most that can be had of it.
fn stand_in<'a>(products: &'a [Product], id: &str) -> Option<(&'a str, Option<u32>)> {
    let only = |product: &'a Product| product.only_variant().filter(|_| product.is_named(id));
    let variant = products.iter().find_map(|product| product.variant(id).or_else(|| only(product)))?;
    variant.is_available.then_some((&variant.id, variant.max_quantity.filter(|most| *most > 0)))
}

fn explain(id: &str, asked: u32, got: u32, products: &[Product], reason: Option<&Notice>) -> Notice {
    if let Some(said) = reason.filter(|said| matches!(said.code.as_str(), "out_of_stock" | "quantity_adjusted")) {
        return said.clone();
    }
    let Some(product) = products.iter().find(|product| product.is_named(id) || product.variant(id).is_some()) else {
        return Notice::error(
            "not_found",
            format!("There is no product \"{id}\". Use a variant id from search_catalog."),
        );
    };
    let variant = product.variant(id).or(product.only_variant());
    let Some(variant) = variant else {
        let text = format!("{} comes in variants. Choose one with get_product, and use its id.", product.title);
        return Notice::error("item_unavailable", text);
    };
    let title = product.title_of(variant);
    if got == 0 && !variant.is_available {
        return Notice::error("out_of_stock", format!("{title} is sold out."));
    }
    match reason.filter(|reason| reason.code == "quantity_refused") {
        Some(refusal) => {
            let text = format!("The shop refuses {asked} of {title}, so the cart has {got}. It says: {}", refusal.text);
            Notice::error("item_unavailable", format!("{text} It may have a minimum or maximum quantity."))
        }
        None if got == 0 => Notice::error("item_unavailable", format!("The shop did not accept {title}.")),
        None if got < asked => {
            Notice::warning("quantity_adjusted", format!("Only {got} of {title} can be had, not {asked}."))
        }
        None => Notice::warning("quantity_adjusted", format!("The shop raised {title} from {asked} to {got}.")),
    }
}

//! Glue reads a cart, works on it and saves it, without a lock. So a write can act on a cart that is out of date.

use super::State;
use super::cart::{Cart, Kind};
use crate::demo::shop::wire::{Request, Response};

/// A cart as a write read it on arrival.
pub struct Snapshot {
    cart: Cart,
    is_checkout: bool,
}

impl Snapshot {
    /// None unless the request writes to a cart that exists.
    pub fn take(state: &State, request: &Request, path: &[&str]) -> Option<Self> {
        let mut carts = state.carts.iter();
        let cart = match path {
            _ if request.method == "GET" => None,
            ["carts" | "guest-carts", id, ..] => carts.find(|cart| cart.id == *id),
            ["guest-cart-items"] => {
                let guest_id = request.header("x-anonymous-customer-unique-id")?;
                carts.find(|cart| cart.belongs_to(Kind::Guest, guest_id))
            }
            ["checkout"] => {
                let body = request.json();
                carts.find(|cart| body["data"]["attributes"]["idCart"] == cart.id)
            }
            _ => None,
        };
        Some(Self { cart: cart?.clone(), is_checkout: path == ["checkout"] })
    }

    /// Lets `write` see the cart as it was. A write that fails saves nothing, and none brings a deleted cart back.
    pub fn apply(self, state: &mut State, write: impl FnOnce(&mut State) -> Response) -> Response {
        let current = state.carts.clone();
        match state.carts.iter_mut().find(|cart| cart.id == self.cart.id) {
            Some(cart) => *cart = self.cart,
            None if self.is_checkout => state.carts.push(self.cart),
            None => {}
        }
        let response = write(state);
        if !response.status().is_success() {
            state.carts = current;
        }
        response
    }
}

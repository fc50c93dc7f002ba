//! Customer records, of which every guest registration leaves one too.

use serde_json::{Value, json};

use super::business::Business;
use super::call::Call;
use super::criteria::Criteria;
use super::entity::entity;
use super::error::{Error, Result};
use super::reference::{self, NOT_SPECIFIED};
use super::visit::Visit;
use super::{State, addresses, context, countries, methods};
use crate::demo::shop::catalog::Language;
use crate::demo::shop::pricing::GERMANY;
use crate::demo::shop::wire::{filled, is_email, merged, no_content};
use crate::demo::shop::{Customer, ids};

const FIRST_CUSTOMER_NUMBER: usize = 10_000;

#[derive(Clone)]
pub struct Account {
    pub id: String,
    pub email: String,
    /// Guests have none.
    pub password: Option<String>,
    pub awaits_opt_in: bool,
    pub addresses: Vec<Value>,
    pub billing_address: String,
    pub shipping_address: String,
    pub business: Business,
    number: usize,
    /// Salutation, title and names.
    profile: Value,
}

pub fn account_id(customer: &Customer) -> String {
    ids::stable("customer", customer.reference)
}

impl Account {
    pub fn sample((index, customer): (usize, &Customer)) -> Self {
        let form = json!({
            "email": customer.email, "firstName": customer.first_name,
            "lastName": customer.last_name,
            "billingAddress": {
                "street": format!("{} {}", customer.street, customer.house_number),
                "zipcode": customer.postcode, "city": customer.city,
                "countryId": countries::country_id(GERMANY),
            },
        });
        Self {
            password: Some(customer.password.to_owned()),
            ..Self::new(account_id(customer), index, &form, Language::English)
        }
    }

    /// A guest, from a valid registration form. The top-level names overwrite the billing address's. A shipping address
    /// gets no default salutation, and without one the cart is blocked.
    pub fn new(id: String, index: usize, form: &Value, language: Language) -> Self {
        let profile = profile(form);
        let (billing_address, mut shipping_address) = (ids::random(), ids::random());
        let mut addresses = vec![addresses::address(
            &billing_address,
            &id,
            &merged(form["billingAddress"].clone(), profile.clone()),
            language,
        )];
        match &form["shippingAddress"] {
            Value::Null => shipping_address.clone_from(&billing_address),
            given => addresses.push(addresses::address(&shipping_address, &id, given, language)),
        }
        let email = form["email"].as_str().unwrap_or_default().to_owned();
        let number = FIRST_CUSTOMER_NUMBER + index;
        Self {
            id,
            email,
            password: None,
            awaits_opt_in: false,
            addresses,
            billing_address,
            shipping_address,
            business: Business::read(form),
            number,
            profile,
        }
    }

    pub fn is_guest(&self) -> bool {
        self.password.is_none()
    }

    pub fn signs_in_as(&self, email: &str) -> bool {
        !self.is_guest() && self.email.eq_ignore_ascii_case(email)
    }

    pub fn address(&self, id: &str) -> Option<&Value> {
        self.addresses.iter().find(|address| address["id"] == id)
    }

    /// What an order copies.
    pub fn person(&self) -> Value {
        let rest = json!({
            "email": self.email, "customerNumber": self.number.to_string(), "company": self.business.company,
            "vatIds": Some(&self.business.vat_ids).filter(|ids| !ids.is_empty()),
            "salutation": reference::find_salutation(&self.profile["salutationId"]),
        });
        merged(self.profile.clone(), rest)
    }

    pub fn entity(&self, visit: &Visit) -> Value {
        let fields = json!({
            "groupId": context::customer_group_id(visit), "salesChannelId": context::channel_id(visit),
            "languageId": reference::language_id(visit.language),
            "defaultPaymentMethodId": methods::payment_id(methods::INVOICE),
            "defaultPaymentMethod": methods::payment(visit, methods::INVOICE),
            "defaultBillingAddressId": self.billing_address,
            "defaultBillingAddress": self.address(&self.billing_address),
            "defaultShippingAddressId": self.shipping_address,
            "defaultShippingAddress": self.address(&self.shipping_address),
            "addresses": self.addresses, "active": true, "guest": self.is_guest(),
            "accountType": if self.business.is_declared { "business" } else { "private" },
            "doubleOptInRegistration": self.awaits_opt_in, "hash": "",
        });
        let unset = "lastPaymentMethodId lastPaymentMethod affiliateCode campaignCode doubleOptInEmailSentDate \
                     doubleOptInConfirmDate birthday group language activeBillingAddress activeShippingAddress tags tagIds";
        entity("customer", &self.id, merged(self.person(), fields), unset)
    }
}

fn profile(form: &Value) -> Value {
    json!({
        "salutationId": filled(&form["salutationId"]).map_or_else(|| reference::salutation_id(NOT_SPECIFIED), str::to_owned),
        "title": form["title"], "firstName": form["firstName"], "lastName": form["lastName"],
    })
}

pub fn name_violations(form: &Value) -> impl Iterator<Item = Error> {
    ["firstName", "lastName"].into_iter().filter_map(|field| Error::blank(form, field))
}

/// `must_be_new` is false for guests, who may use a customer's e-mail.
pub fn email_violation(form: &Value, state: &State, must_be_new: bool) -> Option<Error> {
    let Some(email) = filled(&form["email"]) else { return Error::blank(form, "email") };
    if !is_email(email) {
        return Some(Error::invalid(
            "INVALID_FORMAT_ERROR",
            "/email",
            "VIOLATION::INVALID_EMAIL_FORMAT_ERROR",
            &form["email"],
        ));
    }
    (must_be_new && state.accounts.iter().any(|account| account.signs_in_as(email))).then(|| {
        let detail = format!("The email address \"{email}\" is already in use.");
        Error::violation("CUSTOMER_EMAIL_NOT_UNIQUE", "/email", &detail)
            .with(json!({"{{ email }}": format!("\"{email}\"")}))
    })
}

/// The stored record of the call's customer or guest.
pub fn stored<'a>(call: &Call, state: &'a mut State) -> Result<&'a mut Account> {
    let id = &call.buyer()?.id;
    state.accounts.iter_mut().find(|account| account.id == *id).ok_or_else(Error::not_logged_in)
}

pub fn read(call: &mut Call, _: &mut State) -> Result {
    let entity = call.buyer()?.entity(&call.visit);
    call.reply(Criteria::read(call, "")?.load(entity)?)
}

pub fn delete(call: &mut Call, state: &mut State) -> Result {
    let id = &call.buyer()?.id;
    state.accounts.retain(|account| account.id != *id);
    Ok(no_content())
}

/// Ignores `email`.
pub fn change_profile(call: &mut Call, state: &mut State) -> Result {
    let account = stored(call, state)?;
    Error::all(name_violations(&call.body))?;
    account.profile = profile(&call.body);
    call.reply_success()
}

pub fn change_email(call: &mut Call, state: &mut State) -> Result {
    let (account, form) = (call.customer()?, &call.body);
    let unconfirmed = (form["email"] != form["emailConfirmation"])
        .then(|| Error::violation("NOT_EQUAL_ERROR", "/email", "This value should be equal to emailConfirmation."));
    let wrong_password = (form["password"].as_str() != account.password.as_deref())
        .then(|| Error::violation("CUSTOMER_PASSWORD_NOT_CORRECT", "/password", "Your password is wrong"));
    Error::all([email_violation(form, state, true), unconfirmed, wrong_password].into_iter().flatten())?;
    form["email"].as_str().unwrap_or_default().clone_into(&mut stored(call, state)?.email);
    call.reply_success()
}

/// Wishlists are off, as in a new shop.
pub fn wishlist(call: &mut Call, _: &mut State) -> Result {
    call.customer()?;
    Err(Error::new(403, "CHECKOUT__WISHLIST_IS_NOT_ACTIVATED", "Wishlist is not activated!"))
}

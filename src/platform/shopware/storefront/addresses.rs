//! Addresses in Shopware's form, and a customer's saved ones.

use http::Method;
use serde_json::{Value, json};

use super::{MAX_LIMIT, StoreApi, includes, translated};
use crate::platform::storefront::{Address, Buyer, Draft, Effect, Fault, Field, Loose, Notice, Profile, Reply};

pub(super) const ADDRESS_FIELDS: &str =
    "id firstName lastName company street additionalAddressLine1 zipcode city phoneNumber country countryState";

/// A value, or what the buyer has to change first.
pub(super) type Checked<T> = Result<T, Vec<Notice>>;

/// A draft's addresses in the customer's address book.
#[derive(Default)]
pub(super) struct Saved {
    /// For shipping and billing.
    pub ids: [String; 2],
    pub notice: Option<Notice>,
}

impl StoreApi {
    pub(super) async fn read_profile(&self) -> Result<Profile, Fault> {
        let customer = &self.context["customer"];
        let mut addresses = self.saved_addresses().await?;
        addresses.sort_by_key(|address| customer["activeShippingAddress"]["id"] != address.id);
        Ok(Profile {
            buyer: Buyer {
                email: customer["email"].text(),
                first_name: customer["firstName"].text(),
                last_name: customer["lastName"].text(),
                ..Buyer::default()
            },
            billing: addresses.iter().find(|address| customer["activeBillingAddress"]["id"] == address.id).cloned(),
            addresses,
        })
    }

    async fn saved_addresses(&self) -> Result<Vec<Address>, Fault> {
        let fields = [("customer_address", ADDRESS_FIELDS), ("country", "iso"), ("country_state", "shortCode")];
        let criteria = json!({ "limit": MAX_LIMIT, "includes": includes(&fields) });
        let saved =
            self.read("/account/list-address", self.customer_token().ok_or(Fault::NeedsSignIn)?, criteria).await?;
        Ok(saved["elements"].each().map(address_of).collect())
    }

    /// An order can use only saved addresses, so new ones are added. `None` until the draft has both.
    pub(super) async fn save_addresses(&self, token: &str, draft: &Draft) -> Result<Checked<Option<Saved>>, Fault> {
        let Some(both) = draft.addresses() else { return Ok(Ok(None)) };
        let (mut saved, Saved { mut ids, mut notice }) = (self.saved_addresses().await?, Saved::default());
        for ((address, chosen), id) in both.iter().zip([&draft.address, &draft.billing]).zip(&mut ids) {
            // A copy would lack what a checkout does not know of, such as a department or a title.
            if let Some(unedited) = chosen.as_ref().filter(|chosen| saved.contains(chosen)) {
                if chosen == &draft.address && unedited.phone_number != address.phone_number {
                    notice = Some(Notice::phone_unused());
                }
                id.clone_from(&unedited.id);
                continue;
            }
            let form = match self.address_form(address).await? {
                Ok(form) => form,
                Err(notices) => return Ok(Err(notices)),
            };
            let region = form["countryStateId"].filled().map(|_| form["region"].text()).unwrap_or_default();
            let as_saved = Address { address_region: region, ..address.clone() };
            if let Some(known) = saved.iter().find(|known| known.is_same_place(&as_saved)) {
                id.clone_from(&known.id);
                continue;
            }
            let reply =
                self.send((Method::POST, "/account/address"), Some(token), sendable(form), Effect::Write).await?;
            if reply.status() == 400 && reply.is_refusal() {
                return Ok(Err(violations(&reply)));
            }
            *id = reply.ok()?["id"].filled().ok_or(Fault::Unreadable)?;
            saved.push(Address { id: id.clone(), ..as_saved });
        }
        Ok(Ok(Some(Saved { ids, notice })))
    }

    /// Besides Shopware's fields it has `region`, the state's code, which [`sendable`] removes.
    pub(super) async fn address_form(&self, address: &Address) -> Result<Checked<Value>, Fault> {
        let criteria = json!({
            "filter": [{ "type": "equalsAny", "field": "iso", "value": [address.address_country] }],
            "associations": { "states": { "limit": MAX_LIMIT } },
            "includes": includes(&[
                ("country", "id iso forceStateInRegistration \
                             states"), ("country_state", "id shortCode translated name"),
            ]),
        });
        let countries = self.reference("/country", criteria).await?;
        let Some(country) = countries["elements"].each().find(|country| country["iso"] == address.address_country)
        else {
            return Ok(Err(vec![Notice::undeliverable(&address.address_country)]));
        };
        let names = [address.address_region.clone(), format!("{}-{}", address.address_country, address.address_region)];
        let state = country["states"].each().find(|state| {
            let known = [state["shortCode"].filled(), translated(state, "name")];
            known.iter().flatten().any(|known| names.iter().any(|name| name.eq_ignore_ascii_case(known)))
        });
        if state.is_none() && country["forceStateInRegistration"] == true {
            let text = "The shop requires `address_region` for this country, as the state's code or name.";
            return Ok(Err(vec![Notice::error("missing", text).at(Field::Address)]));
        }
        Ok(Ok(json!({
            "firstName": address.first_name, "lastName": address.last_name, "street": address.street_address,
            "company": address.company, "additionalAddressLine1": address.extended_address, "zipcode": address.postal_code,
            "city": address.address_locality, "phoneNumber": address.phone_number, "countryId": country["id"],
            "countryStateId": state.map(|state| &state["id"]), "region": state.map(|state| &state["shortCode"]),
            // A shipping address without one is accepted, and then blocks the cart.
            "salutationId": self.neutral_salutation().await?,
        })))
    }

    async fn neutral_salutation(&self) -> Result<Option<String>, Fault> {
        let criteria = json!({ "includes": includes(&[("salutation", "id salutationKey")]) });
        let all = self.reference("/salutation", criteria).await?;
        Ok(all["elements"].each().min_by_key(|it| it["salutationKey"] != "not_specified").map(|it| it["id"].text()))
    }
}

pub(super) fn sendable(mut form: Value) -> Value {
    if let Some(fields) = form.as_object_mut() {
        fields.retain(|name, value| name != "region" && value.filled().is_some());
    }
    form
}

pub(super) fn address_of(entity: &Value) -> Address {
    Address {
        id: entity["id"].text(),
        first_name: entity["firstName"].text(),
        last_name: entity["lastName"].text(),
        company: entity["company"].text(),
        street_address: entity["street"].text(),
        extended_address: entity["additionalAddressLine1"].text(),
        postal_code: entity["zipcode"].text(),
        address_locality: entity["city"].text(),
        address_region: entity["countryState"]["shortCode"].text(),
        address_country: entity["country"]["iso"].text(),
        phone_number: entity["phoneNumber"].text(),
    }
}

/// What this merchant requires. A violation's own `detail` is often a bare code.
pub(super) fn violations(reply: &Reply) -> Vec<Notice> {
    let mut notices: Vec<Notice> = Vec::new();
    for error in reply.errors() {
        let (pointer, is_blank) = (error["source"]["pointer"].text(), error["code"] == "VIOLATION::IS_BLANK_ERROR");
        let notice = match pointer.rsplit('/').next().unwrap_or_default() {
            "password" => Notice::guests_ruled_out("it requires an account"),
            "phoneNumber" if is_blank => {
                Notice::error("missing", "This shop requires the buyer's phone number.").at(Field::Phone)
            }
            "acceptedDataProtection" => {
                let text = "This shop requires consent to its privacy policy. Ask the buyer, and if they agree set \
                            `buyer.accepts_privacy_policy`.";
                Notice::error("missing", text).at(Field::PrivacyPolicy)
            }
            "email" => Notice::error("invalid", "The shop does not accept this e-mail address.").at(Field::Email),
            "additionalAddressLine1" if is_blank => {
                Notice::error("missing", "This shop requires `extended_address`.").at(Field::Address)
            }
            "zipcode" => Notice::error("invalid", "The shop does not accept this postal code.").at(Field::Address),
            name @ ("street" | "city" | "firstName" | "lastName") => {
                Notice::error("invalid", format!("The shop does not accept this `{name}`.")).at(Field::Address)
            }
            name => Notice::guests_ruled_out(&format!("it asks for `{name}`, which a checkout does not have")),
        };
        if notices.iter().all(|known| known.text != notice.text) {
            notices.push(notice);
        }
    }
    notices
}

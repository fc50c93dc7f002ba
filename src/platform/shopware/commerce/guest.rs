//! Registers a checkout's guest, which moves its cart to the guest's own token.
//!
//! Each registration leaves a customer record or sends an e-mail, so a guest is reused while their details are the same.

use http::Method;
use serde_json::{Value, json};

use super::addresses::{Addresses, Checked, objections};
use super::{StoreApi, includes, is_id};
use crate::client::{Context, ShopError};
use crate::platform::commerce::{Details, Field, Notice, PhpJson, Progress, Result};
use crate::platform::shopware::CONTEXT_TOKEN;
use crate::support::fingerprint::Fingerprint;
use crate::write::Guard;

/// In a checkout's state: a digest of the form that the guest under its token was registered with.
pub(super) const REGISTERED: &str = "registered";
/// A digest of the form for which the shop has sent a confirmation e-mail.
const UNCONFIRMED: &str = "unconfirmed";

pub(super) struct Guest<'a> {
    api: &'a StoreApi,
    form: Value,
    billing_field: Field,
}

/// Whether the checkout's token belongs to a guest, whatever their details.
pub(super) fn has_guest(progress: &Progress) -> bool {
    progress.state.get(REGISTERED).is_some_and(Option::is_some)
}

impl<'a> Guest<'a> {
    /// `None` while the details are not complete.
    pub async fn new(api: &'a StoreApi, details: &Details) -> Result<Checked<Option<Self>>> {
        let Some([shipping, billing]) = details.addresses_of_known_buyer() else { return Ok(Ok(None)) };
        let (buyer, billing_field) = (&details.buyer, details.billing_field());
        let shipping = Addresses(api).form(&shipping, Field::Address).await?;
        let billing = Addresses(api).form(&billing, billing_field).await?;
        let ((shipping, _), (billing, _)) = match (shipping, billing) {
            (Ok(shipping), Ok(billing)) => (shipping, billing),
            (Err(notices), _) | (_, Err(notices)) => return Ok(Err(notices)),
        };
        let mut form = json!({
            "guest": true, "email": buyer.email, "firstName": buyer.first_name, "lastName": buyer.last_name,
            "salutationId": billing["salutationId"], "storefrontUrl": api.domain(), "billingAddress": billing,
            "includes": includes(&[("customer", "id doubleOptInRegistration defaultBillingAddressId")]),
        });
        if shipping != billing {
            form["shippingAddress"] = shipping;
        }
        if buyer.accepts_privacy_policy {
            form["acceptedDataProtection"] = true.into();
        }
        if !buyer.company.is_empty() || !buyer.vat_id.is_empty() {
            form["accountType"] = "business".into();
        }
        if !buyer.vat_id.is_empty() {
            form["vatIds"] = json!([buyer.vat_id]);
        }
        Ok(Ok(Some(Self { api, form, billing_field })))
    }

    pub fn is_registered(&self, progress: &Progress) -> bool {
        progress.state.get(REGISTERED) == Some(&self.digest())
    }

    pub async fn register(&self, guard: &Guard, progress: &mut Progress) -> Result<Checked<()>> {
        let unconfirmed = || Err(vec![Notice::guests_ruled_out("guests have to confirm their e-mail address first")]);
        if self.is_registered(progress) {
            return Ok(Ok(()));
        }
        if progress.state.get(UNCONFIRMED) == Some(&self.digest()) {
            return Ok(unconfirmed());
        }
        let reply =
            self.api.write(guard, (Method::POST, "/account/register"), &progress.key.token, self.form.clone()).await?;
        if let Some(notices) = objections(&reply, &self.form, self.billing_field) {
            return Ok(Err(notices));
        }
        let token = reply.answer.headers.get(&CONTEXT_TOKEN).and_then(|it| it.to_str().ok()).map(str::to_owned);
        let customer = reply.ok()?;
        match token.filter(|token| *token != progress.key.token && customer["id"].filled().is_some()) {
            Some(token) => progress.key.token = token,
            None if customer["doubleOptInRegistration"] == true => {
                progress.state.insert(UNCONFIRMED.into(), self.digest());
                return Ok(unconfirmed());
            }
            None => return Err(ShopError::Unreadable),
        }
        // A guest exists, but matches no details until the billing address is right.
        progress.state.insert(REGISTERED.into(), Some(String::new()));
        guard.lock(Context::Cart(progress.key.token.as_bytes())).await?;

        // Registering puts the buyer's name on the billing address, whatever that said.
        let billing = &self.form["billingAddress"];
        if ["firstName", "lastName"].iter().any(|name| billing[name] != self.form[name]) {
            let id =
                customer["defaultBillingAddressId"].filled().filter(|id| is_id(id)).ok_or(ShopError::Unreadable)?;
            let route = (Method::PATCH, &*format!("/account/address/{id}"));
            let reply = self.api.write(guard, route, &progress.key.token, billing.clone()).await?;
            if let Some(notices) = objections(&reply, &self.form, self.billing_field) {
                return Ok(Err(notices));
            }
            reply.ok()?;
        }
        progress.state.insert(REGISTERED.into(), self.digest());
        Ok(Ok(()))
    }

    fn digest(&self) -> Option<String> {
        Some(Fingerprint::of("guest", &[self.form.to_string().as_bytes()]).to_string())
    }
}

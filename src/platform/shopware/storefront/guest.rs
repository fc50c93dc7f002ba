//! A guest's checkout, in a context of its own.
//!
//! The guest is registered before the review, since shipping may depend on the whole address. Other details mean
//! registering again, so the buyer and address under one token never change.

use http::Method;
use serde_json::{Value, json};

use super::addresses::{Checked, sendable, violations};
use super::{CONTEXT_TOKEN, StoreApi, includes, is_id};
use crate::fingerprint::Fingerprint;
use crate::platform::storefront::{Draft, Effect, Fault, Loose, Notice, Progress, Quote};

impl StoreApi {
    pub(super) async fn quote_for_guest(&self, draft: &Draft, progress: &mut Progress) -> Result<Quote, Fault> {
        let (forms, mut notices) = match self.address_forms(draft).await? {
            Ok(forms) => (forms, Vec::new()),
            Err(notices) => (None, notices),
        };
        let mut settings = json!({ "currencyId": self.currency_id });
        if let Some([shipping, _]) = &forms {
            settings["countryId"] = shipping["countryId"].clone();
        }
        self.switch(&progress.key.token, settings).await?;
        let has_address = forms.is_some();
        if let Some(forms) = forms.filter(|_| draft.addresses_of_known_buyer().is_some()) {
            notices = self.register(self.registration(draft, forms), progress).await?;
        }
        let token = &progress.key.token;
        let mut quote = self.compare_methods(token, token, draft, has_address).await?;
        quote.notices.splice(..0, notices);
        Ok(quote)
    }

    async fn address_forms(&self, draft: &Draft) -> Result<Checked<Option<[Value; 2]>>, Fault> {
        let Some([shipping, billing]) = draft.addresses() else { return Ok(Ok(None)) };
        let (shipping, billing) = (self.address_form(&shipping).await?, self.address_form(&billing).await?);
        Ok(shipping.and_then(|shipping| Ok(Some([sendable(shipping), sendable(billing?)]))))
    }

    fn registration(&self, draft: &Draft, [shipping, billing]: [Value; 2]) -> Value {
        let buyer = &draft.buyer;
        let mut form = json!({
            "guest": true, "email": buyer.email, "firstName": buyer.first_name, "lastName": buyer.last_name,
            "salutationId": billing["salutationId"], "storefrontUrl": self.domain(), "billingAddress": billing,
            "includes": includes(&[("customer", "id doubleOptInRegistration defaultBillingAddressId")]),
        });
        if shipping != billing {
            form["shippingAddress"] = shipping;
        }
        if buyer.accepts_privacy_policy {
            form["acceptedDataProtection"] = true.into();
        }
        form
    }

    /// Each registration leaves a customer record or sends an e-mail, so none is repeated.
    async fn register(&self, form: Value, progress: &mut Progress) -> Result<Vec<Notice>, Fault> {
        let unconfirmed = || vec![Notice::guests_ruled_out("guests have to confirm their e-mail address first")];
        let digest = Some(Fingerprint::of("guest", &[form.to_string().as_bytes()]).to_string());
        if progress.registered == digest {
            return Ok(Vec::new());
        }
        if progress.unconfirmed == digest {
            return Ok(unconfirmed());
        }
        let billing = &form["billingAddress"];
        let payer = ["firstName", "lastName"].iter().any(|name| billing[name] != form[name]).then(|| billing.clone());
        let earlier = progress.registered.take();
        let reply =
            self.send((Method::POST, "/account/register"), Some(&progress.key.token), form, Effect::Write).await?;
        if reply.status() == 400 && reply.is_refusal() {
            progress.registered = earlier;
            return Ok(violations(&reply));
        }
        let token = reply.answer.headers.get(&CONTEXT_TOKEN).and_then(|it| it.to_str().ok()).map(str::to_owned);
        let customer = reply.ok()?;
        match token.filter(|token| *token != progress.key.token && customer["id"].filled().is_some()) {
            Some(token) => progress.key.token = token,
            None if customer["doubleOptInRegistration"] == true => {
                progress.unconfirmed = digest;
                return Ok(unconfirmed());
            }
            None => return Err(Fault::Unreadable),
        }
        // Registering puts the buyer's name on the billing address, whatever that said.
        if let Some(payer) = payer {
            let id = customer["defaultBillingAddressId"].filled().filter(|id| is_id(id)).ok_or(Fault::Unreadable)?;
            let path = format!("/account/address/{id}");
            let reply = self.send((Method::PATCH, &path), Some(&progress.key.token), payer, Effect::Write).await?;
            if reply.status() == 400 && reply.is_refusal() {
                return Ok(violations(&reply));
            }
            reply.ok()?;
        }
        progress.registered = digest;
        Ok(Vec::new())
    }
}

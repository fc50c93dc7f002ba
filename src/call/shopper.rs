//! Runs a shopper tool, and lends it the pipeline.

use std::sync::Arc;

use http::header::{AUTHORIZATION, COOKIE};
use serde_json::Value;

use super::{Call, Content, Failure, ToolError, ToolResult, Wire, shop_error};
use crate::auth::sign_in::Customer;
use crate::fingerprint::Fingerprint;
use crate::json::Json;
use crate::platform::storefront::{Account, Effect, Fault, Link, Pending};
use crate::shopper::{ShopperTool, Trip, ticket};
use crate::store::{Lock, Rate, Store};
use crate::upstream::{Answer, Request, SendError, Upstream};

impl Call {
    /// `arguments` have been validated.
    pub(super) async fn shop(self: &Arc<Self>, tool: ShopperTool, arguments: Json<'_>) -> Result<ToolResult, Failure> {
        if matches!(tool, ShopperTool::CreateCheckout) {
            self.limit_new_checkouts().await?;
        }
        let changes_cart = matches!(tool, ShopperTool::UpdateCart | ShopperTool::CancelCart);
        let trip =
            Trip { link: Arc::new(Pipeline { call: self.clone(), awaits_late_writes: changes_cart }), ..self.trip()? };
        let arguments = serde_json::from_str::<Value>(arguments.text()).unwrap_or_default();
        let work = async move { trip.run(tool, arguments).await };
        let result = match tool {
            ShopperTool::CompleteCheckout => self.without_interruption(work).await,
            _ if tool.may_write(self.account().is_some()) => {
                let call = self.clone();
                self.to_the_end(async move { work.await.map_err(|fault| call.failure_of(fault)) }).await
            }
            _ => work.await.map_err(|fault| self.failure_of(fault)),
        };
        Ok(Content::Json(result?.to_string().into()).into())
    }

    /// One address may take a tenth of the room for checkouts, so that it cannot keep others from starting one.
    async fn limit_new_checkouts(&self) -> Result<(), Failure> {
        let endpoint = &self.endpoint;
        let Some(shopper) = endpoint.shopper.as_ref().filter(|_| !endpoint.address_rates.is_empty()) else {
            return Ok(());
        };
        let calls =
            u32::try_from(self.gateway.catalog().config().limits.records.get() / 10).unwrap_or(u32::MAX).max(10);
        let counter = Fingerprint::of("new checkouts", &[&self.caller.network().to_be_bytes()]);
        let rate = Rate { calls, per: shopper.config.checkout_lifetime.0 };
        self.gateway.store.charge(&[(counter, &[rate])]).await.map_err(Failure::RateLimited)
    }

    pub fn trip(self: &Arc<Self>) -> Result<Trip, Failure> {
        let guest_header = self.endpoint.upstream.platform.guest_header();
        let mut headers = self.caller.headers.clone();
        headers.retain(|(name, _)| name != AUTHORIZATION && name != COOKIE && Some(name.as_str()) != guest_header);
        Ok(Trip {
            shopper: self.endpoint.shopper.clone().ok_or(Failure::NoSuchEndpoint)?,
            link: Arc::new(Pipeline { call: self.clone(), awaits_late_writes: false }),
            store: self.gateway.store.clone(),
            headers,
            customer: self.account(),
        })
    }

    /// For work that claims an order. Dropped before its first write, it would leave that claim behind.
    pub async fn without_interruption<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl Future<Output = Result<T, Fault>> + Send + 'static,
    ) -> Result<T, Failure> {
        let (call, task) = (self.clone(), self.gateway.tasks.spawn(work));
        let lost = Fault::Send { error: SendError::Broken, is_write: true };
        self.to_the_end(async move { task.await.unwrap_or(Err(lost)).map_err(|fault| call.failure_of(fault)) }).await
    }

    fn account(&self) -> Option<Account> {
        if let Some(Customer { id, credential, sign_in }) = self.caller.customer.clone() {
            return Some(Account { id, credential, sign_in: Some(sign_in) });
        }
        // Only Glue takes a verified bearer token as it is.
        let id = self.caller.bearer.as_ref()?.customer_reference.clone()?;
        Some(Account { id, credential: (AUTHORIZATION, self.caller.header("authorization")?.clone()), sign_in: None })
    }

    pub fn failure_of(&self, fault: Fault) -> Failure {
        match fault {
            Fault::BadArguments(message) => Failure::BadArguments(message),
            Fault::NotFound(message) => Failure::Shop(ToolError::new(404, message)),
            Fault::NeedsSignIn => Failure::Unauthenticated("This needs a signed-in customer.".into()),
            Fault::LoginLapsed => Failure::Unauthenticated("The shop has ended the login. Sign in again.".into()),
            Fault::RateLimited(wait) => Failure::RateLimited(wait),
            Fault::Send { error, is_write } => Failure::Send { error, is_write },
            Fault::Refused { answer, is_write } => {
                shop_error::failure(answer.status, &answer, &self.endpoint.upstream, is_write)
            }
            Fault::NotSent { status, message } => Failure::Shop(ToolError::new(status, message)),
            Fault::Unreadable => {
                let message = "The shop's answer is not what its platform usually says. The operator should check the \
                               upstream's `url` and `platform`.";
                Failure::Shop(ToolError::new(502, message))
            }
            Fault::Store(error) => Failure::Store(error),
            Fault::Contained(fault, effect) => self.contained(*fault, effect),
        }
    }

    /// Puts `effect` in the place of any warning that the outcome is unknown.
    fn contained(&self, fault: Fault, effect: &str) -> Failure {
        let cause = match fault {
            Fault::Send { error, .. } => Failure::Send { error, is_write: false },
            Fault::Refused { answer, .. } => self.failure_of(Fault::Refused { answer, is_write: false }),
            other => self.failure_of(other),
        };
        if !matches!(cause, Failure::Send { .. } | Failure::Shop(_)) {
            return cause;
        }
        let error = match cause.into_wire("").1 {
            Wire::Result(error) => error,
            Wire::Refusal(refusal) => ToolError::new(refusal.status.as_u16(), refusal.message),
        };
        Failure::Shop(ToolError { message: format!("{}. {effect}", error.message.trim_end_matches('.')), ..error })
    }
}

struct Pipeline {
    call: Arc<Call>,
    /// A cart has only its lock. An order has a claim, and needs the remaining time to look for its outcome.
    awaits_late_writes: bool,
}

impl Link for Pipeline {
    fn upstream(&self) -> &Upstream {
        &self.call.endpoint.upstream
    }

    fn store(&self) -> &Store {
        &self.call.gateway.store
    }

    fn send(&self, request: Request, effect: Effect) -> Pending<'_, Answer> {
        let call = &self.call;
        // The cache would tell the caller the shop's token.
        let keep_token_hidden = |answer| {
            call.notices.lock().context_token = None;
            Ok(answer)
        };
        Box::pin(async move {
            let sent = match effect {
                Effect::Read => call.fetch(request).await,
                Effect::Shared(lifetime) => call.read_cached(request, lifetime, keep_token_hidden).await,
                Effect::Write if self.awaits_late_writes => call.send_settled(&request).await,
                Effect::Write => call.send(&request, true).await,
            };
            sent.map_err(fault_of)
        })
    }

    fn lock<'a>(&'a self, kind: &'a str, name: &'a str) -> Pending<'a, Lock> {
        let name = match kind {
            "guest" => self.call.guest_lock(name.as_bytes()),
            _ => self.call.context_lock(kind, name.as_bytes()),
        };
        Box::pin(async move { self.call.lock(name).await.map_err(fault_of) })
    }

    fn limit(&self, shopper: Fingerprint) -> Pending<'_, ()> {
        Box::pin(async move { self.call.limit_shopper(shopper).await.map_err(fault_of) })
    }

    fn derive_tokens(&self, purpose: &str, input: &[u8]) -> Vec<String> {
        let derived = self.call.endpoint.shopper.iter().flat_map(|shopper| shopper.keyring.derive_all(purpose, input));
        derived.map(|tag| ticket::shop_token(tag.as_ref())).collect()
    }
}

/// A request of a signed-in customer may also fail while their login is checked or renewed, before it is sent.
fn fault_of(failure: Failure) -> Fault {
    match failure {
        Failure::Send { error, is_write } => Fault::Send { error, is_write },
        Failure::Store(error) => Fault::Store(error),
        Failure::RateLimited(wait) => Fault::RateLimited(wait),
        Failure::Unauthenticated(_) | Failure::BadToken(_) => Fault::LoginLapsed,
        Failure::Shop(error) => Fault::NotSent { status: error.status_code, message: error.message },
        _ => Fault::Unreadable,
    }
}

//! Whether a caller may go on: rate limits, the access key, and a tool's own rule.

use std::sync::Arc;

use http::Method;

use super::{Call, Failure};
use crate::catalog::Tool;
use crate::fingerprint::Fingerprint;
use crate::operation::security::Credentials;
use crate::platform::Meaning;
use crate::upstream::Request;

impl Call {
    /// Counts this request against its address and, if it has one, its shopper.
    pub async fn limit(&self) -> Result<(), Failure> {
        let endpoint = &self.endpoint;
        let address = (Fingerprint(endpoint.id.0 ^ self.caller.network()), endpoint.address_rates.as_slice());
        let shopper = self.caller.identity.map(|shopper| (shopper, endpoint.caller_rates.as_slice()));
        let counters = match shopper.filter(|(_, rates)| !rates.is_empty()) {
            None if address.1.is_empty() => return Ok(()),
            None => &[address][..],
            Some(shopper) if address.1.is_empty() => &[shopper],
            Some(shopper) => &[shopper, address],
        };
        self.gateway.store.charge(counters).await.map_err(Failure::RateLimited)
    }

    /// Counts this request against a shopper whom only its arguments name.
    pub async fn limit_shopper(&self, shopper: Fingerprint) -> Result<(), Failure> {
        self.gateway.store.charge(&[(shopper, &self.endpoint.caller_rates)]).await.map_err(Failure::RateLimited)
    }

    pub fn has_own_access_key(&self) -> bool {
        let contexts = self.endpoint.upstream.platform.contexts();
        contexts.is_some_and(|it| self.caller.header(it.key_header().as_str()).is_some())
    }

    /// Asks the shop, unless it has just been asked. A shop that cannot answer refuses nobody here.
    pub async fn check_access_key(self: &Arc<Self>) -> Result<(), Failure> {
        let upstream = &self.endpoint.upstream;
        let (Some(contexts), Some(path)) = (upstream.platform.contexts(), upstream.platform.probe_path()) else {
            return Ok(());
        };
        let key = Fingerprint::of("access key", &[upstream.base_url.as_bytes(), self.caller.access_key(upstream)]);
        let mut is_accepted = self.gateway.known_keys.get(&key).await;
        if is_accepted.is_none() {
            let (call, mut probe) = (self.clone(), Request::new(Method::GET, path));
            probe.headers.extend(self.caller.headers.iter().filter(|(name, _)| name == contexts.key_header()).cloned());
            // In a task of its own, since all who ask at the same time wait for this one answer.
            let ask = async move { call.gateway.known_keys.optionally_get_with(key, call.verdict_on(probe)).await };
            is_accepted = self.gateway.tasks.spawn(ask).await.ok().flatten();
        }
        if is_accepted == Some(false) { Err(Failure::WrongAccessKey) } else { Ok(()) }
    }

    async fn verdict_on(self: &Arc<Self>, probe: Request) -> Option<bool> {
        let answer = self.fetch(probe).await.ok()?;
        match answer.meaning(self.endpoint.upstream.platform) {
            Some(Meaning::WrongKey) => Some(false),
            Some(Meaning::ChannelClosed) => Some(true),
            _ => answer.status.is_success().then_some(true),
        }
    }

    pub(super) fn authorise(&self, tool: &Tool) -> Result<(), Failure> {
        if tool.is_open_to(self) {
            return Ok(());
        }
        let message = tool.access.as_ref().and_then(|rule| rule.message.clone());
        Err(match (&self.caller.bearer, &self.endpoint.verifier) {
            (Some(_), _) => Failure::Forbidden(message.unwrap_or_else(|| "This account may not use this tool.".into())),
            (None, None) if self.caller.header("authorization").is_some() => {
                Failure::BadToken("the gateway has no `jwtPublicKey` to verify it with".into())
            }
            (None, _) => {
                Failure::Unauthenticated(message.unwrap_or_else(|| "This tool needs a signed-in customer.".into()))
            }
        })
    }
}

impl Credentials for Call {
    fn has_role(&self, role: &str) -> bool {
        self.caller.bearer.as_ref().is_some_and(|bearer| bearer.roles.iter().any(|held| held == role))
    }

    fn has_header(&self, name: &str) -> bool {
        let is_credential = self.caller.customer.as_ref().is_some_and(|customer| customer.credential.0 == name);
        is_credential || self.caller.header(name).is_some() || self.endpoint.upstream.headers.contains_key(name)
    }
}

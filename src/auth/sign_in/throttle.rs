//! Slows down the guessing of passwords before the shop does, which sees all customers as one address.
//!
//! Both shops block an account after ten failures. One network gets only half of that, so it cannot lock anyone out.

use std::time::Duration;

use bytes::Bytes;

use super::{AuthServer, Denial, Moment};
use crate::store::{Rate, Space};
use crate::support::fingerprint::Fingerprint;

const WINDOW: Duration = Duration::from_secs(5 * 60);
/// These two count attempts since the account's last sign-in.
const PER_ACCOUNT: [Rate; 1] = [Rate { calls: 9, per: WINDOW }];
const PER_ACCOUNT_AND_NETWORK: [Rate; 1] = [Rate { calls: 5, per: WINDOW }];
const FAILURES_PER_NETWORK: [Rate; 1] = [Rate { calls: 20, per: WINDOW }];
/// Bounds parallel attempts, which all start before any of them is counted as failed.
const ATTEMPTS_PER_NETWORK: [Rate; 1] = [Rate { calls: 120, per: Duration::from_secs(60) }];

impl AuthServer {
    pub(super) async fn admit_attempt(&self, email: &str) -> Result<(), Denial> {
        let network = self.network.to_be_bytes();
        let block = self.store.get(Space::Client, self.counter("blocked network", &[&network])).await?;
        if let Some(until) = block.and_then(|until| until.first_chunk().copied()) {
            return Err(Denial::Throttled(Moment(u64::from_be_bytes(until)).remaining()));
        }
        let account = self.account(email);
        let epoch = self.store.get(Space::Grant, account).await?.unwrap_or_default();
        let account = account.0.to_be_bytes();
        let counters: [(_, &[Rate]); 3] = [
            (self.counter("attempts", &[&account, &epoch]), &PER_ACCOUNT),
            (self.counter("attempts", &[&account, &epoch, &network]), &PER_ACCOUNT_AND_NETWORK),
            (self.counter("attempts", &[&network]), &ATTEMPTS_PER_NETWORK),
        ];
        self.store.charge(&counters).await.map_err(Denial::Throttled)
    }

    /// Blocks a network that fails too often. A store error is ignored, since the limits on attempts still apply.
    pub(super) async fn note_failure(&self) {
        let network = self.network.to_be_bytes();
        if let Err(wait) = self.store.charge(&[(self.counter("failures", &[&network]), &FAILURES_PER_NETWORK)]).await {
            tracing::warn!(address = ?self.forwarded_for.1, "an address has failed too many sign-ins");
            let until = Bytes::copy_from_slice(&Moment::after(wait).0.to_be_bytes());
            let _ = self.store.put(Space::Client, self.counter("blocked network", &[&network]), until, wait).await;
        }
    }

    /// Resets the account's counters by changing the epoch in their keys. The epoch outlives the old counters.
    pub(super) async fn note_success(&self, email: &str) {
        let epoch = Bytes::copy_from_slice(&rand::random::<[u8; 8]>());
        let _ = self.store.put(Space::Grant, self.account(email), epoch, 2 * WINDOW).await;
    }

    /// Keyed with the secret, so that the store does not tell who is a customer.
    fn account(&self, email: &str) -> Fingerprint {
        let hidden = self.sign_in.keyring.derive("account", email.to_lowercase().as_bytes());
        self.counter("account", &[hidden.as_ref()])
    }

    /// Keyed by shop rather than by endpoint, since the shop counts failures across all endpoints.
    fn counter(&self, kind: &str, parts: &[&[u8]]) -> Fingerprint {
        Fingerprint::of(kind, &[&[self.upstream.base_url.as_bytes()], parts].concat())
    }
}

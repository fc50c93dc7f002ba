//! The locks of shop contexts. Every endpoint, tool and replica arrives at the same name for the same context.
//!
//! Whoever needs several takes them in this order: a checkout, a cart, the customer, the customer's token.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::{Client, ShopError};
use crate::store::{Access, Lock};
use crate::support::fingerprint::Fingerprint;
use crate::upstream::{Request, SendError, Wait};

/// How much longer than a request its lease lasts.
const LEASE_MARGIN: Duration = Duration::from_secs(5);
/// Even with no queue for the shop, a shopper's few parallel calls wait for each other.
const MIN_LOCK_QUEUE: usize = 16;

pub type LockName = Fingerprint;

#[derive(Clone, Copy)]
pub enum Context<'a> {
    /// A context token or a guest id.
    Cart(&'a [u8]),
    /// A customer's id.
    Customer(&'a [u8]),
    /// A bearer token or cookie that the gateway cannot read.
    Credential(&'a [u8]),
    /// A checkout's record in the store.
    Checkout(&'a [u8]),
}

impl Context<'_> {
    /// Stored locks and counters are named by this, so it never changes.
    pub fn digest(self, of: impl FnOnce(&'static str, &[u8]) -> Fingerprint) -> Fingerprint {
        match self {
            // Shops look carts up without regard to case.
            Self::Cart(token) => of("guest", &token.to_ascii_lowercase()),
            Self::Customer(id) => of("customer", id),
            Self::Credential(credential) => of("credential", credential),
            Self::Checkout(link) => of("checkout", link),
        }
    }
}

impl Client {
    pub fn lock_name(&self, context: Context<'_>) -> LockName {
        let platform = self.upstream.platform_name.as_str().as_bytes();
        context.digest(|kind, name| Fingerprint::of("lock", &[platform, kind.as_bytes(), name]))
    }

    /// The lock of the cart that a header of `request` selects.
    pub fn cart_lock(&self, request: &Request) -> Option<LockName> {
        let token = request.header(self.upstream.conventions.cart_header?)?;
        Some(self.lock_name(Context::Cart(token.as_bytes())))
    }

    /// Waits for the lock on all replicas, until the effective deadline.
    pub async fn lock(&self, name: LockName, access: Access) -> Result<Lock, ShopError> {
        let (store, upstream) = (&self.services.store, &self.upstream);
        let (holders, request_time) = match access {
            Access::Shared => (upstream.queue_size.in_flight, upstream.timeout),
            Access::Exclusive => (1, upstream.write_timeout),
        };
        if store.wanting(name) >= holders + upstream.queue_size.waiting.max(MIN_LOCK_QUEUE) {
            return Err(SendError::Overloaded.into());
        }
        let _queued = self.timings.wait(Wait::Queue);
        let lock = timeout_at(self.effective_deadline(), store.lock(name, access, request_time + LEASE_MARGIN)).await;
        Ok(lock.map_err(|_| SendError::NoTurn)??)
    }

    /// Releases `locks` at `until`, without making anyone wait for that.
    pub fn keep_locks(&self, locks: Vec<Lock>, until: Instant) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current()
            && !locks.is_empty()
        {
            let hold = async move {
                tokio::time::sleep_until(until).await;
                drop(locks);
            };
            self.services.tasks.spawn_on(hold, &runtime);
        }
    }
}

//! Locks across replicas.
//!
//! Every heartbeat renews this replica's leases and retries its unconfirmed releases. Renewing also restores leases
//! that the server has lost, and no new lease is granted until every holder has had time to do so.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use redis::{RedisResult, Script, ScriptInvocation};
use tokio::time::sleep;

use super::{PREFIX, Redis, in_background, script};
use crate::store::locks::LocalLock;
use crate::store::{Access, StoreError, millis};
use crate::support::fingerprint::Fingerprint;

/// Time enough for every replica to reconnect and renew.
const GRACE: Duration = Duration::from_secs(2);
/// Added to each lease, since the last renewal may be this much older than the last write that its holder sent.
const RENEWAL_LAG: Duration = Duration::from_secs(1);
const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(25);

static LEASES: LazyLock<Script> = LazyLock::new(|| script(include_str!("leases.lua")));

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Acquire,
    Renew,
    Release,
}

#[derive(Clone, Copy)]
struct LeaseRequest {
    name: Fingerprint,
    /// Tells this holder from all others.
    token: u128,
    access: Access,
    lease: Duration,
}

/// What the next heartbeat has to do, by token.
#[derive(Default)]
pub(super) struct Leases(Mutex<HashMap<u128, (Verb, LeaseRequest)>>);

impl Leases {
    pub async fn heartbeat(&self, connection: &mut MultiplexedConnection) -> RedisResult<()> {
        let pending: Vec<_> = self.0.lock().values().copied().collect();
        let refused: Vec<u128> = invocation(&pending).invoke_async(connection).await?;
        let mut open = self.0.lock();
        for (_, request) in pending.iter().filter(|(verb, _)| *verb == Verb::Release) {
            open.remove(&request.token);
        }
        for token in refused {
            if matches!(open.get(&token), Some((Verb::Renew, _))) {
                open.remove(&token);
                tracing::warn!("another replica took over a lock while this one could not reach Redis");
            }
        }
        Ok(())
    }

    fn note(&self, verb: Verb, request: LeaseRequest) {
        self.0.lock().insert(request.token, (verb, request));
    }
}

fn invocation(pending: &[(Verb, LeaseRequest)]) -> ScriptInvocation<'static> {
    let mut call = LEASES.arg(format!("{PREFIX}lock:"));
    call.arg(millis(GRACE));
    for (verb, request) in pending {
        let verb = match verb {
            Verb::Acquire => "acquire",
            Verb::Renew => "renew",
            Verb::Release => "release",
        };
        call.arg(verb).arg(request.name.to_string()).arg(request.token.to_string());
        call.arg(millis(request.lease.saturating_add(RENEWAL_LAG))).arg(request.access == Access::Shared);
    }
    call
}

pub(in crate::store) struct Lease {
    redis: Arc<Redis>,
    request: LeaseRequest,
    local: Option<LocalLock>,
}

impl Redis {
    pub async fn lease(
        self: &Arc<Self>,
        name: Fingerprint,
        access: Access,
        lease: Duration,
        local: impl Future<Output = LocalLock>,
    ) -> Result<Lease, StoreError> {
        // During an outage, fail now and not after the queue.
        self.connection.current().await?;
        let local = Some(local.await);
        self.connection.current().await?;

        // Made before asking, so that a lease is released even if its reply is lost or its caller has gone.
        let request = LeaseRequest { name, token: rand::random(), access, lease };
        let lease = Lease { redis: Arc::clone(self), request, local };
        let acquire = invocation(&[(Verb::Acquire, request)]);
        let mut pause = FIRST_PAUSE;
        // Wait after a reconnect, since a server that failed over or was restored cannot tell that it lost leases.
        while self.connection.reconnected_within(GRACE)
            || !self.connection.invoke::<Vec<u128>>(&acquire).await?.is_empty()
        {
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        self.leases.note(Verb::Renew, request);
        Ok(lease)
    }

    pub async fn flush(&self) {
        if !self.leases.0.lock().is_empty() {
            _ = self.connection.run(async |connection| self.leases.heartbeat(connection).await).await;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (redis, request, local) = (Arc::clone(&self.redis), self.request, self.local.take());
        redis.leases.note(Verb::Release, request);
        in_background(async move {
            if redis.connection.invoke::<()>(&invocation(&[(Verb::Release, request)])).await.is_ok() {
                redis.leases.0.lock().remove(&request.token);
            }
            // Released after the lease, so that this replica's next caller finds it free on Redis.
            drop(local);
        });
    }
}

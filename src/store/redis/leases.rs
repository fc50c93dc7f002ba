//! Locks across replicas.
//!
//! Every heartbeat renews the leases that this replica holds and repeats the releases that it still owes. That also
//! restores leases which the server lost, and nobody gets a new one until their holders have had time for it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use redis::{RedisResult, Script, ScriptInvocation};
use tokio::time::sleep;

use super::{PREFIX, Redis, in_background, script};
use crate::store::locks::Turn;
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
struct Claim {
    name: Fingerprint,
    /// Tells this holder from all others.
    token: u128,
    access: Access,
    lease: Duration,
}

/// What the next heartbeat has to do, by token.
#[derive(Default)]
pub(super) struct Leases(Mutex<HashMap<u128, (Verb, Claim)>>);

impl Leases {
    pub async fn heartbeat(&self, connection: &mut MultiplexedConnection) -> RedisResult<()> {
        let duties: Vec<_> = self.0.lock().values().copied().collect();
        let refused: Vec<u128> = request(&duties).invoke_async(connection).await?;
        let mut open = self.0.lock();
        for (_, claim) in duties.iter().filter(|(verb, _)| *verb == Verb::Release) {
            open.remove(&claim.token);
        }
        for token in refused {
            if matches!(open.get(&token), Some((Verb::Renew, _))) {
                open.remove(&token);
                tracing::warn!("another replica took over a lock while this one could not reach Redis");
            }
        }
        Ok(())
    }

    fn note(&self, verb: Verb, claim: Claim) {
        self.0.lock().insert(claim.token, (verb, claim));
    }
}

fn request(duties: &[(Verb, Claim)]) -> ScriptInvocation<'static> {
    let mut call = LEASES.arg(format!("{PREFIX}lock:"));
    call.arg(millis(GRACE));
    for (verb, claim) in duties {
        let verb = match verb {
            Verb::Acquire => "acquire",
            Verb::Renew => "renew",
            Verb::Release => "release",
        };
        call.arg(verb).arg(claim.name.to_string()).arg(claim.token.to_string());
        call.arg(millis(claim.lease.saturating_add(RENEWAL_LAG))).arg(claim.access == Access::Shared);
    }
    call
}

pub(in crate::store) struct Lease {
    redis: Arc<Redis>,
    claim: Claim,
    turn: Option<Turn>,
}

impl Redis {
    pub async fn lease(
        self: &Arc<Self>,
        name: Fingerprint,
        access: Access,
        lease: Duration,
        turn: impl Future<Output = Turn>,
    ) -> Result<Lease, StoreError> {
        // During an outage, fail now and not after the queue.
        self.connection.current().await?;
        let turn = Some(turn.await);
        self.connection.current().await?;

        // Made before asking, so that a lease is released even if its reply is lost or its caller has gone.
        let claim = Claim { name, token: rand::random(), access, lease };
        let lease = Lease { redis: Arc::clone(self), claim, turn };
        let acquire = request(&[(Verb::Acquire, claim)]);
        let mut pause = FIRST_PAUSE;
        // After a failover or a restart from a snapshot, the server cannot tell that it has lost leases.
        while self.connection.reconnected_within(GRACE)
            || !self.connection.invoke::<Vec<u128>>(&acquire).await?.is_empty()
        {
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        self.leases.note(Verb::Renew, claim);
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
        let (redis, claim, turn) = (Arc::clone(&self.redis), self.claim, self.turn.take());
        redis.leases.note(Verb::Release, claim);
        in_background(async move {
            if redis.connection.invoke::<()>(&request(&[(Verb::Release, claim)])).await.is_ok() {
                redis.leases.0.lock().remove(&claim.token);
            }
            // Only now, so that the next caller here finds the lock free.
            drop(turn);
        });
    }
}

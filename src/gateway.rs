//! The running gateway: the current catalog, and all the state that outlives a reload.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arc_swap::ArcSwap;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::catalog::Catalog;
use crate::client::Services;
use crate::store::{BadUrl, Store};
use crate::support::fingerprint::Fingerprint;
use crate::support::slots::Slots;
use crate::telemetry::Telemetry;
use crate::upstream::cache::Cache;

const KEY_MEMORY: Duration = Duration::from_secs(30);
const MAX_KNOWN_KEYS: u64 = 10_000;

pub struct Gateway {
    catalog: ArcSwap<Catalog>,
    pub store: Store,
    /// What each call needs to reach the shop: the response cache, and handles to `store` and `tasks`.
    pub services: Arc<Services>,
    /// Whether the shop accepted an access key when it was last asked.
    pub known_keys: moka::future::Cache<Fingerprint, bool>,
    pub telemetry: Arc<Telemetry>,
    pub reloads: watch::Sender<Reloads>,
    pub connections: Slots,
    pub streams: Slots,
    /// Connections and writes, which a shutdown waits for.
    pub tasks: TaskTracker,
    pub stopping: CancellationToken,
}

#[derive(Clone, Debug)]
pub struct Reloads {
    pub applied: u64,
    pub refused: u64,
    /// When the catalog in use was loaded.
    pub loaded_at: SystemTime,
    /// Why the latest attempt was refused, if it was.
    pub error: Option<String>,
}

impl Gateway {
    pub fn new(catalog: Catalog) -> Result<Arc<Self>, BadUrl> {
        let config = catalog.config();
        let capacity = config.limits.capacity();
        let store = match &config.redis {
            Some(url) => Store::on_redis(url.reveal(), capacity)?,
            None => Store::in_memory(capacity),
        };
        let (cache, tasks) = (Cache::new(config.limits.cache_bytes.0), TaskTracker::new());
        Ok(Arc::new(Self {
            services: Arc::new(Services { store: store.clone(), cache, tasks: tasks.clone() }),
            store,
            known_keys: moka::future::Cache::builder().max_capacity(MAX_KNOWN_KEYS).time_to_live(KEY_MEMORY).build(),
            telemetry: Arc::new(Telemetry::new(config)),
            reloads: watch::Sender::new(Reloads { applied: 0, refused: 0, loaded_at: SystemTime::now(), error: None }),
            connections: Slots::default(),
            streams: Slots::default(),
            tasks,
            stopping: CancellationToken::new(),
            catalog: ArcSwap::from_pointee(catalog),
        }))
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        self.catalog.load_full()
    }

    /// Calls under way keep their old catalog. `is_reload` is false when a document awaited since the start arrives.
    pub fn replace_catalog(&self, catalog: Catalog, is_reload: bool) {
        self.catalog.store(Arc::new(catalog));
        self.reloads.send_modify(|reloads| {
            let applied = reloads.applied + u64::from(is_reload);
            *reloads = Reloads { applied, loaded_at: SystemTime::now(), error: None, ..*reloads };
        });
    }

    pub fn refuse_reload(&self, error: String) {
        // Returns false so that event streams are not woken: the tool list has not changed.
        self.reloads.send_if_modified(|reloads| {
            *reloads = Reloads { refused: reloads.refused + 1, error: Some(error), ..*reloads };
            false
        });
    }

    /// A shop's outage does not count: restarting the gateway would not help.
    pub fn is_ready(&self) -> bool {
        !self.stopping.is_cancelled() && self.catalog.load().is_ready()
    }
}

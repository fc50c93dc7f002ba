//! Exports spans as OTLP over HTTP. If the collector is slow or down, spans are dropped and calls are not delayed.

mod settings;
mod span;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use http::Method;
use http::header::RETRY_AFTER;
use parking_lot::Mutex;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::sync::Notify;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::Event;
use crate::support::http_client::{ClientSettings, HttpClient};
pub use settings::Sampler;
use settings::Settings;
use span::Span;

const FIRST_RETRY: Duration = Duration::from_millis(500);
const WAIT_AT_EXIT: Duration = Duration::from_secs(3);
const UNAVAILABLE: &str = "cannot be reached or is busy. Check the endpoint and its certificate";

pub struct Exporter {
    outbox: Arc<Outbox>,
    _sending: AbortOnDropHandle<()>,
}

struct Outbox {
    settings: Settings,
    client: HttpClient,
    spans: Mutex<Vec<Span>>,
    has_batch: Notify,
    /// Held while sending, so that a flush also waits for the batch under way. Says whether the last one failed.
    is_failing: tokio::sync::Mutex<bool>,
    dropped: AtomicU64,
}

impl Exporter {
    /// A mistake in the variables is logged, and the gateway runs without exporting.
    pub fn from_environment() -> Option<Self> {
        let settings = Settings::read(&|name| std::env::var(name).ok()).transpose()?;
        settings.and_then(Self::start).inspect_err(|reason| tracing::error!("no spans are exported: {reason}")).ok()
    }

    fn start(settings: Settings) -> Result<Self, String> {
        tracing::info!(collector = settings.url.authority().map(|it| it.as_str()), "exporting spans");
        let outbox = Arc::new(Outbox {
            client: client(&settings)?,
            settings,
            spans: Mutex::default(),
            has_batch: Notify::new(),
            is_failing: false.into(),
            dropped: AtomicU64::new(0),
        });
        Ok(Self { _sending: AbortOnDropHandle::new(tokio::spawn(outbox.clone().keep_sending())), outbox })
    }

    pub fn sampler(&self) -> Sampler {
        self.outbox.settings.sampler
    }

    pub fn record(&self, event: &Event<'_>) {
        let Some(span) = event.trace.span.map(|ids| Span::of(event, ids)) else { return };
        let Outbox { settings, spans, has_batch, dropped, .. } = &*self.outbox;
        let mut spans = spans.lock();
        if spans.len() >= settings.queue {
            dropped.fetch_add(1, Relaxed);
            return;
        }
        spans.push(span);
        if spans.len() == settings.batch.min(settings.queue) {
            has_batch.notify_one();
        }
    }

    pub async fn flush(&self) {
        let _ = timeout(WAIT_AT_EXIT, self.outbox.send_waiting()).await;
    }

    pub fn dropped(&self) -> u64 {
        self.outbox.dropped.load(Relaxed)
    }
}

impl Outbox {
    async fn keep_sending(self: Arc<Self>) {
        loop {
            let _ = timeout(self.settings.delay, self.has_batch.notified()).await;
            self.send_waiting().await;
        }
    }

    async fn send_waiting(&self) {
        let mut is_failing = self.is_failing.lock().await;
        let mut waiting = std::mem::take(&mut *self.spans.lock()).into_iter();
        while waiting.len() > 0 {
            let batch: Vec<_> = waiting.by_ref().take(self.settings.batch).collect();
            let count = batch.len() as u64;
            let delivery = self.deliver(span::encode(&self.settings.resource, batch).into());
            let failure = timeout(self.settings.timeout, delivery).await.unwrap_or(Err(UNAVAILABLE.into())).err();
            match (&failure, *is_failing) {
                (Some(reason), false) => tracing::warn!("spans are dropped: the collector {reason}"),
                (None, true) => tracing::info!("the collector takes spans again"),
                _ => {}
            }
            *is_failing = failure.is_some();
            self.dropped.fetch_add(if *is_failing { count } else { 0 }, Relaxed);
        }
    }

    /// Retries with exponential backoff while the failure is one that OTLP calls retryable.
    async fn deliver(&self, body: Bytes) -> Result<(), String> {
        let mut pause = FIRST_RETRY;
        loop {
            let mut request = http::Request::new(body.clone().into());
            *request.method_mut() = Method::POST;
            *request.uri_mut() = self.settings.url.clone();
            *request.headers_mut() = self.settings.headers.clone();
            if let Ok(answer) = self.client.send(request).await {
                match answer.status().as_u16() {
                    200..300 => return Ok(()),
                    429 | 502..=504 => {}
                    status => return Err(format!("answers {status}. Check the endpoint's path and the headers")),
                }
                let asked = answer.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
                pause = pause.max(Duration::from_secs(asked.unwrap_or(0)));
            }
            tokio::time::sleep(pause).await;
            pause = pause.saturating_mul(2);
        }
    }
}

fn client(settings: &Settings) -> Result<HttpClient, String> {
    let read_roots = |path| CertificateDer::pem_file_iter(path).ok()?.collect::<Result<_, _>>().ok();
    let roots = settings.certificate.as_ref().map_or(Some(Vec::new()), read_roots);
    HttpClient::new(&ClientSettings {
        https: settings.url.scheme_str() == Some("https"),
        extra_roots: roots.ok_or("OTEL_EXPORTER_OTLP_CERTIFICATE is not a readable PEM file")?,
        connect_timeout: settings.timeout,
    })
}

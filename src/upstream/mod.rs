//! The way to a shop: one HTTP client behind a queue and a circuit breaker.
//!
//! A write is sent at most once. Every error says whether the request can have reached the shop.

mod body;
mod breaker;
pub mod cache;
mod conventions;
mod fairness;
pub mod journal;
pub mod media_type;
mod message;
pub mod php;
mod query;
mod queue;
pub mod reported;
mod settings;
mod timings;
mod turns;
mod visit;

use std::sync::Arc;
use std::time::Duration;

use encoding_rs::Encoding;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Uri};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::time::{Instant, timeout_at};

use crate::config::PlatformName;
use crate::support::http_client::{ClientSettings, HttpClient};
use crate::support::memory::Memory;
use crate::support::secrets::is_secret;
pub use breaker::Breaker;
pub use conventions::Conventions;
pub use fairness::FairnessKey;
pub use message::{Answer, Obstacle, Request, SendError};
pub use query::SecretQuery;
pub use queue::FairQueue;
pub use timings::{Timings, Totals, Wait};

/// What is percent-encoded in a value of a URL.
pub const NOT_IN_VALUE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What a document may have in a path, and a request line may not.
const NOT_IN_TARGET: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'^').add(b'`').add(b'{').add(b'}');

/// PHP scripts also put charsets into `Content-Encoding`, which mean nothing.
const COMPRESSIONS: [&str; 6] = ["gzip", "x-gzip", "deflate", "br", "zstd", "compress"];

/// Anything shorter may also be an ordinary word.
const SHORTEST_CREDENTIAL: usize = 8;

pub struct Upstream {
    pub name: String,
    /// As configured, for other modules. This one goes by `conventions` alone.
    pub platform_name: PlatformName,
    pub conventions: &'static Conventions,
    /// Origin and base path, without a trailing slash.
    pub base_url: String,
    pub php: bool,
    /// Sent with every request that has none of that name.
    pub headers: HeaderMap,
    pub query: SecretQuery,
    pub slash_in_path: bool,
    /// The caller's headers that reach the shop.
    pub forwarded: Vec<HeaderName>,
    pub timeout: Duration,
    pub write_timeout: Duration,
    pub queue_size: queue::QueueSize,
    pub queue: Arc<FairQueue>,
    pub breaker: Arc<Breaker>,
    /// `base_url` in its parts.
    base: Uri,
    /// For answers that name none.
    charset: Option<&'static Encoding>,
    max_answer_bytes: usize,
    client: HttpClient,
    client_settings: ClientSettings,
}

/// On whose behalf a request goes out, and how long it may take.
#[derive(Clone, Copy)]
pub struct SendOptions<'a> {
    /// Identifies the caller, for taking turns in the queue and for the breaker.
    pub fairness_key: FairnessKey,
    /// A request still queued by then is never sent. One that is sent has the upstream's whole timeout from then
    /// on, and keeps its permit that long, since PHP works on whether or not anyone waits.
    pub start_by: Instant,
    /// Headers such as `X-Forwarded-For` that do not affect the answer, and so are not in the cache key.
    pub provenance: &'a [(HeaderName, HeaderValue)],
    pub timings: &'a Timings,
    /// Absent for the gateway's own requests.
    pub memory: Option<&'a Memory>,
}

impl Upstream {
    /// Retried once if the connection breaks, since the shop may close a pooled one just as it is reused.
    pub async fn read(&self, request: &Request, options: SendOptions<'_>) -> Result<Answer, SendError> {
        self.send(request, options, true, |started| started + self.timeout).await
    }

    /// Only `write::Guard` may call this, which `clippy.toml` enforces. `on_send` runs as the request leaves.
    pub async fn write(
        &self,
        request: &Request,
        options: SendOptions<'_>,
        on_send: impl FnOnce(Instant),
    ) -> Result<Answer, SendError> {
        let start = |started| {
            on_send(started);
            started + self.write_timeout
        };
        self.send(request, options, false, start).await
    }

    /// A read of the gateway's own, for no caller.
    pub async fn fetch(&self, target: &str) -> Result<Answer, SendError> {
        let (start_by, timings) = (Instant::now() + self.timeout, &Timings::default());
        let options =
            SendOptions { fairness_key: FairnessKey::default(), start_by, provenance: &[], timings, memory: None };
        self.read(&Request::new(Method::GET, target), options).await
    }

    /// `start` is called as the request leaves, and returns the deadline for its answer.
    async fn send(
        &self,
        request: &Request,
        options: SendOptions<'_>,
        may_repeat: bool,
        start: impl FnOnce(Instant) -> Instant,
    ) -> Result<Answer, SendError> {
        let SendOptions { fairness_key, start_by, timings, .. } = options;
        self.breaker.admit(fairness_key).map_err(SendError::Down)?;
        let _permit = match self.queue.enter(fairness_key, self.queue_size).ok_or(SendError::Overloaded)? {
            queue::Admission::Now(permit) => permit,
            queue::Admission::Later(pending) => {
                let _queued = timings.wait(Wait::Queue);
                // Sent any later, it would occupy a PHP worker for an answer that comes after the deadline.
                let latest = start_by - self.queue.typical_latency().min(self.timeout / 2);
                timeout_at(latest, pending).await.map_err(|_| SendError::NoTurn)?.ok_or(SendError::Overloaded)?
            }
        };
        let started = Instant::now();
        if started >= start_by {
            return Err(SendError::NoTurn);
        }

        let (_waiting, finish_by) = (timings.start_request(started), start(started));
        let noted = timings.journal().map(|it| (it, it.note(request, options.provenance, journal::State::Waiting)));
        let mut was_repeated = false;
        let mut result = loop {
            match self.exchange(request, options, !may_repeat, finish_by).await {
                Err(SendError::Broken) if may_repeat && !was_repeated => was_repeated = true,
                result => break result,
            }
        };
        timings.finish_request(request, result.as_ref().ok());
        noted.inspect(|(journal, position)| journal.end(*position, &result));
        if let Ok(answer) = &mut result {
            (answer.took, answer.was_repeated) = (started.elapsed(), was_repeated);
        }
        match &result {
            Ok(answer) if !self.is_outage(answer) => {
                self.breaker.record_answer(&self.name);
                self.queue.record_latency(answer.took);
            }
            Err(SendError::Unreachable(_)) => self.breaker.record_outage(&self.name, None),
            _ => self.breaker.record_outage(&self.name, Some(fairness_key)),
        }
        result
    }

    /// The headers that `request` goes out with.
    pub fn headers_for(&self, request: &Request, provenance: &[(HeaderName, HeaderValue)]) -> HeaderMap {
        // Room for Host, Content-Length and Accept-Encoding, which the client adds.
        let mut headers = HeaderMap::with_capacity(self.headers.len() + request.headers.len() + provenance.len() + 3);
        let own = request.headers.iter().chain(provenance).map(|(name, value)| (name, value));
        for (name, value) in self.headers.iter().chain(own) {
            headers.insert(name, value.clone());
        }
        if request.body.is_none() && matches!(request.method, Method::POST | Method::PUT | Method::PATCH) {
            headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        headers
    }

    async fn exchange(
        &self,
        request: &Request,
        options: SendOptions<'_>,
        is_write: bool,
        finish_by: Instant,
    ) -> Result<Answer, SendError> {
        let mut outgoing = http::Request::new(request.body.clone().unwrap_or_default().into());
        *outgoing.method_mut() = request.method.clone();
        *outgoing.uri_mut() = self.uri(&request.target).ok_or(SendError::Unreachable(Obstacle::Name))?;
        *outgoing.headers_mut() = self.headers_for(request, options.provenance);

        let mut head = None;
        let receive = async {
            let (parts, body) = self.client.send(outgoing).await.map_err(|error| classify(&error))?.into_parts();
            let (_, headers) = head.insert((parts.status, parts.headers));
            // The client removes this header once it has decompressed the body, so this body is still compressed.
            if headers
                .get(CONTENT_ENCODING)
                .is_some_and(|it| COMPRESSIONS.iter().any(|name| it.as_bytes().eq_ignore_ascii_case(name.as_bytes())))
            {
                return Err(SendError::Broken);
            }
            body::read(body, self.max_answer_bytes, options, is_write).await
        };
        let body = timeout_at(finish_by, receive).await.unwrap_or(Err(SendError::TimedOut));
        let Some((status, headers)) = head else { return Err(body.err().unwrap_or(SendError::Broken)) };
        let mut answer = Answer { status, headers, body, took: Duration::ZERO, was_repeated: false };
        if let Some(charset) = self.charset.filter(|_| answer.media_type().charset().is_none())
            && let Ok(labelled) = format!("{}; charset={}", answer.content_type(), charset.name()).try_into()
        {
            answer.headers.insert(CONTENT_TYPE, labelled);
        }
        self.query.hide_in(&mut answer);
        if answer.status.as_u16() >= 400 {
            self.credentials().for_each(|credential| answer.hide(credential));
        }
        Ok(answer)
    }

    /// Only the path is replaced, so that no target can change the host.
    fn uri(&self, target: &str) -> Option<Uri> {
        let mut path = String::with_capacity(self.base_path().len() + target.len() + self.query.encoded.len() + 1);
        path.push_str(self.base_path());
        path.extend(utf8_percent_encode(target, NOT_IN_TARGET));
        if !self.query.encoded.is_empty() {
            path.extend([if target.contains('?') { "&" } else { "?" }, &self.query.encoded]);
        }
        let mut parts = self.base.clone().into_parts();
        parts.path_and_query = Some(path.try_into().ok()?);
        Uri::from_parts(parts).ok()
    }

    /// Those among the configured headers, without a scheme such as `Bearer`. A refusal may quote them.
    fn credentials(&self) -> impl Iterator<Item = &[u8]> {
        let secret = self.headers.iter().filter(|(name, _)| is_secret(name.as_str()));
        let words = secret.filter_map(|(_, value)| value.as_bytes().rsplit(|&byte| byte == b' ').next());
        words.filter(|word| word.len() >= SHORTEST_CREDENTIAL)
    }

    /// A 500 does not count: it comes from a running shop, and callers can provoke one. From 520 on, a CDN speaks.
    fn is_outage(&self, answer: &Answer) -> bool {
        matches!(answer.status.as_u16(), 502..=504 | 520..=526) && !(self.conventions.is_channel_closed)(answer)
    }
}

fn classify(error: &hyper_util::client::legacy::Error) -> SendError {
    if !error.is_connect() {
        return SendError::Broken;
    }
    let mut obstacle = Obstacle::Connection;
    let mut cause: Option<&(dyn std::error::Error + 'static)> = Some(error);
    while let Some(current) = cause {
        obstacle = match current.downcast_ref() {
            Some(rustls::Error::InvalidCertificate(_)) => Obstacle::Certificate,
            Some(_) => Obstacle::Handshake,
            None if current.to_string() == "dns error" => Obstacle::Name,
            None => obstacle,
        };
        // `source` of an I/O error skips the error that it wraps.
        let wrapped = current.downcast_ref::<std::io::Error>().and_then(|io| io.get_ref());
        cause = wrapped.map(|inner| inner as _).or_else(|| current.source());
    }
    SendError::Unreachable(obstacle)
}

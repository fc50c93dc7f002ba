//! Fetches small documents from URLs that strangers name, such as a client's or a platform's description of itself.

mod connect;
mod public_address;

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use http::header::{ACCEPT, HOST, USER_AGENT};
use http_body_util::{BodyExt, Empty, Limited};
use hyper_util::rt::TokioIo;
use rustls::pki_types::CertificateDer;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};

use crate::config::ProxyUrl;
use connect::Connector;
pub use public_address::{NoPublicAddress, fetchable, on_loopback};

pub const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 16 << 10;
const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_PARALLEL: usize = 64;
const KEPT_FOR: Duration = Duration::from_secs(60 * 60);
const KEPT_BYTES: u64 = 2 << 20;
/// What an entry takes besides its URL and its document.
const ENTRY_BYTES: usize = 256;

pub type Failure = Box<dyn Error + Send + Sync>;

/// A local server that takes the place of a public host. Only tests have one; no configuration can name it.
#[derive(Clone)]
pub struct StandIn {
    pub host: String,
    pub address: SocketAddr,
    pub certificate: CertificateDer<'static>,
}

pub struct Fetcher {
    connector: Connector,
    kept: moka::sync::Cache<String, Bytes>,
    permits: Semaphore,
}

impl Fetcher {
    pub fn new(proxy: Option<ProxyUrl>, stand_in: Option<StandIn>) -> Arc<Self> {
        let weigh = |url: &String, document: &Bytes| (url.len() + document.len() + ENTRY_BYTES) as u32;
        let kept = moka::sync::Cache::builder().max_capacity(KEPT_BYTES).weigher(weigh).time_to_live(KEPT_FOR).build();
        Arc::new(Self { connector: Connector::new(proxy, stand_in), kept, permits: Semaphore::new(MAX_PARALLEL) })
    }

    /// The document that was last fetched from `url` and found usable, for an hour.
    pub fn kept(&self, url: &Url) -> Option<Bytes> {
        self.kept.get(url.as_str())
    }

    /// Fetches `url`, which is [`fetchable`], and reads it with `read`. The cause of a failure goes only to the log, so
    /// that callers cannot use the fetch to probe hosts.
    pub async fn fetch<T>(&self, url: &Url, read: impl Fn(&[u8]) -> Result<T, &'static str>) -> Option<T> {
        let document = self.download(url, MAX_BYTES).await.ok()?;
        let value = read(&document).inspect_err(|cause| self.log(url, cause)).ok()?;
        // A copy, since a slice would keep the connection's buffer alive.
        self.kept.insert(url.to_string(), Bytes::copy_from_slice(&document));
        Some(value)
    }

    /// For a caller with a cache of its own. `url` is [`fetchable`] or [`on_loopback`].
    pub async fn download(&self, url: &Url, max_bytes: usize) -> Result<Bytes, Failure> {
        let download = async {
            let _permit = self.permits.acquire().await?;
            let host = url.host_str().ok_or("it has no host")?;
            match url.scheme() {
                "http" => get(connect::to_loopback(url).await?, url, max_bytes).await,
                _ => get(self.connector.connect(host).await?, url, max_bytes).await,
            }
        };
        let downloaded =
            tokio::time::timeout(TIMEOUT, download).await.unwrap_or_else(|_| Err("no answer came in time".into()));
        downloaded.inspect_err(|error| {
            let causes = std::iter::successors(Some::<&dyn Error>(&**error), |&error| error.source());
            self.log(url, &Vec::from_iter(causes.map(ToString::to_string)).join(": "));
        })
    }

    fn log(&self, url: &Url, cause: &str) {
        let (url, remedy) = (&url[..Position::AfterPath], self.connector.remedy());
        tracing::warn!(url, cause, "a client's document cannot be used; {remedy}");
    }
}

async fn get(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    url: &Url,
    max_bytes: usize,
) -> Result<Bytes, Failure> {
    let mut builder = hyper::client::conn::http1::Builder::new();
    let (mut sender, connection) = builder.max_buf_size(MAX_HEAD_BYTES).handshake(TokioIo::new(stream)).await?;
    let _connection = AbortOnDropHandle::new(tokio::spawn(connection));
    let request = http::Request::get(&url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort])
        .header(ACCEPT, "application/json")
        .header(USER_AGENT, crate::support::http_client::USER_AGENT);
    let response = sender.send_request(request.body(Empty::<Bytes>::new())?).await?;
    if response.status() != StatusCode::OK {
        return Err(format!("it answers {}", response.status()).into());
    }
    Ok(Limited::new(response.into_body(), max_bytes).collect().await?.to_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_log_has_the_cause_of_a_failure_and_a_remedy() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let subscriber = tracing_subscriber::fmt().with_writer(log.reopen().unwrap()).finish();
        let _logging = tracing::subscriber::set_default(subscriber);
        let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let certificate = rcgen::generate_simple_self_signed([]).unwrap().cert.der().clone();
        let fetcher = Fetcher::new(None, Some(StandIn { host: "app.example".into(), address: closed, certificate }));

        assert_eq!(fetcher.fetch(&fetchable("https://app.example/client.json").unwrap(), |_| Ok(())).await, None);
        let logged = std::fs::read_to_string(log.path()).unwrap();
        assert!(["app.example", "refused", "set `fetchProxy`"].iter().all(|part| logged.contains(part)), "{logged}");
    }
}

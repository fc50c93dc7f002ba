//! An HTTP/1.1 client with a pool of connections. It decompresses answers, follows no redirect and uses no proxy.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http::HeaderValue;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::{Client, Error};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use tokio::net::TcpStream;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Service, ServiceBuilder};
use tower_http::decompression::{Decompression, DecompressionBody};
use url::Url;

use super::tls;

pub const USER_AGENT: HeaderValue = HeaderValue::from_static(concat!("shopmcp/", env!("CARGO_PKG_VERSION")));

/// Below the five seconds after which Apache closes an idle connection, so that a write does not meet a closing one.
const IDLE_CONNECTION: Duration = Duration::from_secs(4);
/// While an answer takes long, probes keep firewalls from forgetting the connection, and notice a host that has gone.
const TCP_KEEPALIVE: Duration = Duration::from_secs(15);
const UNANSWERED_PROBES: u32 = 3;

pub type Body = DecompressionBody<Incoming>;
type Connector = BoxCloneSyncService<http::Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

#[derive(Clone)]
pub struct HttpClient(Client<Connector, Full<Bytes>>);

#[derive(Clone, PartialEq)]
pub struct ClientSettings {
    pub https: bool,
    pub extra_roots: Vec<CertificateDer<'static>>,
    /// Covers resolving the name and the TLS handshake too.
    pub connect_timeout: Duration,
}

impl HttpClient {
    pub fn new(settings: &ClientSettings) -> Result<Self, String> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_keepalive(Some(TCP_KEEPALIVE));
        tcp.set_keepalive_interval(Some(TCP_KEEPALIVE));
        tcp.set_keepalive_retries(Some(UNANSWERED_PROBES));
        // It is shared out among a name's addresses, so that one which drops packets leaves time for the next.
        tcp.set_connect_timeout(Some(settings.connect_timeout));
        // Plain HTTP skips loading the system's root certificates.
        let tls = if settings.https { tls::client_config(&settings.extra_roots) } else { tls::trusting_nobody() };
        let tls = tls.map_err(|error| format!("cannot set up TLS: {error}"))?;
        let connector =
            ServiceBuilder::new().timeout(settings.connect_timeout).service(HttpsConnector::from((tcp, tls)));
        let mut builder = Client::builder(TokioExecutor::new());
        builder.pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_CONNECTION);
        Ok(Self(builder.build(Connector::new(connector))))
    }

    pub async fn send(&self, request: http::Request<Full<Bytes>>) -> Result<http::Response<Body>, Error> {
        Decompression::new(&self.0).call(request).await
    }
}

/// The user and password in `url`, as the value of an `Authorization` header.
pub fn basic_credentials(url: &Url) -> Option<HeaderValue> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let encoded = (pair != ":").then(|| BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&pair))))?;
    format!("Basic {encoded}").try_into().ok()
}

//! A TLS connection to an address that has been checked, directly or through `fetchProxy`.
//!
//! The usual HTTP clients cannot do this, since they give a proxy the host's name, which the proxy might resolve to another address.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tower::ServiceExt;
use url::{Position, Url};

use super::{Failure, StandIn, public_address};
use crate::config::ProxyUrl;
use crate::support::http_client::basic_credentials;
use crate::support::tls;

/// For each address, so that one which drops packets leaves time for the next.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Connector {
    proxy: Option<ProxyUrl>,
    stand_in: Option<StandIn>,
    /// Made on first use, since reading the system's roots takes a while.
    tls: OnceCell<TlsConnector>,
}

impl Connector {
    pub fn new(proxy: Option<ProxyUrl>, stand_in: Option<StandIn>) -> Self {
        Self { proxy, stand_in, tls: OnceCell::new() }
    }

    pub async fn connect(&self, host: &str) -> Result<TlsStream<TcpStream>, Failure> {
        let mut addresses = match self.stand_in.as_ref().filter(|stand_in| stand_in.host == host) {
            Some(stand_in) => vec![stand_in.address],
            None => public_address::resolve(host).await?,
        };
        // More networks have a route for IPv4.
        addresses.sort_by_key(SocketAddr::is_ipv6);
        let mut stream = Err("its name has no address".into());
        for address in addresses {
            let opened = tokio::time::timeout(CONNECT_TIMEOUT, self.open(address)).await;
            stream = opened.unwrap_or_else(|_| Err("no connection was made in time".into()));
            if stream.is_ok() {
                break;
            }
        }
        let roots = self.stand_in.as_ref().map(|stand_in| stand_in.certificate.clone());
        let configure = async || tls::client_config(roots.as_slice()).map(|config| Arc::new(config).into());
        let tls = self.tls.get_or_try_init(configure).await?;
        Ok(tls.connect(host.to_owned().try_into()?, stream?).await?)
    }

    pub fn remedy(&self) -> &'static str {
        match self.proxy {
            Some(_) => "if that goes for every client, check `fetchProxy`",
            None => "if the gateway has no direct way to the internet, set `fetchProxy`",
        }
    }

    async fn open(&self, address: SocketAddr) -> Result<TcpStream, Failure> {
        match &self.proxy {
            Some(proxy) => tunnel(&proxy.0, address).await,
            None => Ok(TcpStream::connect(address).await?),
        }
    }
}

pub async fn to_loopback(url: &Url) -> Result<TcpStream, Failure> {
    Ok(TcpStream::connect(public_address::loopback_sockets(url).as_slice()).await?)
}

async fn tunnel(proxy: &Url, address: SocketAddr) -> Result<TcpStream, Failure> {
    let uri = format!("http://{}", &proxy[Position::BeforeHost..Position::AfterPort]).parse()?;
    let mut tunnel = Tunnel::new(uri, HttpConnector::new());
    if let Some(credentials) = basic_credentials(proxy) {
        tunnel = tunnel.with_auth(credentials);
    }
    Ok(tunnel.oneshot(format!("https://{address}").parse()?).await?.into_inner())
}

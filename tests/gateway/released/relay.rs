//! Lets a fresh sample shop answer to the tokens and ids of the fixtures.

use std::net::Ipv4Addr;
use std::sync::Arc;

use bytes::Bytes;
use http::HeaderMap;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::support::{Reply, http};

/// Stands before the sample shop, which draws tokens and address ids at random and so knows none of the fixtures'.
/// It swaps each for its counterpart on the way there and back, so the gateway meets the shop that 0.1.0 left.
pub struct Relay {
    pub url: String,
    /// Each as the gateway knows it, and as the shop does.
    names: Arc<Mutex<Vec<(String, String)>>>,
    _accepting: AbortOnDropHandle<()>,
}

impl Relay {
    pub async fn start(shop_url: &str) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let (url, names) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(Mutex::new(Vec::new())));
        let (shop_url, shared) = (shop_url.to_owned(), names.clone());
        let accepting = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (shop_url, names) = (shop_url.clone(), shared.clone());
                let service = service_fn(move |request| Self::forward(request, shop_url.clone(), names.lock().clone()));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        Self { url, names, _accepting: AbortOnDropHandle::new(accepting) }
    }

    pub fn rename(&self, old: &str, new: &str) {
        self.names.lock().push((old.to_owned(), new.to_owned()));
    }

    async fn forward(
        request: http::Request<Incoming>,
        shop_url: String,
        names: Vec<(String, String)>,
    ) -> Result<http::Response<Full<Bytes>>, hyper::Error> {
        let there = |text: &str| names.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        let back = |text: &str| names.iter().fold(text.to_owned(), |text, (old, new)| text.replace(new, old));
        let (head, body) = request.into_parts();
        let body = there(str::from_utf8(&body.collect().await?.to_bytes()).unwrap());
        let request = http().request(head.method, there(&format!("{shop_url}{}", head.uri)));
        let reply = Reply::of(request.headers(Self::translate(&head.headers, there)).body(body)).await;
        let mut response = http::Response::builder().status(reply.status).body(back(&reply.body).into()).unwrap();
        *response.headers_mut() = Self::translate(&reply.headers, back);
        Ok(response)
    }

    fn translate(headers: &HeaderMap, swap: impl Fn(&str) -> String) -> HeaderMap {
        let kept = headers.iter().filter(|(name, _)| !matches!(name.as_str(), "content-length" | "transfer-encoding"));
        kept.map(|(name, value)| (name.clone(), swap(value.to_str().unwrap()).parse().unwrap())).collect()
    }
}

//! The HTTP listener, and the split between the two platforms.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, task::JoinSet, time::sleep};

use super::traffic::Failure;
use super::wire::{Request, Response};
use super::{Shop, glue, pages, store_api};

/// PHP's default `post_max_size`.
const MAX_BODY_BYTES: usize = 8 << 20;
const ACCEPT_RETRY: Duration = Duration::from_millis(50);

/// Dropping this future closes the listener and every connection.
pub async fn serve(listener: TcpListener, shop: Arc<Shop>) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(ACCEPT_RETRY).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let shop = Arc::clone(&shop);
        let service = service_fn(move |request| receive(Arc::clone(&shop), request));
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        while connections.try_join_next().is_some() {}
    }
}

async fn receive(shop: Arc<Shop>, request: http::Request<Incoming>) -> io::Result<http::Response<Full<bytes::Bytes>>> {
    let (head, body) = request.into_parts();
    let Ok(body) = Limited::new(body, MAX_BODY_BYTES).collect().await else {
        return Ok(pages::error(413).map(Full::new));
    };
    let request = Request {
        method: head.method,
        path: head.uri.path().to_owned(),
        query: head.uri.query().unwrap_or_default().to_owned(),
        headers: head.headers,
        body: body.to_bytes(),
    };
    // In a task of its own, because PHP finishes a request even when the caller has hung up.
    let response = tokio::spawn(async move { work(&shop, &request).await }).await?;
    response.map(|response| response.map(Full::new)).ok_or_else(|| io::ErrorKind::ConnectionAborted.into())
}

async fn work(shop: &Shop, request: &Request) -> Option<Response> {
    let (failure, delay) = {
        let mut traffic = shop.traffic.lock();
        (traffic.begin(request), traffic.delay)
    };
    if !delay.is_zero() {
        sleep(delay).await;
    }
    let response = match failure {
        Some(Failure::Status(status)) => pages::error(status),
        _ => route(shop, request).await,
    };
    shop.traffic.lock().end();
    match failure {
        Some(Failure::HangUp) => None,
        Some(Failure::StatusAfterWork(status)) => Some(pages::error(status)),
        _ => Some(response),
    }
}

async fn route(shop: &Shop, request: &Request) -> Response {
    let path = request.decoded_path();
    let segments: Vec<_> = path.split('/').skip(1).collect();
    match segments.as_slice() {
        ["store-api", route @ ..] => store_api::answer(shop, request, route).await,
        ["media", file] => pages::image(&shop.catalog.lock(), file),
        ["pay", _] => pages::payment(),
        route => glue::answer(shop, request, route),
    }
}

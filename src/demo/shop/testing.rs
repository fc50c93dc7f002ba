//! A client for the shop's own tests.

use http::{HeaderMap, Method};
use serde_json::Value;

use super::{Request, SampleShop, server};

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
    pub text: String,
}

impl Answer {
    fn new(status: u16, headers: HeaderMap, body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(body).into_owned();
        Self { status, headers, body: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// The status and the first error's code.
    pub fn error(&self) -> (u16, &str) {
        (self.status, self.body["errors"][0]["code"].as_str().unwrap_or_default())
    }
}

pub async fn start() -> SampleShop {
    SampleShop::start(tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap()).unwrap()
}

/// `line` is a method and a path. A null body is not sent.
pub async fn send(shop: &SampleShop, line: &str, headers: &[(&str, &str)], body: Value) -> reqwest::Result<Answer> {
    let (method, path) = line.split_once(' ').unwrap();
    let client =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).tls_certs_only([]).build()?;
    let mut request = client.request(method.parse::<Method>().unwrap(), format!("{}{path}", shop.url()));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    if !body.is_null() {
        request = request.header("content-type", "application/json").body(body.to_string());
    }
    let response = request.send().await?;
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Ok(Answer::new(status, headers, &response.bytes().await?))
}

/// As [`send`], but without a socket, so that a paused clock decides how requests overlap.
pub async fn send_directly(shop: &SampleShop, line: &str, headers: &[(&str, &str)], body: Value) -> Answer {
    let (method, path) = line.split_once(' ').unwrap();
    let headers = headers.iter().chain(&[("accept", "*/*"), ("content-type", "application/json")]);
    let request = Request {
        method: method.parse().unwrap(),
        path: path.to_owned(),
        query: String::new(),
        headers: headers.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect(),
        body: body.to_string().into(),
        arrived: std::time::Instant::now(),
        answered: None,
    };
    let (head, body) = server::route(&shop.shop, &request).await.into_parts();
    Answer::new(head.status.as_u16(), head.headers, &body)
}

/// Runs both, the second starting a millisecond after the first.
pub async fn overlap(first: impl Future<Output = Answer>, second: impl Future<Output = Answer>) -> [u16; 2] {
    let (first, second) = tokio::join!(first, async {
        tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        second.await
    });
    [first.status, second.status]
}

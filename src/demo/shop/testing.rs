//! A client for the shop's own tests.

use http::{HeaderMap, Method};
use serde_json::Value;

use super::SampleShop;

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Answer {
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
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
    let mut request = client.request(method.parse::<Method>().unwrap(), format!("{}{path}", shop.url()));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    if !body.is_null() {
        request = request.header("content-type", "application/json").body(body.to_string());
    }
    let response = request.send().await?;
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Ok(Answer { status, headers, body: serde_json::from_slice(&response.bytes().await?).unwrap_or_default() })
}

//! An MCP client of either era that shows what was on the wire.

use std::time::Duration;

use http::{HeaderMap, HeaderName, Method};
use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";
pub const LEGACY: &str = "2025-11-25";

/// A plain HTTP client that follows no redirect.
pub fn http() -> reqwest::Client {
    let builder = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    builder.timeout(Duration::from_secs(60)).build().unwrap()
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    version: &'static str,
    headers: HeaderMap,
    http: reqwest::Client,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
    /// The JSON-RPC answer, also when it came as the last event of a stream.
    pub message: Value,
}

impl Client {
    pub fn new(url: String) -> Self {
        Self { url, version: MODERN, headers: HeaderMap::new(), http: http() }
    }

    /// A client that also sends this header, in place of one that it would set itself.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name.parse::<HeaderName>().unwrap(), value.parse().unwrap());
        client
    }

    /// A client of that revision, without a session.
    pub fn speaking(&self, version: &'static str) -> Self {
        Self { version, ..self.clone() }
    }

    /// A legacy client that has initialized, with its session if the endpoint keeps them.
    pub async fn legacy(&self) -> Self {
        let client = self.speaking(LEGACY);
        let reply = client.initialize().await;
        assert_eq!(reply.status, 200, "{}", reply.body);
        match reply.header("mcp-session-id") {
            "" => client,
            id => client.with("mcp-session-id", id),
        }
    }

    pub async fn initialize(&self) -> Reply {
        let client_info = json!({ "name": "tests", "version": "1" });
        self.send(
            "initialize",
            json!({ "protocolVersion": self.version, "capabilities": {}, "clientInfo": client_info }),
        )
        .await
    }

    pub fn request(&self, method: Method) -> reqwest::RequestBuilder {
        let usual = self.http.request(method, &self.url).header("content-type", "application/json");
        let usual =
            usual.header("accept", "application/json, text/event-stream").header("mcp-protocol-version", self.version);
        usual.headers(self.headers.clone())
    }

    pub async fn post(&self, body: impl Into<reqwest::Body>) -> Reply {
        Reply::of(self.request(Method::POST).body(body)).await
    }

    pub fn prepare(&self, method: &str, mut params: Value) -> reqwest::RequestBuilder {
        let mut request = self.request(Method::POST);
        if self.version == MODERN {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
            request = request.header("mcp-method", method);
            if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
                request = request.header("mcp-name", name);
            }
        }
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        request.headers(self.headers.clone()).body(message.to_string())
    }

    pub async fn send(&self, method: &str, params: Value) -> Reply {
        Reply::of(self.prepare(method, params)).await
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    /// The structured content of a call that has to succeed.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments).await;
        assert_eq!(reply.result()["isError"], false, "{tool}: {}", reply.body);
        reply.structured().clone()
    }

    /// The structured content of a call that has to give a result with `isError`.
    pub async fn failing(&self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments).await;
        assert_eq!((reply.status, &reply.result()["isError"]), (200, &json!(true)), "{tool}: {}", reply.body);
        reply.structured().clone()
    }

    pub async fn tools(&self) -> Vec<Value> {
        let reply = self.send("tools/list", json!({})).await;
        reply.result()["tools"].as_array().unwrap_or_else(|| panic!("{}", reply.body)).clone()
    }

    pub async fn tool(&self, name: &str) -> Value {
        self.tools()
            .await
            .into_iter()
            .find(|tool| tool["name"] == name)
            .unwrap_or_else(|| panic!("{name} is not listed"))
    }

    pub async fn tool_names(&self) -> Vec<String> {
        self.tools().await.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The stream on which a client of this era hears of changed tools.
    pub async fn listen(&self) -> Events {
        let request = match self.version {
            MODERN => self.prepare("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } })),
            _ => self.request(Method::GET),
        };
        let response = request.send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Events { response, unread: String::new() }
    }
}

impl Reply {
    pub async fn of(request: reqwest::RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = response.text().await.unwrap();
        let last_event = body.lines().rev().find_map(|line| line.strip_prefix("data: "));
        let message = serde_json::from_str(last_event.unwrap_or(&body)).unwrap_or_default();
        Self { status, headers, body, message }
    }

    /// Empty when it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn result(&self) -> &Value {
        &self.message["result"]
    }

    pub fn structured(&self) -> &Value {
        &self.result()["structuredContent"]
    }

    pub fn text(&self) -> &str {
        self.result()["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {}", self.body))
    }

    /// The HTTP status and the JSON-RPC error code.
    pub fn refusal(&self) -> (u16, i64) {
        (self.status, self.message["error"]["code"].as_i64().unwrap_or_else(|| panic!("no error in {}", self.body)))
    }
}

pub struct Events {
    response: reqwest::Response,
    unread: String,
}

impl Events {
    /// `None` when the stream has ended.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = self.unread.find('\n') {
                let line: String = self.unread.drain(..=end).collect();
                if let Some(data) = line.strip_prefix("data: ") {
                    return Some(serde_json::from_str(data).unwrap());
                }
            }
            self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
        }
    }
}

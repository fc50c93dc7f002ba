//! Calls tools from the command line, in a gateway that listens nowhere.

use std::net::Ipv4Addr;
use std::sync::Arc;

use http::HeaderMap;
use serde_json::Value;
use tokio::time::Instant;

use crate::call::{Call, Content, Era, Mode, ToolResult, Wire};
use crate::caller::Inbound;
use crate::catalog::{Catalog, Endpoint, Tool};
use crate::gateway::Gateway;
use crate::platform::commerce::PhpJson;
use crate::store::Store;
use crate::support::json::Json;
use crate::telemetry::Outcome;

pub struct Trial {
    pub gateway: Arc<Gateway>,
}

pub struct Failed {
    /// The tool is not open to a caller without credentials.
    pub needs_credentials: bool,
    pub message: String,
}

impl Trial {
    /// One that stores nothing.
    pub fn new(catalog: Catalog) -> Result<Self, String> {
        let store = Store::in_memory(catalog.config().limits.capacity()).map_err(|error| error.to_string())?;
        Ok(Self { gateway: Gateway::new(catalog, store) })
    }

    /// One that shares the records of `serve`, if they are in Redis. Only `serve` opens `dataDir`.
    pub fn with_shared_records(catalog: Catalog) -> Result<Self, String> {
        let Some(url) = &catalog.config().redis else { return Self::new(catalog) };
        let store = Store::on_redis(url.reveal(), catalog.config().limits.capacity());
        Ok(Self { gateway: Gateway::new(catalog, store.map_err(|error| error.to_string())?) })
    }

    pub async fn run(
        &self,
        (endpoint, tool): (&Arc<Endpoint>, &Tool),
        headers: &HeaderMap,
        arguments: &str,
        mode: Mode,
    ) -> Result<ToolResult, (Outcome, Wire)> {
        let (gateway, memory) = (&self.gateway, &self.gateway.memory_for(Default::default()));
        let inbound = Inbound { gateway, endpoint, headers, query: None, address: Ipv4Addr::LOCALHOST.into(), memory };
        let result =
            Call::new(inbound, Era::Modern, None, Instant::now()).run(tool, Json::trusted(arguments), mode).await;
        result.map_err(|failure| failure.into_wire(Some(endpoint), Era::Modern))
    }

    /// Calls a shopper tool as a guest would.
    pub async fn call(&self, path: &str, tool: &str, arguments: Value) -> Result<Value, Failed> {
        let catalog = self.gateway.catalog();
        let found = catalog.endpoint(path).and_then(|endpoint| Some((endpoint, endpoint.tool(tool)?)));
        let found = found.ok_or(Failed { needs_credentials: false, message: format!("There is no {tool}.") })?;
        match self.run(found, &HeaderMap::new(), &arguments.to_string(), Mode::Send).await {
            Ok(result) => Ok(match result.content {
                Content::Json(json) => serde_json::from_slice(&json).unwrap_or_default(),
                _ => Value::Null,
            }),
            Err((outcome, wire)) => Err(Failed {
                needs_credentials: outcome == Outcome::Unauthenticated,
                message: wire.into_refusal().message,
            }),
        }
    }

    /// A write that has outlasted `timeout` still runs to its end.
    pub async fn finish(&self) {
        self.gateway.tasks.close();
        self.gateway.tasks.wait().await;
        self.gateway.store.flush().await;
    }
}

pub fn has_message(result: &Value, code: &str) -> bool {
    result["messages"].each().any(|message| message["code"] == code)
}

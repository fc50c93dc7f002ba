//! The pipeline: identify the caller, limit, authorise, validate, plan, send, shape.
//!
//! A call that is refused never takes a PHP worker. Planning and shaping do no I/O.

mod admit;
mod arguments;
mod caller;
mod context;
mod customer;
mod discovery;
mod failure;
mod php;
mod plan;
mod preview;
mod result;
mod send;
mod serialize;
mod session;
mod shape;
mod shop_error;
mod shopper;

use std::net::IpAddr;
use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::catalog::route::Route;
use crate::catalog::{Action, Endpoint, Tool};
use crate::gateway::Gateway;
use crate::json::Json;
use crate::telemetry::Trace;
use crate::upstream::{Request, Tally};
use arguments::Arguments;
pub use caller::Caller;
pub use failure::{Failure, Refusal, Wire, whole_seconds};
pub use result::{Content, ToolError, ToolResult};
pub use session::{SESSION_HEADER, Session};

pub static REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
pub static FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
pub static TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");

/// What an HTTP request says besides its body.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub gateway: &'a Arc<Gateway>,
    pub endpoint: &'a Arc<Endpoint>,
    pub headers: &'a HeaderMap,
    pub query: Option<&'a str>,
    pub address: IpAddr,
}

/// Whether the protocol revision knows sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    Legacy,
    /// A request stands alone, and a client that hangs up has cancelled it.
    Modern,
}

/// One request of one caller. It is shared, since a write outlives a client that hangs up.
pub struct Call {
    pub gateway: Arc<Gateway>,
    pub endpoint: Arc<Endpoint>,
    pub caller: Caller,
    pub era: Era,
    pub tally: Tally,
    started: Instant,
    /// The value of `?toolsets=`.
    pinned: String,
    provenance: [(HeaderName, HeaderValue); 3],
    notices: Mutex<Notices>,
}

/// What the client has to learn besides the result.
#[derive(Default)]
pub struct Notices {
    pub context_token: Option<(HeaderName, HeaderValue)>,
    pub tools_changed: bool,
}

impl Call {
    /// Finds out who is calling.
    pub async fn open(
        visit: Visit<'_>,
        era: Era,
        resumes_session: bool,
        trace: &Trace,
        started: Instant,
    ) -> Result<Arc<Self>, Failure> {
        let caller = Caller::identify(visit, resumes_session && era == Era::Legacy).await?;
        Ok(Arc::new(Self {
            gateway: visit.gateway.clone(),
            endpoint: visit.endpoint.clone(),
            era,
            tally: Tally::default(),
            started,
            pinned: visit.query.map(discovery::pinned_in).unwrap_or_default(),
            provenance: [
                (FORWARDED_FOR.clone(), caller::written_address(caller.address)),
                (REQUEST_ID.clone(), trace.request_id.clone()),
                (TRACEPARENT.clone(), trace.traceparent.clone()),
            ],
            caller,
            notices: Mutex::default(),
        }))
    }

    pub async fn run(self: &Arc<Self>, tool: &Tool, given: Json<'_>) -> Result<ToolResult, Failure> {
        self.authorise(tool)?;
        let arguments = arguments::validate(&tool.inputs, given)?;
        match &tool.action {
            Action::Forward(route) => self.forward(tool, route, &arguments).await,
            Action::Context(route) => Box::pin(self.report_context(tool, route, &arguments)).await,
            Action::Shopper(tool) => Box::pin(self.shop(*tool, given)).await,
            Action::Discovery(action) => Box::pin(self.discover(*action, &arguments)).await,
        }
    }

    async fn forward(
        self: &Arc<Self>,
        tool: &Tool,
        route: &Route,
        arguments: &Arguments<'_>,
    ) -> Result<ToolResult, Failure> {
        let request = self.prepare(tool, route, arguments)?;
        let upstream = &self.endpoint.upstream;
        let shape = |answer| shape::shape(&answer, &route.shape, upstream, !tool.read_only);
        match route.cache {
            None if tool.read_only => shape(self.read(request).await?),
            None => shape(Box::pin(self.write(request, route.needs_etag)).await?),
            Some(lifetime) => Box::pin(self.read_cached(request, lifetime, shape)).await,
        }
    }

    /// The planned request, as this caller sends it.
    fn prepare(&self, tool: &Tool, route: &Route, arguments: &Arguments<'_>) -> Result<Request, Failure> {
        let mut request = self.plan(tool, route, arguments)?;
        if let Some(sign_in) = &self.endpoint.sign_in {
            self.personalise(sign_in, &mut request)?;
        }
        Ok(request)
    }

    pub fn take_notices(&self) -> Notices {
        std::mem::take(&mut self.notices.lock())
    }
}

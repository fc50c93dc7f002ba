//! The identifiers that follow a request to the shop.

use http::HeaderValue;

#[derive(Clone)]
pub struct Trace {
    pub request_id: HeaderValue,
    pub traceparent: HeaderValue,
}

impl super::Telemetry {
    /// Continues the caller's trace if `traceparent` is valid, and starts one otherwise.
    pub fn trace(&self, traceparent: Option<&[u8]>) -> Trace {
        let (request, span) = rand::random::<(u128, u64)>();
        let header = |text: String| HeaderValue::try_from(text).unwrap_or(HeaderValue::from_static("-"));
        let given = traceparent.filter(|it| it.len() == 55).and_then(|it| HeaderValue::from_bytes(it).ok());
        Trace {
            request_id: header(format!("{request:032x}")),
            traceparent: given.unwrap_or_else(|| header(format!("00-{request:032x}-{span:016x}-00"))),
        }
    }
}

//! Reads the body of an answer, within its limit and within `limits.memory`.

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Body as _;

use super::{Answer, SendError, SendOptions};
use crate::support::http_client::Body;
use crate::support::memory::ANSWER_FACTOR;

/// Up to this size a write's answer is never refused, since other callers' load must not hide what came of an order.
const ORDINARY_WRITE_BYTES: usize = 512 << 10;

pub(super) async fn read(
    mut body: Body,
    limit: usize,
    options: SendOptions<'_>,
    is_write: bool,
) -> Result<Bytes, SendError> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let (mut first, mut joined, mut booked) = (Bytes::new(), Vec::new(), 0);
    let mut next = Some(Bytes::new());
    while let Some(chunk) = next {
        let size = announced.max(first.len() + joined.len() + chunk.len());
        if size > limit {
            return Err(SendError::TooLarge(limit));
        }
        let more = (size - std::mem::replace(&mut booked, size)) * ANSWER_FACTOR;
        match options.memory.filter(|_| more > 0) {
            Some(memory) if is_write && size <= ORDINARY_WRITE_BYTES => memory.force(more),
            Some(memory) => memory.take(more).await?,
            None => {}
        }
        if first.is_empty() && joined.is_empty() {
            // Most answers come in one piece, and are not copied.
            first = chunk;
        } else {
            joined.reserve(announced.saturating_sub(joined.len()));
            joined.extend_from_slice(&std::mem::take(&mut first));
            joined.extend_from_slice(&chunk);
        }
        let frame = body.frame().await.transpose().map_err(|_| SendError::Broken)?;
        next = frame.map(|frame| frame.into_data().unwrap_or_default());
    }
    Ok(if joined.is_empty() { first } else { joined.into() })
}

impl SendOptions<'_> {
    /// For an answer from the cache, of which each caller makes its own result.
    pub async fn book_shared(self, answer: &Answer) -> Result<(), SendError> {
        let Some((memory, body)) = self.memory.zip(answer.body.as_ref().ok()) else { return Ok(()) };
        Ok(memory.take(body.len() * ANSWER_FACTOR).await?)
    }
}

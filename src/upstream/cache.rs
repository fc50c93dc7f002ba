//! Reuses answers to reads, and merges concurrent misses into one request.
//!
//! An answer is shared only between requests that are equal in every header, and never if it carries a context token
//! that its request did not.

use std::time::Duration;

use bytes::Bytes;
use http::HeaderName;
use http::header::CONTENT_TYPE;
use moka::Expiry;

use super::{Answer, Request, SendError, SendOptions, Timings, Upstream, Wait};
use crate::support::fingerprint::Fingerprint;

/// What an entry takes besides its body and headers.
const ENTRY_BYTES: usize = 1 << 10;
const LARGE_BYTES: usize = 64 << 10;

pub struct Cache(moka::future::Cache<Key, Answer>);

/// Built only from the complete outgoing request, so that no header can be left out of the key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    request: Fingerprint,
    lifetime: Duration,
}

impl Key {
    pub fn new(upstream: &Upstream, request: &Request, lifetime: Duration) -> Self {
        let headers = upstream.headers_for(request, &[]);
        let body = request.body.as_deref().unwrap_or_default();
        let mut parts =
            vec![request.method.as_str().as_bytes(), upstream.base_url.as_bytes(), request.target.as_bytes(), body];
        parts.push(upstream.query.encoded.as_bytes());
        parts.extend(upstream.charset.map(|charset| charset.name().as_bytes()));
        parts.extend(wanted_headers(request).map(|name| name.as_str().as_bytes()));
        parts.extend(headers.iter().flat_map(|(name, value)| [name.as_str().as_bytes(), value.as_bytes()]));
        Self { request: Fingerprint::of("answer", &parts), lifetime }
    }
}

/// Why an answer was not cached, for the callers that waited for it.
enum NotStored {
    Failed(Result<Answer, SendError>),
    Private,
}

impl Cache {
    pub fn new(max_bytes: usize) -> Self {
        let weigh = |_: &Key, answer: &Answer| {
            let headers: usize = answer.headers.values().map(|value| value.len()).sum();
            u32::try_from(answer.body.as_ref().map_or(0, Bytes::len) + headers + ENTRY_BYTES).unwrap_or(u32::MAX)
        };
        Self(moka::future::Cache::builder().max_capacity(max_bytes as u64).weigher(weigh).expire_after(ByKey).build())
    }

    pub fn bytes(&self) -> u64 {
        self.0.weighted_size()
    }

    pub async fn get(&self, key: Key, timings: &Timings) -> Option<Answer> {
        self.0.get(&key).await.inspect(|_| timings.note_cache(true))
    }

    /// Fetches after a miss, once for all callers. Must not be cancelled, or a waiter would send the request again.
    pub async fn load(
        &self,
        key: Key,
        upstream: &Upstream,
        request: &Request,
        options: SendOptions<'_>,
    ) -> Result<Answer, SendError> {
        options.timings.note_cache(false);
        let _waiting = options.timings.wait(Wait::SharedAnswer);
        let mut own = None;
        let load = async {
            let answer = own.insert(upstream.read(request, options).await).as_ref();
            let answer = answer.map_err(|&error| NotStored::Failed(Err(error)))?;
            match for_sharing(answer, upstream, request).ok_or(NotStored::Private)? {
                copy if copy.status.is_success() && copy.body.is_ok() => Ok(copy),
                copy => Err(NotStored::Failed(Ok(copy))),
            }
        };
        let shared = self.0.try_get_with(key, load).await;
        // moka evicts only after dozens of inserts, which large answers would turn into as many megabytes too much.
        if own.is_some() && shared.as_ref().is_ok_and(|it| it.body.as_ref().is_ok_and(|body| body.len() > LARGE_BYTES))
        {
            self.0.run_pending_tasks().await;
        }
        match (own, shared) {
            (Some(own), _) => own,
            (None, Ok(answer)) => options.book_shared(&answer).await.map(|()| answer),
            (None, Err(not_stored)) => match &*not_stored {
                NotStored::Failed(outcome) => outcome.clone(),
                NotStored::Private => upstream.read(request, options).await,
            },
        }
    }

    /// Evicts a 2xx answer whose body turned out to report a failure.
    pub async fn forget(&self, key: Key) {
        self.0.invalidate(&key).await;
    }
}

fn for_sharing(answer: &Answer, upstream: &Upstream, request: &Request) -> Option<Answer> {
    if let Some(header) = upstream.conventions.token_header
        && let Some(token) = answer.headers.get(header)
    {
        let body = answer.body.as_deref().unwrap_or_default();
        let is_private = match request.header(header) {
            Some(sent) => sent != token,
            None => memchr::memmem::find(body, token.as_bytes()).is_some(),
        };
        if is_private {
            return None;
        }
    }
    // Copies, since the originals are slices that would keep the connection's whole buffer alive.
    let names = [&CONTENT_TYPE].into_iter().chain(wanted_headers(request));
    let kept = names.flat_map(|name| answer.headers.get_all(name).iter().map(move |value| (name, value)));
    let headers = kept.filter_map(|(name, value)| Some((name.clone(), value.as_bytes().try_into().ok()?))).collect();
    let body = answer.body.clone().map(|body| Bytes::copy_from_slice(&body));
    Some(Answer { status: answer.status, headers, body, ..*answer })
}

fn wanted_headers(request: &Request) -> impl Iterator<Item = &HeaderName> {
    request.wanted_headers.iter().flat_map(|names| names.iter())
}

struct ByKey;

impl Expiry<Key, Answer> for ByKey {
    fn expire_after_create(&self, key: &Key, _: &Answer, _: std::time::Instant) -> Option<Duration> {
        Some(key.lifetime)
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::support::process::resident_bytes;

    async fn filled(max_bytes: usize) -> Cache {
        let cache = Cache::new(max_bytes);
        for number in 0..max_bytes as u128 / 512 {
            let headers = [(CONTENT_TYPE, "application/json".parse().unwrap())].into_iter().collect();
            let (status, body) = (http::StatusCode::OK, Ok(Bytes::copy_from_slice(br#"{"ok":true}"#)));
            let answer = Answer { status, headers, body, took: Duration::ZERO, was_repeated: false };
            let key = Key { request: Fingerprint(number), lifetime: Duration::from_secs(600) };
            cache.0.get_with(key, async { answer }).await;
        }
        cache
    }

    #[tokio::test]
    #[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
    async fn small_answers_take_no_more_than_the_limit() {
        // Other tests would add to the size of the process, so this one runs again in its own.
        if std::env::var_os("IS_ALONE").is_none() {
            let name = "upstream::cache::tests::small_answers_take_no_more_than_the_limit";
            let alone = Command::new(std::env::current_exe().unwrap()).arg(name).env("IS_ALONE", "1").output().unwrap();
            let report = String::from_utf8_lossy(&alone.stdout);
            return assert!(report.contains(" 1 passed"), "{report}");
        }
        let (_warm_up, limit) = (filled(64 << 10).await, 8 << 20);
        let before = resident_bytes().unwrap();
        let _cache = filled(limit).await;
        let taken = (resident_bytes().unwrap() - before) / limit as f64;
        assert!(taken < 1.0, "the cache takes {taken:.2} times its limit");
    }
}

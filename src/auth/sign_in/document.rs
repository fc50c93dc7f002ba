//! Client ID metadata documents: a client whose id is the URL of its own description.

use std::sync::LazyLock;
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use http::header::ACCEPT;
use http_body_util::{BodyExt, Limited};
use serde::Deserialize;
use tokio::sync::Semaphore;
use url::Url;

use super::client::Metadata;
use super::{AuthServer, Denial, public_address};
use crate::store::{Rate, Space};
use crate::support::fingerprint::Fingerprint;

const MAX_BYTES: usize = 16 << 10;
const TIMEOUT: Duration = Duration::from_secs(5);
const KEPT_FOR: Duration = Duration::from_secs(60 * 60);
const FETCHES_PER_NETWORK: [Rate; 1] = [Rate { calls: 10, per: Duration::from_secs(60) }];
const MAX_PARALLEL_FETCHES: usize = 64;

/// One reason for all failures, so that callers cannot use the fetch to probe hosts.
const UNREADABLE: Denial = Denial::Invalid("the client_id is not the public URL of a usable metadata document");

impl AuthServer {
    pub(super) async fn document(&self, id: &str) -> Result<Metadata, Denial> {
        static FETCHES: Semaphore = Semaphore::const_new(MAX_PARALLEL_FETCHES);
        let url = public_address::fetchable(id).ok_or(UNREADABLE)?;
        let key = Fingerprint::of("client document", &[id.as_bytes()]);
        // The cached copy is sealed, since whoever could alter its redirect URIs would receive the codes.
        let kept = self.store.get(Space::Client, key).await?;
        let kept = kept.and_then(|kept| self.open_bytes("client document", id.as_bytes(), &kept));
        if let Some(metadata) = kept.and_then(|kept| serde_json::from_slice(&kept).ok()) {
            return Ok(metadata);
        }

        let counter = Fingerprint::of("document fetches", &[&self.network.to_be_bytes()]);
        self.store.charge(&[(counter, &FETCHES_PER_NETWORK)]).await.map_err(Denial::Throttled)?;
        let _permit = FETCHES.try_acquire().map_err(|_| Denial::Throttled(TIMEOUT))?;
        let metadata = fetch(url).await.and_then(|body| read(id, &body)).ok_or(UNREADABLE)?;
        let sealed =
            self.seal_bytes("client document", id.as_bytes(), &serde_json::to_vec(&metadata).unwrap_or_default());
        self.store.put(Space::Client, key, sealed.into(), KEPT_FOR).await?;
        Ok(metadata)
    }
}

async fn fetch(url: Url) -> Option<Bytes> {
    static CLIENT: LazyLock<Option<reqwest::Client>> = LazyLock::new(|| {
        let guarded = reqwest::Client::builder().https_only(true).no_proxy().dns_resolver(public_address::PublicOnly);
        let bounded = guarded.redirect(reqwest::redirect::Policy::none()).timeout(TIMEOUT).pool_max_idle_per_host(0);
        bounded.user_agent(concat!("shopmcp/", env!("CARGO_PKG_VERSION"))).build().ok()
    });
    body_of(CLIENT.as_ref()?.get(url).header(ACCEPT, "application/json").send().await.ok()?).await
}

async fn body_of(response: reqwest::Response) -> Option<Bytes> {
    let response = Some(response).filter(|response| response.status() == StatusCode::OK)?;
    Some(Limited::new(reqwest::Body::from(response), MAX_BYTES).collect().await.ok()?.to_bytes())
}

fn read(id: &str, body: &[u8]) -> Option<Metadata> {
    #[derive(Deserialize)]
    struct Document {
        client_id: String,
        #[serde(flatten)]
        metadata: Metadata,
    }
    serde_json::from_slice::<Document>(body).ok().filter(|document| document.client_id == id)?.metadata.checked()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const ID: &str = "https://app.example/client.json";

    #[test]
    fn a_document_must_name_its_own_url_and_a_usable_redirect() {
        let document =
            |id, uri| json!({ "client_id": id, "client_name": "App\u{202e}", "redirect_uris": [uri] }).to_string();
        let metadata = read(ID, document(ID, "https://app.example/back").as_bytes()).unwrap();
        assert_eq!(metadata.client_name.unwrap(), "App");
        assert_eq!(
            read(ID, document("https://other.example/client.json", "https://app.example/back").as_bytes()),
            None
        );
        assert_eq!(read(ID, document(ID, "http://app.example/back").as_bytes()), None);
        assert_eq!(read(ID, b"<html>"), None);
    }

    #[tokio::test]
    async fn only_a_small_200_is_read() {
        let answer = |status, size| http::Response::builder().status(status).body(vec![b' '; size]).unwrap().into();
        assert_eq!(body_of(answer(200, MAX_BYTES)).await.unwrap().len(), MAX_BYTES);
        assert_eq!(body_of(answer(200, MAX_BYTES + 1)).await, None);
        assert_eq!(body_of(answer(302, 1)).await, None);
    }
}

//! Builds an [`Upstream`] from its configuration. Connections, queue and breaker carry over from before a reload.

use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::Position;

use super::queue::QueueSize;
use super::{Conventions, SecretQuery, Upstream};
use crate::config::{ConfigFile, Header, UpstreamConfig};
use crate::support::http_client::{self, ClientSettings, HttpClient};
use crate::support::problem::Problems;

/// The client or the gateway sets these for each request.
const RESERVED_HEADERS: [&str; 13] = [
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "expect",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "traceparent",
    "x-forwarded-for",
    "x-request-id",
];

/// Credentials, and what frameworks let override the host, the route or the method.
const NEVER_ARGUMENTS: [&str; 10] = [
    "authorization",
    "cookie",
    "forwarded",
    "host",
    "x-forwarded-host",
    "x-forwarded-prefix",
    "x-forwarded-proto",
    "x-http-method-override",
    "x-original-url",
    "x-rewrite-url",
];

impl Upstream {
    pub fn new(
        name: &str,
        config: &UpstreamConfig,
        conventions: &'static Conventions,
        file: &ConfigFile,
        previous: Option<&Upstream>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let url = &config.url.0;
        let (path, base_path) = (url.path().trim_end_matches('/'), conventions.base_path);
        let base_url = [&url[..Position::BeforePath], path.strip_suffix(base_path).unwrap_or(path), base_path].concat();
        let unusable = |_| {
            let remedy = "Check the host's name, and percent-encode unusual signs in the path.";
            problems.error(file.locate(&["upstreams", name, "url"]), "HTTP cannot carry this `url`", remedy);
        };
        let base = base_url.parse().map_err(unusable).ok()?;
        let previous = previous.filter(|previous| previous.base_url == base_url);

        let client = client_settings(config, file).and_then(|settings| {
            let kept = previous.filter(|previous| previous.client_settings == settings);
            Ok((kept.map_or_else(|| HttpClient::new(&settings), |kept| Ok(kept.client.clone()))?, settings))
        });
        let (client, client_settings) = client
            .map_err(|cause| {
                let remedy =
                    "Name a readable PEM file of certificates in `caFile`, or install the system's CA certificates.";
                problems.error(file.locate(&["upstreams", name, "caFile"]), cause, remedy);
            })
            .ok()?;
        check_header_names(name, config, conventions, file, problems);
        let too_long =
            |_| problems.error(file.locate(&["upstreams", name, "query"]), "`query` is too long", "Shorten it.");
        let query = SecretQuery::new(&config.query).map_err(too_long).ok()?;

        let standard = conventions.forwarded_headers.iter().map(|name| HeaderName::from_static(name));
        let mut forwarded: Vec<_> =
            standard.chain(config.forward_headers.iter().map(|header| header.0.clone())).collect();
        forwarded.sort_by(|a, b| a.as_str().cmp(b.as_str()));
        forwarded.dedup();
        Some(Self {
            name: name.to_owned(),
            platform_name: config.platform,
            conventions,
            base_url,
            php: config.php || conventions.is_php_shop,
            headers: constant_headers(config, conventions),
            query,
            slash_in_path: config.slash_in_path,
            charset: config.charset.map(|charset| charset.0),
            forwarded,
            timeout: config.timeout.0,
            write_timeout: config.write_timeout(),
            queue_size: QueueSize { in_flight: config.max_concurrency.get(), waiting: config.max_queue },
            queue: previous.map_or_else(Arc::default, |previous| previous.queue.clone()),
            breaker: previous.map_or_else(Arc::default, |previous| previous.breaker.clone()),
            base,
            max_answer_bytes: config.max_answer_bytes.0,
            client,
            client_settings,
        })
    }

    /// The path of `base_url`, which may be empty.
    pub fn base_path(&self) -> &str {
        self.base.path().trim_end_matches('/')
    }

    /// The header of the access key, if the platform needs one and none is configured.
    pub fn missing_key_header(&self) -> Option<&'static HeaderName> {
        self.conventions.key_header.filter(|key| !self.headers.contains_key(*key))
    }

    /// Whether the gateway decides this header, so that no argument may.
    pub fn sets_header(&self, name: &HeaderName) -> bool {
        RESERVED_HEADERS.contains(&name.as_str())
            || NEVER_ARGUMENTS.contains(&name.as_str())
            || self.headers.contains_key(name)
            || self.forwarded.contains(name)
    }
}

fn client_settings(config: &UpstreamConfig, file: &ConfigFile) -> Result<ClientSettings, String> {
    let path = config.ca_file.as_ref().map(|path| file.resolve(path));
    let pem = path.map(|path| std::fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display())));
    let pem = pem.transpose()?;
    let extra_roots = CertificateDer::pem_slice_iter(pem.as_deref().unwrap_or_default()).collect::<Result<Vec<_>, _>>();
    let extra_roots = extra_roots.ok().filter(|roots| pem.is_none() || !roots.is_empty());
    Ok(ClientSettings {
        https: config.url.0.scheme() == "https",
        extra_roots: extra_roots.ok_or("`caFile` holds no certificate in PEM form")?,
        // Well within `timeout`, so that the caller of a write learns that it was never sent.
        connect_timeout: (config.timeout.0 / 2).min(Duration::from_secs(5)),
    })
}

fn check_header_names(
    name: &str,
    config: &UpstreamConfig,
    conventions: &Conventions,
    file: &ConfigFile,
    problems: &mut Problems,
) {
    let at = |key| file.locate(&["upstreams", name, key]);
    for (key, Header(header)) in config
        .headers
        .keys()
        .map(|it| ("headers", it))
        .chain(config.forward_headers.iter().map(|it| ("forwardHeaders", it)))
    {
        if RESERVED_HEADERS.contains(&header.as_str()) || (key == "forwardHeaders" && header == "host") {
            problems.error(at(key), format!("the gateway sets `{header}` itself"), format!("Remove it from `{key}`."));
        } else if key == "headers" && conventions.cart_header == Some(header) {
            let cause = format!("a fixed `{header}` would give all callers one cart");
            problems.error(at(key), cause, "Remove it; each caller sends its own.");
        }
    }
}

fn constant_headers(config: &UpstreamConfig, conventions: &Conventions) -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert(ACCEPT, HeaderValue::from_static(conventions.media_type));
    headers.insert(USER_AGENT, http_client::USER_AGENT);
    let key = conventions.key_header.map(|name| (name, &config.access_key));
    for (name, value) in config.headers.iter().map(|(name, value)| (&name.0, value)).chain(key) {
        // A `Secret` has no control characters, so it is always a valid value.
        let value = value.as_ref().and_then(|value| HeaderValue::from_bytes(value.reveal().as_bytes()).ok());
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            headers.insert(name, value);
        }
    }
    headers
}

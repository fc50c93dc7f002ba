//! OpenTelemetry's standard environment variables. An error never repeats a value, which may be a credential.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use http::header::{AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue, Uri};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::support::http_client::{self, basic_credentials};

const USUAL_COLLECTOR: &str = "http://localhost:4318";

pub struct Settings {
    pub url: Uri,
    pub headers: HeaderMap,
    /// A PEM file of further roots.
    pub certificate: Option<String>,
    pub timeout: Duration,
    pub resource: BTreeMap<String, String>,
    pub sampler: Sampler,
    pub delay: Duration,
    pub queue: usize,
    pub batch: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub follows_parent: bool,
    pub ratio: f64,
}

impl Sampler {
    /// Decided by the end of `random`.
    pub fn samples(self, random: u128, parent_is_sampled: Option<bool>) -> bool {
        const IDS: u64 = 1 << 56;
        let is_chosen = random as u64 % IDS < (self.ratio * IDS as f64) as u64;
        parent_is_sampled.filter(|_| self.follows_parent).unwrap_or(is_chosen)
    }
}

struct Environment<'a>(&'a dyn Fn(&str) -> Option<String>);

impl Settings {
    /// `None` unless the variables name an endpoint or the exporter.
    pub fn read(variable: &dyn Fn(&str) -> Option<String>) -> Result<Option<Self>, String> {
        let environment = Environment(variable);
        if !environment.asks_for_export() {
            return Ok(None);
        }
        if environment.exporter("PROTOCOL").is_some_and(|protocol| !protocol.starts_with("http/")) {
            let remedy = "Set it to `http/protobuf`, and use the collector's HTTP port, usually 4318";
            return Err(format!("OTEL_EXPORTER_OTLP_PROTOCOL names a protocol other than HTTP. {remedy}"));
        }
        let number = |name, default| environment.positive(name, default);
        let timeout = number("OTEL_EXPORTER_OTLP_TRACES_TIMEOUT", number("OTEL_EXPORTER_OTLP_TIMEOUT", 10_000)?)?;
        let (url, credentials) = environment.url()?;
        let mut headers = HeaderMap::from_iter([(USER_AGENT, http_client::USER_AGENT)]);
        headers.extend(environment.headers()?);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-protobuf"));
        if let Some(credentials) = credentials {
            headers.insert(AUTHORIZATION, credentials);
        }
        Ok(Some(Self {
            url,
            headers,
            certificate: environment.exporter("CERTIFICATE"),
            timeout: Duration::from_millis(timeout.into()),
            resource: environment.resource()?,
            sampler: environment.sampler()?,
            delay: Duration::from_millis(number("OTEL_BSP_SCHEDULE_DELAY", 5000)?.into()),
            queue: number("OTEL_BSP_MAX_QUEUE_SIZE", 2048)? as usize,
            batch: number("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 512)? as usize,
        }))
    }
}

impl Environment<'_> {
    fn get(&self, name: &str) -> Option<String> {
        self.0(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// The setting for traces wins over the one for all signals.
    fn exporter(&self, setting: &str) -> Option<String> {
        self.get(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
            .or_else(|| self.get(&format!("OTEL_EXPORTER_OTLP_{setting}")))
    }

    fn asks_for_export(&self) -> bool {
        let is_wanted = match self.get("OTEL_TRACES_EXPORTER") {
            Some(names) => names.split(',').any(|name| name.trim().eq_ignore_ascii_case("otlp")),
            None => self.exporter("ENDPOINT").is_some(),
        };
        is_wanted && !self.get("OTEL_SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"))
    }

    fn positive(&self, name: &str, default: u32) -> Result<u32, String> {
        let number = self.get(name).map_or(Ok(default), |text| NonZeroU32::from_str(&text).map(NonZeroU32::get));
        number.map_err(|_| format!("{name} is not a positive whole number"))
    }

    /// The URL, and apart from it the credentials that it had.
    fn url(&self) -> Result<(Uri, Option<HeaderValue>), String> {
        let url = self.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").unwrap_or_else(|| {
            let base = self.get("OTEL_EXPORTER_OTLP_ENDPOINT").unwrap_or(USUAL_COLLECTOR.into());
            format!("{}/v1/traces", base.trim_end_matches('/'))
        });
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let split = |url: Url| {
            let bare = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..]);
            Some((bare.parse().ok()?, basic_credentials(&url)))
        };
        url.and_then(split).ok_or_else(|| format!("OTEL_EXPORTER_OTLP_ENDPOINT is not a URL such as {USUAL_COLLECTOR}"))
    }

    fn headers(&self) -> Result<HeaderMap, String> {
        let header =
            |(name, value): (String, String)| HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        let headers = pairs(self.exporter("HEADERS")).and_then(|pairs| pairs.into_iter().map(header).collect());
        headers.ok_or_else(|| "OTEL_EXPORTER_OTLP_HEADERS is not a list of name=value".into())
    }

    fn resource(&self) -> Result<BTreeMap<String, String>, String> {
        let given = pairs(self.get("OTEL_RESOURCE_ATTRIBUTES"));
        let given = given.ok_or("OTEL_RESOURCE_ATTRIBUTES is not a list of name=value")?;
        let defaults = [("service.name", "shopmcp"), ("service.version", env!("CARGO_PKG_VERSION"))];
        let service = self.get("OTEL_SERVICE_NAME").map(|name| ("service.name".into(), name));
        Ok(defaults.map(|(key, value)| (key.into(), value.into())).into_iter().chain(given).chain(service).collect())
    }

    fn sampler(&self) -> Result<Sampler, String> {
        let name = self.get("OTEL_TRACES_SAMPLER").map_or("parentbased_always_on".into(), |it| it.to_lowercase());
        let root = name.strip_prefix("parentbased_");
        let ratio = match root.unwrap_or(&name) {
            "always_on" => 1.0,
            "always_off" => 0.0,
            "traceidratio" => {
                let ratio = self.get("OTEL_TRACES_SAMPLER_ARG").map_or(Some(1.0), |text| text.parse().ok());
                ratio.filter(|it| (0.0..=1.0).contains(it)).ok_or("OTEL_TRACES_SAMPLER_ARG is not from 0 to 1")?
            }
            _ => {
                let known = "`always_on`, `always_off` or `traceidratio`, with or without `parentbased_`";
                return Err(format!("OTEL_TRACES_SAMPLER is not {known}"));
            }
        };
        Ok(Sampler { follows_parent: root.is_some(), ratio })
    }
}

/// Reads `a=1,b=2`, whose values are percent-encoded.
fn pairs(list: Option<String>) -> Option<Vec<(String, String)>> {
    let pair = |text: &str| {
        let (name, value) = text.split_once('=')?;
        Some((name.trim().into(), percent_decode_str(value.trim()).decode_utf8().ok()?.into()))
    };
    list.unwrap_or_default().split(',').filter(|text| !text.trim().is_empty()).map(pair).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENDPOINT: (&str, &str) = ("EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1/base/");

    fn read(variables: &[(&str, &str)]) -> Result<Option<Settings>, String> {
        Settings::read(&|name| variables.iter().find(|(it, _)| name[5..] == **it).map(|(_, value)| value.to_string()))
    }

    #[test]
    fn export_is_off_unless_it_is_asked_for() {
        let url = |variables: &[_]| read(variables).unwrap().map(|settings| settings.url.to_string());
        assert_eq!(url(&[("SERVICE_NAME", "shop"), ("EXPORTER_OTLP_ENDPOINT", "")]), None);
        assert_eq!(url(&[ENDPOINT, ("SDK_DISABLED", "TRUE")]), None);
        assert_eq!(url(&[ENDPOINT, ("TRACES_EXPORTER", "none")]), None);
        assert_eq!(url(&[ENDPOINT]).unwrap(), "http://127.0.0.1:1/base/v1/traces");
        assert_eq!(url(&[ENDPOINT, ("EXPORTER_OTLP_TRACES_ENDPOINT", "http://[::1]/t")]).unwrap(), "http://[::1]/t");
        assert_eq!(url(&[("TRACES_EXPORTER", "otlp")]).unwrap(), "http://localhost:4318/v1/traces");
    }

    #[test]
    fn credentials_move_from_the_url_to_a_header() {
        let settings = read(&[("EXPORTER_OTLP_ENDPOINT", "http://ops:p%40ss@127.0.0.1:1")]).unwrap().unwrap();
        assert_eq!(settings.url, "http://127.0.0.1:1/v1/traces");
        assert_eq!(settings.headers[AUTHORIZATION], "Basic b3BzOnBAc3M=");
        assert!(!read(&[ENDPOINT]).unwrap().unwrap().headers.contains_key(AUTHORIZATION));
    }

    #[test]
    fn a_bad_value_is_named_and_not_repeated() {
        let mistakes = [
            ("EXPORTER_OTLP_PROTOCOL", "grpc"),
            ("EXPORTER_OTLP_ENDPOINT", "collector:4318"),
            ("EXPORTER_OTLP_HEADERS", "Bearer hunter2"),
            ("BSP_MAX_QUEUE_SIZE", "0"),
            ("TRACES_SAMPLER", "xray"),
        ];
        for (name, value) in mistakes {
            let error = read(&[(name, value), ENDPOINT]).err().unwrap();
            assert!(error.contains(name) && !error.contains(value), "{error}");
        }
    }

    #[test]
    fn a_ratio_decides_unless_a_parent_has() {
        let variables = [ENDPOINT, ("TRACES_SAMPLER", "parentbased_traceidratio"), ("TRACES_SAMPLER_ARG", "0.25")];
        let sampler = read(&variables).unwrap().unwrap().sampler;
        let sampled = |sampler: Sampler, parent| (0..256).filter(|id| sampler.samples(id << 48, parent)).count();
        assert_eq!([None, Some(true), Some(false)].map(|parent| sampled(sampler, parent)), [64, 256, 0]);
        assert_eq!(sampled(Sampler { follows_parent: false, ..sampler }, Some(true)), 64);
    }
}

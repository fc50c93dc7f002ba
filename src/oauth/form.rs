//! The parameters of an OAuth request, from a query or a form.

use std::borrow::Cow;

use url::Url;

use crate::catalog::Endpoint;

const MAX_PARAMETERS: usize = 32;

pub const MALFORMED: &str = "a parameter is repeated, or there are too many";
pub const OTHER_RESOURCE: &str = "the resource is not this endpoint";

pub struct Form<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Form<'a> {
    /// An empty value counts as absent. Only `resource` may be repeated (RFC 8707).
    pub fn parse(encoded: &'a [u8]) -> Option<Self> {
        let mut form = Self(Vec::new());
        for (name, value) in form_urlencoded::parse(encoded).filter(|(_, value)| !value.is_empty()) {
            if form.0.len() == MAX_PARAMETERS || (name != "resource" && form.get(&name).is_some()) {
                return None;
            }
            form.0.push((name, value));
        }
        Some(form)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| &**value)
    }

    /// Whether every `resource` is this endpoint. Older clients send none; their token is bound to it anyway.
    pub fn is_for(&self, endpoint: &Endpoint) -> bool {
        let canonical = |url: &str| Url::parse(url).ok().map(|url| url.as_str().trim_end_matches('/').to_owned());
        let own = canonical(&endpoint.url());
        self.0.iter().filter(|(name, _)| name == "resource").all(|(_, resource)| canonical(resource) == own)
    }
}

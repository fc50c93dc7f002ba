//! Where a customer may be sent with a code.

use url::{Host, Position, Url};

pub const RULE: &str = "A redirect URI is https://, http:// on localhost, or an app's own scheme such as \
                        com.example.app:/back, and has no user or fragment.";

const MAX_BYTES: usize = 512;
/// Desktop clients whose scheme is not a reversed domain name, as RFC 8252 would have it.
const APP_SCHEMES: [&str; 5] = ["cursor", "raycast", "windsurf", "vscode", "vscode-insiders"];

pub fn is_allowed(uri: &str) -> bool {
    // Parsers disagree about spaces and backslashes, so the page could name another host than the browser visits.
    let is_plain = uri.len() <= MAX_BYTES && uri.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    let Some(url) = Url::parse(uri).ok().filter(|_| is_plain) else { return false };
    let has_safe_scheme = match url.scheme() {
        "https" => true,
        "http" => is_loopback(&url),
        scheme => scheme.contains('.') || APP_SCHEMES.contains(&scheme),
    };
    has_safe_scheme && url.fragment().is_none() && url.username().is_empty() && url.password().is_none()
}

/// Exact, except for the port of a loopback URI: such a client takes whichever is free (RFC 8252, section 7.3).
pub fn matches(registered: &str, asked: &str) -> bool {
    let without_port = |uri: &str| {
        let is_as_written = |url: &Url| url.as_str() == uri || url.as_str().strip_suffix('/') == Some(uri);
        let mut url = Url::parse(uri).ok().filter(|url| is_loopback(url) && is_as_written(url))?;
        url.set_port(None).ok().map(|()| url)
    };
    registered == asked || without_port(asked).is_some_and(|url| without_port(registered) == Some(url))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host().filter(|_| url.scheme() == "http") {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// The destination as the sign-in page shows it. Hosts stay in Punycode, so that look-alike letters cannot deceive.
pub fn destination(url: &Url) -> &str {
    match url.scheme() {
        "https" | "http" => &url[Position::BeforeHost..Position::AfterPort],
        _ => &url[..Position::AfterPort],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_loopback_and_app_schemes_are_allowed() {
        for uri in ["https://app.example/back?a=1", "http://[::1]:7/", "com.example.app:/back", "cursor://app/back"] {
            assert!(is_allowed(uri), "{uri}");
        }
        for uri in [
            "http://app.example/back",
            "http://localhost.app.example/",
            "https://app.example/#x",
            "https://shop.example@app.example/",
            "https://app.example\\@shop.example/",
            "https://app.example/\nback",
            "javascript:alert(1)",
            "data:text/html,x",
            "/back",
        ] {
            assert!(!is_allowed(uri), "{uri}");
        }
    }

    #[test]
    fn only_a_loopback_port_may_differ() {
        assert!(matches("http://localhost/back", "http://localhost:50123/back"));
        assert!(matches("http://127.0.0.1:33418", "http://127.0.0.1:50000/"));
        for (registered, asked) in [
            ("http://localhost/back", "http://localhost:2/x/../back"),
            ("http://localhost/back", "http://127.0.0.1:2/back"),
            ("https://app.example/back", "https://app.example:8443/back"),
            ("https://app.example/back", "https://app.example/back/"),
            ("https://app.example/back", "https://app.example/back?x"),
        ] {
            assert!(!matches(registered, asked), "{asked}");
        }
    }
}

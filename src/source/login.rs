//! Recognising operations that take a password or log someone in.

use serde_json::Value;

use super::words;
use crate::operation::Operation;

const PASSWORD_STEMS: [&str; 5] = ["password", "passwd", "passwort", "passphrase", "passcode"];
const PASSWORD_NAMES: [&str; 3] = ["pass", "pw", "clientsecret"];
/// Alone, or as two neighbouring words such as `sign-in`.
const LOGIN_WORDS: [&str; 15] = [
    "login",
    "logon",
    "signin",
    "signup",
    "auth",
    "authenticate",
    "authentication",
    "oauth",
    "oauth2",
    "sso",
    "token",
    "imitate",
    "impersonate",
    "impersonation",
    "password",
];
/// Any route with one of these segments is part of a login, whatever the method.
const LOGIN_SEGMENTS: [&str; 6] = ["login", "oauth", "oauth2", "oidc", "saml", "sso"];
/// These mark a login only as the last segment of a write's path. Elsewhere they mean other things.
const LOGIN_ENDINGS: [&str; 6] = ["register", "registerconfirm", "registration", "session", "sessions", "otp"];

/// Judged by the route and by whether an argument is a password.
pub(super) fn handles_login(operation: &Operation) -> bool {
    let fields = operation.body.iter().filter_map(|body| body.schema["properties"].as_object()).flatten();
    let parameters = operation.parameters.iter().map(|parameter| (&parameter.name, &parameter.schema));
    logs_in(operation) || parameters.chain(fields).any(|(name, schema)| is_password(name, schema))
}

/// Whether the route or its id says that it logs someone in or hands out a token.
fn logs_in(operation: &Operation) -> bool {
    let literals = operation.path.split('/').filter(|part| !part.is_empty() && !part.starts_with('{'));
    let segments: Vec<Vec<String>> = literals.map(words).collect();
    let last = segments.last().map_or(&[][..], Vec::as_slice);
    if segments.iter().any(|segment| LOGIN_SEGMENTS.contains(&&*segment.concat())) {
        return true;
    }
    if operation.method.is_safe() {
        // `GET /login-history` is an ordinary read, while `GET /magic-login` is not.
        return ends_in_login(last);
    }
    let id = words(operation.operation_id.as_deref().unwrap_or_default());
    let mentions_login = |words: &Vec<String>| {
        words.iter().any(|word| word == "tokens") || (1..=words.len()).any(|end| ends_in_login(&words[..end]))
    };
    LOGIN_ENDINGS.contains(&&*last.concat()) || segments.iter().chain([&id]).any(mentions_login)
}

fn ends_in_login(words: &[String]) -> bool {
    let ending = |count| words[words.len().saturating_sub(count)..].concat();
    LOGIN_WORDS.contains(&&*ending(1)) || LOGIN_WORDS.contains(&&*ending(2))
}

pub(super) fn is_password(name: &str, schema: &Value) -> bool {
    let words = words(name);
    let joined = words.concat();
    let is_named_so = PASSWORD_STEMS.iter().any(|stem| joined.contains(stem))
        || PASSWORD_NAMES.contains(&&*joined)
        || words.iter().any(|word| word == "pwd");
    is_named_so && schema["type"] != "boolean"
}

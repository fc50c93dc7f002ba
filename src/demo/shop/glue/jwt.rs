//! Glue's access tokens: RS256 without `kid` or `iss`, fractional times, and JSON inside the `sub` string.

use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::{self, KeySize};
use aws_lc_rs::signature::{KeyPair, RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256, UnparsedPublicKey};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use crate::demo::shop::ids;

static KEY: LazyLock<rsa::KeyPair> =
    LazyLock::new(|| rsa::KeyPair::generate(KeySize::Rsa2048).expect("the system has a source of randomness"));

pub struct Claims {
    pub scopes: Vec<String>,
    pub customer_reference: Option<String>,
    pub issued_at: f64,
}

/// Seconds since 1970.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as f64 / 1e6
}

pub fn public_key_pem() -> &'static str {
    static PEM: LazyLock<String> = LazyLock::new(|| {
        let der = KEY.public_key().as_der().expect("a generated key can be encoded");
        let lines: Vec<_> = der.as_ref().chunks(48).map(|line| STANDARD.encode(line)).collect();
        format!("-----BEGIN PUBLIC KEY-----\n{}\n-----END PUBLIC KEY-----\n", lines.join("\n"))
    });
    &PEM
}

pub fn mint(scopes: &[&str], customer_reference: Option<&str>, lifetime_seconds: i64) -> String {
    let key = &*KEY;
    let subject = json!({
        "id_company_user": null,
        "id_agent": null,
        "customer_reference": customer_reference,
        "id_customer": customer_reference.and_then(|reference| reference.rsplit('-').next()?.parse::<u32>().ok()),
        "permissions": null,
    });
    let expires = now() + lifetime_seconds as f64;
    let issued = now().min(expires);
    let claims = json!({
        "aud": "frontend", "jti": ids::random(), "iat": issued, "nbf": issued, "exp": expires,
        "sub": subject.to_string(), "scopes": scopes,
    });
    let header = json!({"typ": "JWT", "alg": "RS256"});
    let message = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let mut signature = vec![0; key.public_modulus_len()];
    key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message.as_bytes(), &mut signature)
        .expect("the buffer has the length of the modulus");
    format!("{message}.{}", URL_SAFE_NO_PAD.encode(signature))
}

/// The claims of a token that this process signed and that has not expired.
pub fn verify(token: &str) -> Option<Claims> {
    let (message, signature) = token.rsplit_once('.')?;
    let key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, KEY.public_key());
    key.verify(message.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;

    let claims: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(message.split_once('.')?.1).ok()?).ok()?;
    let subject: Value = serde_json::from_str(claims["sub"].as_str()?).ok()?;
    (claims["exp"].as_f64()? > now()).then_some(Claims {
        scopes: serde_json::from_value(claims["scopes"].clone()).ok()?,
        customer_reference: subject["customer_reference"].as_str().map(str::to_owned),
        issued_at: claims["iat"].as_f64()?,
    })
}

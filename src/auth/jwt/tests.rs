use std::sync::LazyLock;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::{KeyPair as _, RSA_PKCS1_SHA256};
use aws_lc_rs::{hmac, rand};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::*;

static KEY: LazyLock<KeyPair> = LazyLock::new(|| KeyPair::generate(KeySize::Rsa2048).unwrap());

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(der))
}

fn public_pem() -> String {
    pem("PUBLIC KEY", KEY.public_key().as_der().unwrap().as_ref())
}

fn verifier() -> TokenVerifier {
    TokenVerifier::from_pem(public_pem().as_bytes()).unwrap()
}

fn unsigned(algorithm: &str, claims: &Value) -> String {
    let header = json!({"typ": "JWT", "alg": algorithm});
    [&header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".")
}

fn signed(key: &KeyPair, claims: &Value) -> String {
    let message = unsigned("RS256", claims);
    let mut signature = vec![0; key.public_modulus_len()];
    let random = rand::SystemRandom::new();
    key.sign(&RSA_PKCS1_SHA256, &random, message.as_bytes(), &mut signature).unwrap();
    format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
}

#[test]
fn reads_a_glue_token() {
    let subject = json!({"id_agent": null, "customer_reference": "DE--7"}).to_string();
    let claims = json!({
        "aud": "frontend", "iat": 1.5, "nbf": 1.5, "exp": 99_999_999_999.25,
        "sub": subject, "scopes": ["customer", "company-user"],
    });
    let verifier = verifier();
    let token = signed(&KEY, &claims);
    let bearer = verifier.verify(&token).unwrap();
    assert_eq!(bearer.roles, ["ROLE_CUSTOMER", "ROLE_COMPANY_USER", "ROLE_USER"]);
    assert_eq!(bearer.customer_reference.as_deref(), Some("DE--7"));
    assert!(Arc::ptr_eq(&bearer, &verifier.verify(&token).unwrap()));

    let bare = verifier.verify_at(&signed(&KEY, &json!({"exp": 9, "sub": "7"})), 1.0).unwrap();
    assert_eq!(bare.roles, ["ROLE_USER"]);
    assert_eq!(bare.customer_reference, None);
}

#[test]
fn a_remembered_token_keeps_to_its_times() {
    let verifier = verifier();
    let token = signed(&KEY, &json!({"nbf": 1000, "exp": 2000.5}));
    let errors = [900.0, 990.0, 2000.4, 2000.5].map(|now| verifier.verify_at(&token, now).err());
    assert_eq!(errors, [Some(TokenError::NotYetValid), None, None, Some(TokenError::Expired)]);
    assert_eq!(verifier.verify(&token), Err(TokenError::Expired));
}

#[test]
fn refuses_what_the_shop_did_not_sign() {
    let verifier = verifier();
    let genuine = signed(&KEY, &json!({"exp": 9}));
    verifier.verify_at(&genuine, 1.0).unwrap();

    let claims = json!({"exp": 9, "scopes": ["agent"]});
    let altered = format!("{}.{}", unsigned("RS256", &claims), genuine.rsplit('.').next().unwrap());
    let foreign = signed(&KeyPair::generate(KeySize::Rsa2048).unwrap(), &claims);
    let message = unsigned("HS256", &claims);
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, public_pem().as_bytes()), message.as_bytes());
    for token in [altered, foreign, format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(tag))] {
        assert_eq!(verifier.verify_at(&token, 1.0), Err(TokenError::BadSignature));
    }
    let endless = signed(&KEY, &json!({"scopes": ["customer"]}));
    for token in [unsigned("none", &claims) + ".", endless, String::new(), "é".repeat(40)] {
        assert_eq!(verifier.verify_at(&token, 1.0), Err(TokenError::Malformed));
    }
}

#[test]
fn takes_public_rsa_keys_only() {
    let error = |pem: &str| TokenVerifier::from_pem(pem.as_bytes()).err();
    assert_eq!(error(&format!("\u{feff}{}", public_pem().replace('\n', "\r\n"))), None);
    assert_eq!(error(&pem("RSA PUBLIC KEY", KEY.public_key().as_ref())), None);
    assert_eq!(error(&pem("PRIVATE KEY", KEY.as_der().unwrap().as_ref())), Some(KeyError::Private));
    assert_eq!(error(&pem("PUBLIC KEY", b"not a key")), Some(KeyError::NotRsaPem));
    assert_eq!(error(""), Some(KeyError::NotRsaPem));
}

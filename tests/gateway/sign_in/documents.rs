//! Clients whose id is the URL of their metadata. A server on loopback stands in for their host.

use std::net::SocketAddr;
use std::time::Duration;

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use futures_util::future::join_all;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use shopmcp::demo::shop::{ADA, SampleShop};
use shopmcp::{Loader, StandIn, Variables};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use super::app::BACK;
use super::{App, STORE, config, text};
use crate::support::{Gateway, Mock, MockAnswer, Reply, assert_contains, folder, sample_shop};

const ID: &str = "https://app.example/client.json";
const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

struct Setup {
    app: App,
    host: Mock,
    address: SocketAddr,
    _running: (Gateway, SampleShop),
}

async fn start(settings: &str) -> Setup {
    let (host, certificate) =
        Mock::signed_by_itself(&rcgen::CertificateParams::new(["app.example".to_owned()]).unwrap()).await;
    let (shop, address) = (sample_shop().await, host.url.trim_start_matches("https://").parse().unwrap());
    let files = folder(&[("gateway.yaml", &format!("{}{settings}\nlisten: 127.0.0.1:0", config("true")))]);
    let mut loader = Loader::new(files.path().join("gateway.yaml"), Variables::default().with("SHOP", shop.url()));
    loader.stand_in = Some(StandIn { host: "app.example".into(), address, certificate: certificate.der().clone() });
    let gateway = Gateway::serve(loader, Some(files)).await;
    Setup {
        app: App { url: format!("{}{STORE}", gateway.url), id: ID.into() },
        host,
        address,
        _running: (gateway, shop),
    }
}

fn document(mut members: Value) -> MockAnswer {
    (members["client_id"], members["redirect_uris"]) = (ID.into(), json!([BACK]));
    MockAnswer::json(200, members)
}

fn new_key() -> EncodingKey {
    let key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    EncodingKey::from_ec_der(key.to_pkcs8v1().unwrap().as_ref())
}

fn key_set(key: &EncodingKey) -> Value {
    json!({ "keys": [Jwk::from_encoding_key(key, Algorithm::ES256).unwrap()] })
}

fn assertion(key: &EncodingKey, audience: &str, seconds: i64) -> String {
    let (exp, jti) = (jsonwebtoken::get_current_timestamp() as i64 + seconds, rand::random::<u64>().to_string());
    let claims = json!({ "iss": ID, "sub": ID, "aud": audience, "exp": exp, "jti": jti });
    jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, key).unwrap()
}

#[tokio::test]
async fn only_a_small_document_at_the_url_itself_is_used_and_then_kept() {
    let Setup { app, host, _running, .. } = start("").await;
    let redirect = MockAnswer::json(302, "{}").with("location", "/other.json");
    for unusable in [redirect, document(json!({ "padding": " ".repeat(16 << 10) })), MockAnswer::json(200, "[]")] {
        host.answer(unusable);
        assert_eq!(Reply::of(app.authorize(&[])).await.status, 400);
    }
    let methods = json!(["none", "private_key_jwt"]);
    host.answer(document(
        json!({ "token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": methods }),
    ));
    for _ in 0..2 {
        app.tokens(&ADA).await;
    }
    assert_eq!((host.count(), host.last().header("host")), (4, Some("app.example")));
}

#[tokio::test]
async fn a_proxy_is_asked_for_the_checked_address_and_never_for_the_shop() {
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let setup = start(&format!("fetchProxy: http://user:p%40ss@{}", proxy.local_addr().unwrap())).await;
    setup.host.answer(document(json!({})));
    let relay = async move {
        let (mut stream, mut head) = (proxy.accept().await.unwrap().0, String::new());
        while !head.ends_with("\r\n\r\n") {
            head.push(stream.read_u8().await.unwrap().into());
        }
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
        _ = tokio::io::copy_bidirectional(&mut stream, &mut TcpStream::connect(setup.address).await.unwrap()).await;
        head
    };
    let (head, _) = tokio::join!(timeout(Duration::from_secs(30), relay), setup.app.tokens(&ADA));
    let head = head.expect("the proxy should have been asked");
    assert_contains(&head, &[&format!("CONNECT {} ", setup.address), "Basic dXNlcjpwQHNz"]);
}

#[tokio::test]
async fn a_client_that_allows_only_private_key_jwt_has_to_sign_each_token_request() {
    let (Setup { app, host, _running, .. }, key, next_key) = (start("").await, new_key(), new_key());
    let publish = |keys: Value| {
        let own = json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks_uri": "https://app.example/keys" });
        host.script(
            move |seen| if seen.target == "/keys" { MockAnswer::json(200, &keys) } else { document(own.clone()) },
        );
    };
    publish(key_set(&key));
    let code = app.code(&ADA).await;
    let redeem = async |assertion: &str| {
        app.redeem(&code, &[("client_assertion_type", ASSERTION_TYPE), ("client_assertion", assertion)]).await
    };
    let (of_other_key, for_other) = (assertion(&next_key, &app.url, 60), assertion(&key, "https://other.example", 60));
    for wrong in
        [String::new(), of_other_key, for_other, assertion(&key, &app.url, -120), assertion(&key, &app.url, 9000)]
    {
        assert_eq!(redeem(&wrong).await.message["error"], "invalid_client");
    }
    let tokens = redeem(&assertion(&key, &app.url, 60)).await.message;
    assert_eq!(app.refresh(&tokens).await.status, 401);
}

#[tokio::test]
async fn an_assertion_works_once_and_a_client_can_change_its_key() {
    let (Setup { app, host, _running, .. }, key, next_key) = (start("").await, new_key(), new_key());
    let publish =
        |key| host.answer(document(json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks": key_set(key) })));
    publish(&key);
    let used = assertion(&key, &format!("{}/oauth/token", app.url), 60);
    let signed = [("client_assertion_type", ASSERTION_TYPE), ("client_assertion", &used)];
    let tokens = app.redeem(&app.code(&ADA).await, &signed).await.message;
    let refresh = async |assertion: &str| {
        let token = text(&tokens, "refresh_token");
        let proof = format!("client_assertion_type={ASSERTION_TYPE}&client_assertion={assertion}");
        Reply::of(app.post("token", &format!("grant_type=refresh_token&refresh_token={token}&{proof}"))).await.status
    };
    assert_eq!(refresh(&used).await, 401, "an assertion works once");
    host.answer(MockAnswer::json(500, "{}"));
    assert_eq!(refresh(&assertion(&next_key, &app.url, 60)).await, 503, "an outage signs nobody out");
    publish(&next_key);
    assert_eq!(refresh(&assertion(&next_key, &app.url, 60)).await, 200);
}

#[tokio::test]
async fn a_flood_of_assertions_makes_nobody_forget_wrong_passwords() {
    let (Setup { app, host, _running, .. }, key) = (start("limits: { records: 20 }").await, new_key());
    host.answer(document(json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks": key_set(&key) })));
    let (code, form) = (app.code(&ADA).await, app.form().await);
    let guess = async || Reply::of(form.submit(ADA.email, "wrong")).await.status;
    join_all((0..5).map(|_| guess())).await;
    for _ in 0..25 {
        let signed = assertion(&key, &app.url, 60);
        let fields = [("client_assertion_type", ASSERTION_TYPE), ("client_assertion", &signed), ("code_verifier", "x")];
        assert_eq!(app.redeem(&code, &fields).await.message["error"], "invalid_grant");
    }
    assert_eq!(guess().await, 429);
}

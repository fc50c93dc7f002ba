//! What release 0.1.0 stored and handed out still opens. `tests/fixtures/0.1.0/README.md` describes the fixtures.
//!
//! Only [`restore`] reaches into the gateway. All else goes over HTTP, so these tests hold whatever its types become.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http::{HeaderMap, Method};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::{Value, json};
use shopmcp::demo::shop::{ACCESS_KEY, ADA, SampleShop, VOUCHER_CODE, product_id};
use shopmcp::{Fingerprint, Space};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::sign_in::{App, sign_in};
use crate::support::{Client, Gateway, LEGACY, Reply, assert_contains, http, sample_shop};

const CONFIG: &str = include_str!("../fixtures/0.1.0/gateway.yaml");
const PLATFORMS: [&str; 2] = ["shopware", "spryker"];
/// What every cart and nearly every checkout of the fixtures holds.
const HEADLAMP: &str = "108_1";

/// Puts a record into the gateway's store, byte for byte as it was in Redis.
async fn restore(gateway: &Gateway, record: &Value) {
    let (space, key) = text(&record["key"]).strip_prefix("shopmcp:v1:").unwrap().split_once(':').unwrap();
    let space = match space {
        "session" => Space::Session,
        "checkout" => Space::Checkout,
        "grant" => Space::Grant,
        other => panic!("no space is called {other}"),
    };
    let key = Fingerprint(u128::from_str_radix(key, 16).unwrap());
    let value = BASE64_STANDARD.decode(text(&record["value"])).unwrap();
    gateway.server.gateway.store.put(space, key, value.into(), Duration::from_secs(3600)).await.unwrap();
}

#[tokio::test]
async fn a_checkout_in_each_stage_shows_what_it_held() {
    let upgraded = Upgraded::start(CONFIG).await;
    for checkout in list(&fixture("checkouts")) {
        let (status, message) = match text(&checkout["stage"]) {
            "incomplete" => ("incomplete", None),
            // Reading a changed checkout is its review.
            "ready" | "changed" => ("ready_for_complete", None),
            "handed_over" => ("requires_escalation", None),
            "claimed" => ("complete_in_progress", None),
            "unknown" => ("complete_in_progress", Some("outcome_unknown")),
            "placed" => ("completed", None),
            "placed_payment_due" => ("completed", Some("payment_required")),
            "placed_payment_failed" => ("completed", Some("payment_failed")),
            "placed_payment_not_started" => ("completed", Some("payment_pending")),
            "canceled" => ("canceled", None),
            other => panic!("no stage is called {other}"),
        };
        let result = upgraded.restore_checkout(checkout).await.ok("get_checkout", id_of(checkout)).await;
        assert_eq!((text(&result["status"]), &summary(&result)), (status, &checkout["shown"]), "{result}");
        assert!(message.is_none_or(|code| has_message(&result, code)), "{result}");
        for alarm in ["outcome_unknown", "payment_required", "payment_failed"] {
            assert!(message == Some(alarm) || !has_message(&result, alarm), "{result}");
        }
    }
    assert_eq!(upgraded.shop.orders_placed(), 0);
}

#[tokio::test]
async fn a_page_link_shows_its_checkout() {
    let upgraded = Upgraded::start(CONFIG).await;
    for checkout in list(&fixture("checkouts")).iter().filter(|checkout| checkout["page"].is_string()) {
        upgraded.restore_checkout(checkout).await;
        let (page, shown) = (upgraded.page(checkout).await, &checkout["shown"]);
        let stage = text(&checkout["stage"]);
        let expected: &[&str] = match stage {
            "changed" | "handed_over" => &["Review your order", "<form"],
            "claimed" => &["Your order is being placed"],
            "unknown" => &["unknown whether it was placed"],
            "placed" => &["Thank you"],
            "placed_payment_due" | "placed_payment_not_started" => &["Thank you", "Continue to payment"],
            "placed_payment_failed" => &["Thank you", "payment did not go through"],
            _ => &["was canceled"],
        };
        assert_contains(&page, expected);
        if stage != "canceled" {
            let cents = shown["total"].as_i64().unwrap();
            assert_contains(&page, &[&format!("€{}.{:02}", cents / 100, cents % 100), text(&shown["lines"][0][0])]);
            let facts = ["email", "street", "billing_street", "shipping", "payment", "order_number"];
            assert_contains(&page, &Vec::from_iter(facts.iter().filter_map(|fact| shown[fact].as_str())));
        }
    }
}

#[tokio::test]
async fn a_payment_that_is_due_still_leads_to_its_provider() {
    let upgraded = Upgraded::start(CONFIG).await;
    // Shopware would be asked for a new link, and this one lacks the order.
    let (all, is_due) =
        (fixture("checkouts"), |it: &&Value| it["stage"] == "placed_payment_due" && it["platform"] == "spryker");
    let checkout = list(&all).iter().find(is_due).unwrap();
    upgraded.restore_checkout(checkout).await;
    let form = http().post(upgraded.page_url(checkout)).header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(Reply::of(form.body("action=pay")).await.header("location"), "https://pay.example/session/42");
}

#[tokio::test]
async fn a_placed_order_is_found_by_its_checkout() {
    let upgraded = Upgraded::start(CONFIG).await;
    for checkout in checkouts("placed") {
        let order = upgraded.restore_checkout(&checkout).await.ok("get_order", id_of(&checkout)).await;
        let (shown, destination) = (&checkout["shown"], &order["fulfillment"]["expectations"][0]["destination"]);
        assert_eq!(
            [&order["id"], &order["label"], total(&order), &destination["street_address"]],
            [&shown["order_id"], &shown["order_number"], &shown["total"], &shown["street"]]
        );
    }
}

#[tokio::test]
async fn a_customers_checkout_stays_theirs() {
    let upgraded = Upgraded::start(CONFIG).await;
    for checkout in checkouts("ready").iter().filter(|checkout| checkout["owner"] == "customer") {
        upgraded.restore_checkout(checkout).await;
        let guest = upgraded.gateway.client(&endpoint(text(&checkout["platform"])));
        assert!(has_message(&guest.ok("get_checkout", id_of(checkout)).await, "not_found"));
    }
}

#[tokio::test]
async fn a_ready_checkout_can_be_completed() {
    for checkout in checkouts("ready") {
        let upgraded = Upgraded::start(&placing_orders()).await;
        let client = upgraded.restore_checkout(&checkout).await;
        upgraded.fill(&checkout, &checkout["shop_cart"], 2, None).await;
        let result = client.ok("complete_checkout", id_of(&checkout)).await;
        assert_eq!((text(&result["status"]), upgraded.shop.orders_placed()), ("completed", 1), "{result}");
        assert_eq!(total(&result), &checkout["shown"]["total"]);
    }
}

#[tokio::test]
async fn the_button_orders_what_was_handed_over_and_empties_its_source_cart() {
    for checkout in checkouts("handed_over") {
        let upgraded = Upgraded::start(CONFIG).await;
        let client = upgraded.restore_checkout(&checkout).await;
        let source = &checkout["source_cart"];
        upgraded.fill(&checkout, &source["shop_cart"], 2, None).await;
        upgraded.fill(&checkout, &checkout["shop_cart"], 2, Some(VOUCHER_CODE)).await;
        assert_eq!(lines(&client.ok("get_cart", id_of(source)).await), checkout["shown"]["lines"]);

        upgraded.press_button(&checkout).await;
        let result = client.ok("get_checkout", id_of(&checkout)).await;
        assert_eq!((text(&result["status"]), upgraded.shop.orders_placed()), ("completed", 1), "{result}");
        let ordered = summary(&result);
        for (name, value) in checkout["shown"].as_object().unwrap() {
            assert_eq!(&ordered[name], value, "{name}");
        }
        assert_eq!(lines(&client.ok("get_cart", id_of(source)).await), json!([]));
    }
}

#[tokio::test]
async fn a_checkout_that_is_changed_closed_or_claimed_places_no_order() {
    for (stage, status) in [
        ("changed", "requires_escalation"),
        ("claimed", "complete_in_progress"),
        ("unknown", "complete_in_progress"),
        ("placed", "completed"),
        ("canceled", "canceled"),
    ] {
        let upgraded = Upgraded::start(&placing_orders()).await;
        for checkout in checkouts(stage) {
            let client = upgraded.restore_checkout(&checkout).await;
            if stage == "changed" {
                upgraded.fill(&checkout, &checkout["shop_cart"], 4, None).await;
            }
            let result = client.ok("complete_checkout", id_of(&checkout)).await;
            assert_eq!((text(&result["status"]), upgraded.shop.orders_placed()), (status, 0), "{result}");
        }
    }
}

#[tokio::test]
async fn a_cart_id_reaches_the_same_cart_in_the_shop() {
    let upgraded = Upgraded::start(CONFIG).await;
    for (cart, quantity) in list(&fixture("carts")["open"]).iter().zip(1..) {
        upgraded.fill(cart, &cart["shop_cart"], quantity, None).await;
        let result = upgraded.client(cart).ok("get_cart", id_of(cart)).await;
        assert_eq!((lines(&result), &result["currency"]), (json!([[cart["title"], quantity]]), &cart["currency"]));
    }
}

#[tokio::test]
async fn a_canceled_cart_stays_canceled() {
    let (upgraded, cart) = (Upgraded::start(CONFIG).await, &fixture("carts")["canceled"]);
    let client = upgraded.client(cart);
    assert_eq!(client.ok("get_cart", id_of(cart)).await["id"], cart["id"]);
    restore(&upgraded.gateway, &cart["record"]).await;
    assert!(has_message(&client.ok("get_cart", id_of(cart)).await, "not_found"));
}

#[tokio::test]
async fn an_access_token_is_accepted_and_a_refresh_token_refreshes_once() {
    let upgraded = Upgraded::start(CONFIG).await;
    for platform in PLATFORMS {
        let (app, old) = (upgraded.app(platform), &fixture("sign-ins")[platform]);
        assert_is_ada(&app.client(old)).await;
        let new = app.refresh(old).await;
        assert_eq!(new.status, 200, "{}", new.body);
        assert_is_ada(&app.client(&new.message)).await;
        assert_eq!(app.refresh(old).await.message["error"], "invalid_grant");
    }
}

#[tokio::test]
async fn a_registered_client_redeems_its_code_and_signs_in_again() {
    let upgraded = Upgraded::start(CONFIG).await;
    for platform in PLATFORMS {
        let app = upgraded.app(platform);
        let redeemed = app.redeem(text(&fixture("sign-ins")[platform]["unredeemed_code"]), &[]).await;
        assert!(redeemed.message["access_token"].is_string(), "{}", redeemed.body);
        assert_contains(&Reply::of(app.authorize(&[])).await.body, &["Sample assistant"]);
        assert_is_ada(&app.client(&app.tokens(&ADA).await)).await;
    }
}

#[tokio::test]
async fn a_session_keeps_its_context_token_and_its_toolset() {
    let (upgraded, session) = (Upgraded::start(CONFIG).await, fixture("session"));
    restore(&upgraded.gateway, &session["record"]).await;
    upgraded.add_lines(text(&session["shop_token"]), &json!([product_line(HEADLAMP, 3)])).await;

    let client = upgraded.gateway.client("/store-api/_mcp").speaking(LEGACY);
    let client = client.with("mcp-session-id", text(&session["id"]));
    let tools = client.tool_names().await;
    assert!(tools.contains(&"read-cart".into()) && !tools.contains(&"read-context".into()), "{tools:?}");
    assert_eq!(client.ok("read-cart", json!({})).await["lineItems"][0]["quantity"], 3);
}

#[tokio::test]
async fn a_parked_basket_is_put_back_with_its_address_and_methods() {
    let (upgraded, loan) = (Upgraded::start(CONFIG).await, fixture("loan"));
    let usual = upgraded.settings().await;
    upgraded.park_basket(&loan).await;
    upgraded.lend_basket(&loan).await;
    restore(&upgraded.gateway, &loan["settings_borrowed"]).await;
    assert_ne!(upgraded.settings().await, usual);

    let client = upgraded.customer("shopware");
    for _ in 0..2 {
        client.ok("list_orders", json!({})).await;
        assert_eq!((upgraded.basket().await, &upgraded.settings().await), (adas_own_basket(), &usual));
        assert_eq!(upgraded.cart(text(&loan["parking_token"])).await, json!([]));
    }
}

#[tokio::test]
async fn a_parked_basket_is_put_back_when_the_store_has_lost_everything() {
    let (upgraded, loan) = (Upgraded::with_empty_store(CONFIG).await, fixture("loan"));
    upgraded.park_basket(&loan).await;
    sign_in(&upgraded.gateway, &endpoint("shopware"), &ADA).await.ok("list_orders", json!({})).await;
    // Signing in may have replaced the customer's token.
    let token = log_in_to_shopware(&upgraded.shop).await;
    assert_eq!(upgraded.cart(&token).await, adas_own_basket());
    assert_eq!(upgraded.cart(text(&loan["parking_token"])).await, json!([]));
}

#[tokio::test]
async fn a_parked_copy_stays_while_an_order_that_was_sent_may_still_empty_the_basket() {
    let (upgraded, loan) = (Upgraded::start(CONFIG).await, fixture("loan"));
    upgraded.park_basket(&loan).await;
    upgraded.lend_basket(&loan).await;
    restore(&upgraded.gateway, &loan["order_sent"]).await;
    upgraded.customer("shopware").ok("list_orders", json!({})).await;
    assert_eq!(upgraded.cart(text(&loan["parking_token"])).await, adas_own_basket());
}

#[tokio::test]
async fn an_order_that_ended_late_is_found_and_the_basket_put_back() {
    let (upgraded, loan) = (Upgraded::start(CONFIG).await, fixture("loan"));
    let usual = upgraded.settings().await;
    upgraded.park_basket(&loan).await;
    upgraded.lend_basket(&loan).await;
    restore(&upgraded.gateway, &loan["order_sent"]).await;
    let reference = json!({ "campaignCode": loan["order_reference"] });
    let order = upgraded.as_ada(Method::POST, "/checkout/order", reference).await;

    // The loan was made for this checkout.
    let is_lender = |checkout: &Value| checkout["platform"] == "shopware" && checkout["owner"] == "customer";
    let checkout = checkouts("unknown").into_iter().find(is_lender).unwrap();
    let client = upgraded.restore_checkout(&checkout).await;
    let result = client.ok("get_checkout", id_of(&checkout)).await;
    assert_eq!((text(&result["status"]), &result["order"]["label"]), ("completed", &order["orderNumber"]));

    client.ok("list_orders", json!({})).await;
    assert_eq!((upgraded.basket().await, upgraded.settings().await), (adas_own_basket(), usual));
    assert_eq!(upgraded.shop.orders_placed(), 1);
}

/// Today's gateway with the configuration of the fixtures, in front of a fresh sample shop where Ada is logged in.
struct Upgraded {
    gateway: Gateway,
    shop: SampleShop,
    relay: Relay,
    shopware_token: String,
    glue_token: String,
}

impl Upgraded {
    /// With Ada's grants of 0.1.0 in the store.
    async fn start(config: &str) -> Self {
        let upgraded = Self::with_empty_store(config).await;
        for platform in PLATFORMS {
            for record in list(&fixture("sign-ins")[platform]["records"]) {
                restore(&upgraded.gateway, record).await;
            }
        }
        upgraded
    }

    async fn with_empty_store(config: &str) -> Self {
        let shop = sample_shop().await;
        let shopware_token = log_in_to_shopware(&shop).await;
        let password = json!({ "username": ADA.email, "password": ADA.password });
        let glue_login = glue(&shop, None, "/access-tokens", password).await["attributes"].take();
        let glue_token = text(&glue_login["accessToken"]).to_owned();

        let (relay, old) = (Relay::start(shop.url()).await, fixture("sign-ins"));
        relay.rename(text(&old["shopware"]["shop_token"]), &shopware_token);
        relay.rename(text(&old["spryker"]["shop_token"]), &glue_token);
        relay.rename(text(&old["spryker"]["shop_refresh_token"]), text(&glue_login["refreshToken"]));
        // The order of the loan was billed to Ada's one saved address.
        let saved = store_api(&shop, &shopware_token, Method::POST, "/account/list-address", json!({})).await.message;
        relay.rename(text(&fixture("loan")["switched_to"]["billingAddressId"]), text(&saved["elements"][0]["id"]));
        Self { gateway: Gateway::start(&relay.url, config).await, shop, relay, shopware_token, glue_token }
    }

    /// The OAuth client that registered with 0.1.0.
    fn app(&self, platform: &str) -> App {
        let id = text(&fixture("sign-ins")[platform]["client_id"]).to_owned();
        App { url: format!("{}{}", self.gateway.url, endpoint(platform)), id }
    }

    /// Sends the access token that 0.1.0 issued for Ada.
    fn customer(&self, platform: &str) -> Client {
        self.app(platform).client(&fixture("sign-ins")[platform])
    }

    /// The client of whoever owns this cart or checkout.
    fn client(&self, subject: &Value) -> Client {
        let platform = text(&subject["platform"]);
        if subject["owner"] == "customer" { self.customer(platform) } else { self.gateway.client(&endpoint(platform)) }
    }

    /// Returns its owner's client.
    async fn restore_checkout(&self, checkout: &Value) -> Client {
        println!("{} of a {} on {}", checkout["stage"], checkout["owner"], checkout["platform"]);
        restore(&self.gateway, &checkout["record"]).await;
        self.client(checkout)
    }

    fn page_url(&self, checkout: &Value) -> String {
        format!("{}{}", self.gateway.url, text(&checkout["page"]))
    }

    async fn page(&self, checkout: &Value) -> String {
        let page = Reply::of(http().get(self.page_url(checkout))).await;
        assert_eq!(page.status, 200, "{}", page.body);
        page.body
    }

    async fn press_button(&self, checkout: &Value) {
        let page = self.page(checkout).await;
        let review = page.split(r#"name="review" value=""#).nth(1).unwrap().split('"').next().unwrap();
        let form = http().post(self.page_url(checkout)).header("content-type", "application/x-www-form-urlencoded");
        assert_eq!(Reply::of(form.body(format!("review={review}"))).await.status, 303);
    }

    /// Puts headlamps where 0.1.0 kept a cart of `subject`: under a token, or under a name in Ada's Spryker account.
    async fn fill(&self, subject: &Value, shop_cart: &Value, quantity: u32, code: Option<&str>) {
        if subject["platform"] == "shopware" {
            let mut lines = vec![product_line(HEADLAMP, quantity)];
            lines.extend(code.map(|code| json!({ "type": "promotion", "referencedId": code })));
            return self.add_lines(text(&shop_cart["token"]), &lines.into()).await;
        }
        let (item, bearer) = (json!({ "sku": HEADLAMP, "quantity": quantity }), format!("Bearer {}", self.glue_token));
        let (identity, path) = if let Some(token) = shop_cart["token"].as_str() {
            let guest = Some(("x-anonymous-customer-unique-id", token));
            let cart = glue(&self.shop, guest, "/guest-cart-items", item).await;
            (guest, format!("/guest-carts/{}", text(&cart["id"])))
        } else {
            let ada = Some(("authorization", bearer.as_str()));
            let cart =
                json!({ "name": shop_cart["name"], "priceMode": "GROSS_MODE", "currency": "EUR", "store": "DE" });
            let path = format!("/carts/{}", text(&glue(&self.shop, ada, "/carts", cart).await["id"]));
            glue(&self.shop, ada, &format!("{path}/items"), item).await;
            (ada, path)
        };
        if let Some(code) = code {
            glue(&self.shop, identity, &format!("{path}/cart-codes"), json!({ "code": code })).await;
        }
    }

    async fn add_lines(&self, token: &str, lines: &Value) {
        store_api(&self.shop, token, Method::POST, "/checkout/cart/line-item", json!({ "items": lines })).await;
    }

    /// The product or code of each line under a Shopware token, with its quantity.
    async fn cart(&self, token: &str) -> Value {
        let cart = store_api(&self.shop, token, Method::POST, "/checkout/cart", json!({})).await.message;
        list(&cart["lineItems"]).iter().map(|line| json!([line["referencedId"], line["quantity"]])).collect()
    }

    async fn basket(&self) -> Value {
        self.cart(&self.shopware_token).await
    }

    async fn as_ada(&self, method: Method, path: &str, body: Value) -> Value {
        store_api(&self.shop, &self.shopware_token, method, path, body).await.message
    }

    /// The addresses and methods that all of Ada's clients on Shopware share.
    async fn settings(&self) -> Value {
        let context = self.as_ada(Method::GET, "/context", json!({})).await;
        let addresses = ["activeShippingAddress", "activeBillingAddress"].map(|name| &context["customer"][name]["id"]);
        json!([addresses, context["shippingMethod"]["id"], context["paymentMethod"]["id"]])
    }

    /// What 0.1.0 did first for a customer's order: it moved their lines under a token of its own.
    async fn park_basket(&self, loan: &Value) {
        self.add_lines(text(&loan["parking_token"]), &loan["parked_lines"]).await;
    }

    /// What it did next: it switched to the order's address and methods, and added its marked line.
    async fn lend_basket(&self, loan: &Value) {
        let mut address = self.as_ada(Method::POST, "/account/list-address", json!({})).await["elements"][0].take();
        let mut settings = loan["switched_to"].clone();
        settings["billingAddressId"] = address["id"].take();
        address["street"] = "Geschenkweg 7".into();
        let gift = self.as_ada(Method::POST, "/account/address", address).await;
        self.relay.rename(text(&settings["shippingAddressId"]), text(&gift["id"]));
        settings["shippingAddressId"] = gift["id"].clone();
        self.as_ada(Method::PATCH, "/context", settings).await;
        assert!(text(&loan["marked_lines"][0]["id"]).starts_with("a55157ed"));
        self.add_lines(&self.shopware_token, &loan["marked_lines"]).await;
    }
}

/// What 0.1.0 parked, as [`Upgraded::cart`] gives it.
fn adas_own_basket() -> Value {
    json!([[product_id("205_1"), 3], [product_id(HEADLAMP), 3], [VOUCHER_CODE, 1]])
}

/// Goes by her one past order, which is of a headlamp.
async fn assert_is_ada(client: &Client) {
    let listed = client.ok("list_orders", json!({})).await;
    assert_eq!(Vec::from_iter(list(&listed["orders"]).iter().map(total)), [3985], "{listed}");
}

async fn log_in_to_shopware(shop: &SampleShop) -> String {
    let password = json!({ "email": ADA.email, "password": ADA.password });
    store_api(shop, "anonymous", Method::POST, "/account/login", password).await.header("sw-context-token").to_owned()
}

async fn store_api(shop: &SampleShop, token: &str, method: Method, path: &str, body: Value) -> Reply {
    let request = http().request(method, format!("{}/store-api{path}", shop.url()));
    let request = request.header("sw-access-key", ACCESS_KEY).header("sw-context-token", token);
    let reply = Reply::of(request.header("content-type", "application/json").body(body.to_string())).await;
    assert!(reply.status < 300, "{path}: {}", reply.body);
    reply
}

/// Creates the resource that `path` ends in, and returns the answer's `data`.
async fn glue(shop: &SampleShop, identity: Option<(&str, &str)>, path: &str, attributes: Value) -> Value {
    let mut request = http().post(format!("{}{path}", shop.url())).header("content-type", "application/vnd.api+json");
    if let Some((name, value)) = identity {
        request = request.header(name, value);
    }
    let document = json!({ "data": { "type": path.rsplit('/').next(), "attributes": attributes } });
    let mut reply = Reply::of(request.body(document.to_string())).await;
    assert!(reply.status < 300, "{path}: {}", reply.body);
    reply.message["data"].take()
}

fn product_line(sku: &str, quantity: u32) -> Value {
    json!({ "id": product_id(sku), "referencedId": product_id(sku), "type": "product", "quantity": quantity })
}

/// Stands before the sample shop, which draws tokens and address ids at random and so knows none of the fixtures'.
/// It swaps each for its counterpart on the way there and back, so the gateway meets the shop that 0.1.0 left.
struct Relay {
    url: String,
    /// Each as the gateway knows it, and as the shop does.
    names: Arc<Mutex<Vec<(String, String)>>>,
    _accepting: AbortOnDropHandle<()>,
}

impl Relay {
    async fn start(shop_url: &str) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let (url, names) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(Mutex::new(Vec::new())));
        let (shop_url, shared) = (shop_url.to_owned(), names.clone());
        let accepting = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (shop_url, names) = (shop_url.clone(), shared.clone());
                let service = service_fn(move |request| Self::forward(request, shop_url.clone(), names.lock().clone()));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        Self { url, names, _accepting: AbortOnDropHandle::new(accepting) }
    }

    fn rename(&self, old: &str, new: &str) {
        self.names.lock().push((old.to_owned(), new.to_owned()));
    }

    async fn forward(
        request: http::Request<Incoming>,
        shop_url: String,
        names: Vec<(String, String)>,
    ) -> Result<http::Response<Full<Bytes>>, hyper::Error> {
        let there = |text: &str| names.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        let back = |text: &str| names.iter().fold(text.to_owned(), |text, (old, new)| text.replace(new, old));
        let (head, body) = request.into_parts();
        let body = there(str::from_utf8(&body.collect().await?.to_bytes()).unwrap());
        let request = http().request(head.method, there(&format!("{shop_url}{}", head.uri)));
        let reply = Reply::of(request.headers(Self::translate(&head.headers, there)).body(body)).await;
        let mut response = http::Response::builder().status(reply.status).body(back(&reply.body).into()).unwrap();
        *response.headers_mut() = Self::translate(&reply.headers, back);
        Ok(response)
    }

    fn translate(headers: &HeaderMap, swap: impl Fn(&str) -> String) -> HeaderMap {
        let kept = headers.iter().filter(|(name, _)| !matches!(name.as_str(), "content-length" | "transfer-encoding"));
        kept.map(|(name, value)| (name.clone(), swap(value.to_str().unwrap()).parse().unwrap())).collect()
    }
}

fn fixture(name: &str) -> Value {
    let path = format!("{}/tests/fixtures/0.1.0/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// A guest's and a customer's, on each platform.
fn checkouts(stage: &str) -> Vec<Value> {
    let found = Vec::from_iter(list(&fixture("checkouts")).iter().filter(|it| it["stage"] == stage).cloned());
    assert_eq!(found.len(), 4, "{stage}");
    found
}

fn placing_orders() -> String {
    CONFIG.replace("shopper: true", "shopper: { placeOrders: true }")
}

fn endpoint(platform: &str) -> String {
    format!("/{platform}/mcp")
}

fn id_of(subject: &Value) -> Value {
    json!({ "id": subject["id"] })
}

/// A checkout in the form of a fixture's `shown`.
fn summary(checkout: &Value) -> Value {
    let chosen = |among: &Value, key: &str, value: &Value| {
        list(among).iter().find(|item| item[key] == *value).cloned().unwrap_or_default()
    };
    let (method, payment) = (&checkout["fulfillment"]["methods"][0], &checkout["payment"]["instruments"]);
    let (group, payment) = (&method["groups"][0], chosen(payment, "selected", &json!(true)));
    let mut summary = json!({
        "lines": lines(checkout),
        "total": total(checkout),
        "codes": checkout["discounts"]["codes"],
        "email": checkout["buyer"]["email"],
        "street": chosen(&method["destinations"], "id", &method["selected_destination_id"])["street_address"],
        "billing_street": payment["billing_address"]["street_address"],
        "shipping": chosen(&group["options"], "id", &group["selected_option_id"])["title"],
        "payment": payment["display"]["name"],
        "order_id": checkout["order"]["id"],
        "order_number": checkout["order"]["label"],
    });
    summary.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    summary
}

fn lines(result: &Value) -> Value {
    assert!(result["id"].is_string(), "{result}");
    list(&result["line_items"]).iter().map(|line| json!([line["item"]["title"], line["quantity"]])).collect()
}

fn total(result: &Value) -> &Value {
    let entry = list(&result["totals"]).iter().find(|entry| entry["type"] == "total");
    &entry.unwrap_or_else(|| panic!("no total in {result}"))["amount"]
}

fn has_message(result: &Value, code: &str) -> bool {
    list(&result["messages"]).iter().any(|message| message["code"] == code)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

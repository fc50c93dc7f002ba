//! What outlasts `kill -9` without Redis.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use http::Method;
use serde_json::{Value, json};
use shopmcp::demo::shop::{ACCESS_KEY, ADA, Failure, product_id};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStderr, Command};

use crate::shopper::platforms::{Agent, headlamps, new_key};
use crate::sign_in::App;
use crate::support::{Client, Mock, MockAnswer, Reply, assert_contains, config, eventually, folder, http, sample_shop};

pub struct Process {
    pub child: Child,
    log: Lines<BufReader<ChildStderr>>,
}

impl Process {
    /// Its state directory is within `files`.
    pub fn spawn(files: &TempDir, shop_url: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shopmcp"));
        command.arg("serve").current_dir(files).env_clear().env("SHOP", shop_url).env("HOME", files.path());
        let mut child = command.stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        Self { log: BufReader::new(child.stderr.take().unwrap()).lines(), child }
    }

    async fn line_with(&mut self, text: &str) -> String {
        let mut seen = String::new();
        while let Some(line) = self.log.next_line().await.unwrap() {
            if line.contains(text) {
                return line;
            }
            seen += &line;
        }
        panic!("no `{text}` in {seen}");
    }

    pub async fn client(&mut self) -> Client {
        Client::new(self.line_with("serving").await.split('"').find(|it| it.ends_with("/mcp")).unwrap().to_owned())
    }

    async fn kill_and_restart(&mut self, files: &TempDir, shop_url: &str) -> Client {
        self.child.kill().await.unwrap();
        *self = Self::spawn(files, shop_url);
        self.client().await
    }
}

pub fn files(upstream: &str, endpoint: &str) -> TempDir {
    folder(&[("gateway.yaml", &config(upstream, &format!("{endpoint}\nlisten: 127.0.0.1:0")))])
}

fn guests_checkout() -> Value {
    let address = json!({
        "street_address": "Musterweg 1", "postal_code": "12345", "address_locality": "Ort", "address_country": "DE",
    });
    json!({ "checkout": {
        "line_items": [{ "item": { "id": product_id("108_1") }, "quantity": 1 }],
        "buyer": { "email": "gustav@example.com", "first_name": "Gustav", "last_name": "Gast" },
        "fulfillment": { "methods": [{ "type": "shipping", "destinations": [address] }] },
    } })
}

fn assert_private(folder: &Path, secrets: &[&str]) {
    for file in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let content = std::fs::read(&file).unwrap();
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
        assert!(secrets.iter().all(|secret| memchr::memmem::find(&content, secret.as_bytes()).is_none()));
    }
}

#[tokio::test]
async fn sign_ins_sessions_and_orders_are_kept_and_sealed() {
    let endpoint = "
    signIn: true
    shopper: { placeOrders: true }
    tools: { basket: { request: GET /checkout/cart } }
secret: a-secret-of-more-than-thirty-two-characters
dataDir: data";
    let (shop, files) = (sample_shop().await, files(&format!("platform: shopware, accessKey: {ACCESS_KEY}"), endpoint));
    let mut process = Process::spawn(&files, shop.url());
    let client = process.client().await;
    let app = App::register_at(client.url.clone()).await;
    let (tokens, mut session) = (app.tokens(&ADA).await, client.legacy().await);
    let context_token = session.ok("basket", json!({})).await["token"].clone();
    let checkout = client.ok("create_checkout", guests_checkout()).await;
    let id = json!({ "id": checkout["id"] });
    let placed = client.ok("complete_checkout", id.clone()).await;

    let restarted = process.kill_and_restart(&files, shop.url()).await;
    let app = App { url: restarted.url.clone(), ..app };
    app.client(&app.refresh(&tokens).await.message).ok("list_orders", json!({})).await;
    session.url.clone_from(&restarted.url);
    assert_eq!(session.ok("basket", json!({})).await["token"], context_token);
    assert_eq!(restarted.ok("complete_checkout", id).await["order"]["id"], placed["order"]["id"]);
    let page = checkout["continue_url"].as_str().unwrap().replace(&client.url, &restarted.url);
    assert_eq!((Reply::of(http().get(page)).await.status, shop.orders_placed()), (200, 1));
    assert_private(&files.path().join("data"), &[context_token.as_str().unwrap(), "gustav@", "Musterweg"]);
}

#[tokio::test]
async fn an_order_that_was_under_way_is_found_and_not_sent_again() {
    let upstream = format!("platform: shopware, accessKey: {ACCESS_KEY}, timeout: 5s, writeTimeout: 5s");
    let endpoint = format!("\n    rateLimit: false\n    shopper: {{ placeOrders: true }}\nsecret: {}", "s".repeat(32));
    let (shop, files) = (sample_shop().await, files(&upstream, &endpoint));
    let orders_sent = || shop.requests().iter().filter(|request| request.path.ends_with("/checkout/order")).count();
    let mut process = Process::spawn(&files, shop.url());
    let client = process.client().await;
    let id = json!({ "id": client.ok("create_checkout", guests_checkout()).await["id"] });
    shop.fail_next(Method::POST, "/checkout/order", Failure::Late(504));
    tokio::spawn(client.prepare("tools/call", json!({ "name": "complete_checkout", "arguments": id })).send());
    eventually("the order has arrived", async || orders_sent() == 1).await;

    let client = process.kill_and_restart(&files, shop.url()).await;
    let status =
        async || client.call("complete_checkout", id.clone()).await.result()["structuredContent"]["status"].clone();
    eventually("the order is found", async || status().await == "completed").await;
    assert_eq!((orders_sent(), shop.orders_placed()), (1, 1));
}

#[tokio::test]
async fn only_a_write_that_was_under_way_keeps_its_context_locked() {
    let shop = Mock::ok().await;
    let files =
        files("platform: spryker, timeout: 1s, writeTimeout: 60s", "\n    tools: { add: { request: POST /items } }");
    let guest = |client: &Client, id| client.with("x-anonymous-customer-unique-id", id);
    let mut process = Process::spawn(&files, &shop.url);
    let client = process.client().await;
    guest(&client, "answered").ok("add", json!({})).await;
    shop.answer(MockAnswer::json(200, "{}").after(60_000));
    let call = guest(&client, "in doubt").prepare("tools/call", json!({ "name": "add" }));
    tokio::spawn(call.send());
    eventually("the write has arrived", async || shop.count() == 2).await;

    let client = process.kill_and_restart(&files, &shop.url).await;
    shop.answer(MockAnswer::json(200, "{}"));
    assert_eq!(guest(&client, "in doubt").failing("add", json!({})).await["statusCode"], 503);
    guest(&client, "answered").ok("add", json!({})).await;
    assert_eq!(shop.count(), 3);
}

#[tokio::test]
async fn a_second_gateway_waits_for_the_folder_and_then_gives_up() {
    let (files, nowhere) = (files("platform: rest, timeout: 1ms, writeTimeout: 1ms", ""), "http://127.0.0.1:9");
    let mut first = Process::spawn(&files, nowhere);
    first.client().await;
    let mut second = Process::spawn(&files, nowhere);
    second.line_with("waiting for another gateway").await;
    first.child.kill().await.unwrap();
    second.client().await;

    let mut third = Process::spawn(&files, nowhere);
    assert_contains(&third.line_with("cannot keep records").await, &["another gateway is using it", "`dataDir`"]);
    assert_eq!(third.child.wait().await.unwrap().code(), Some(1));
}

#[tokio::test]
async fn a_folder_that_was_named_has_to_work() {
    for (name, remedy) in [("gateway.yaml/data", "may write to"), ("damaged", "delete it to start empty")] {
        let files = files("platform: rest", &format!("\ndataDir: {name}"));
        std::fs::create_dir(files.path().join("damaged")).unwrap();
        std::fs::write(files.path().join("damaged/records.redb"), "not a database".repeat(999)).unwrap();
        assert_contains(
            &Process::spawn(&files, "http://127.0.0.1:9").line_with("cannot keep records").await,
            &[remedy],
        );
    }
}

#[tokio::test]
async fn an_idempotency_key_keeps_its_result() {
    let endpoint = "\n    shopper: { ucp: true }\nsecret: a-secret-of-more-than-thirty-two-characters\ndataDir: data";
    let (shop, files) = (sample_shop().await, files(&format!("platform: shopware, accessKey: {ACCESS_KEY}"), endpoint));
    let mut process = Process::spawn(&files, shop.url());
    let (mut agent, key, mut body) = (Agent::of(&process.client().await.url).await, new_key(), headlamps(1));
    body["buyer"] = json!({ "email": "gustav@example.com" });
    let first = agent.keyed("POST /carts", &key, &body).await;

    agent.url = format!("{}/ucp", process.kill_and_restart(&files, shop.url()).await.url);
    let again = agent.keyed("POST /carts", &key, &body).await;
    assert_eq!((again.status, again.body), (201, first.body));
    assert_eq!(agent.keyed("POST /carts", &key, &headlamps(2)).await.status, 409);
    assert_private(&files.path().join("data"), &["gustav@", first.message["id"].as_str().unwrap()]);
}

#[tokio::test]
async fn a_default_folder_that_cannot_be_written_is_done_without_unless_it_has_records() {
    let (files, nowhere) = (files("platform: rest", ""), "http://127.0.0.1:9");
    let mut process = Process::spawn(&files, nowhere);
    process.client().await;
    process.child.kill().await.unwrap();
    let folder = std::fs::read_dir(files.path().join(".local/state/shopmcp")).unwrap().next().unwrap().unwrap().path();
    // Unlike a lack of rights, this stops root too.
    std::fs::remove_file(folder.join("holds")).unwrap();
    std::fs::create_dir(folder.join("holds")).unwrap();
    assert_contains(&Process::spawn(&files, nowhere).line_with("records").await, &["cannot keep", "may write to"]);

    std::fs::remove_file(folder.join("records.redb")).unwrap();
    let mut process = Process::spawn(&files, nowhere);
    process.line_with("a restart will lose").await;
    process.client().await;
}

#[tokio::test]
async fn records_that_cannot_be_written_are_not_called_damaged() {
    let files = files("platform: rest", "\ndataDir: data");
    std::fs::create_dir_all(files.path().join("data/records.redb")).unwrap();
    assert_contains(&Process::spawn(&files, "http://127.0.0.1:9").line_with("cannot keep").await, &["may write to"]);
}

#[tokio::test]
async fn damage_to_a_database_that_was_closed_in_order_shows_at_the_start() {
    let (shop, files) = (Mock::ok().await, files("platform: shopware, accessKey: key", "\ndataDir: data"));
    let mut process = Process::spawn(&files, &shop.url);
    let client = process.client().await;
    for _ in 0..100 {
        client.legacy().await;
    }
    Command::new("sh").args(["-c", &format!("kill {}", process.child.id().unwrap())]).status().await.unwrap();
    process.child.wait().await.unwrap();

    let path = files.path().join("data/records.redb");
    let whole = std::fs::read(&path).unwrap();
    for step in [1, 2] {
        let mut damaged = whole.clone();
        damaged.chunks_mut(4096).skip(1).step_by(step).for_each(|page| page.fill(0x55));
        std::fs::write(&path, damaged).unwrap();
        assert_contains(&Process::spawn(&files, &shop.url).line_with("keep records").await, &["restore the file"]);
    }
}

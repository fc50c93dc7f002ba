//! The binary: its commands, exit codes and signals.

mod first_steps;
mod hosting;

use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use shopmcp::demo::shop::ACCESS_KEY;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::support::{Client, Mock, MockAnswer, assert_contains, config, eventually, folder, sample_shop};

const TOOLS: &str = "
    tools:
      stock:
        request: GET /stock/{sku}
        parameters: [{ name: limit, schema: { type: integer } }, { name: api_key }]
        fixed: { api_key: hunter2 }
      order: { request: POST /orders }";

fn shopmcp(folder: &Path, shop_url: &str, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shopmcp"));
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .env("SHOP", shop_url)
        .env("STATE_DIRECTORY", folder)
        .env_remove("RUST_LOG")
        .kill_on_drop(true);
    command
}

/// The exit code, and what was printed on both streams.
async fn run(folder: &Path, shop_url: &str, arguments: &str) -> (i32, String) {
    let output = shopmcp(folder, shop_url, arguments).output().await.unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

async fn expect(folder: &Path, shop_url: &str, arguments: &str, code: i32, parts: &[&str]) {
    let (actual, output) = run(folder, shop_url, arguments).await;
    assert_eq!(actual, code, "{arguments}: {output}");
    assert_contains(&output, parts);
}

async fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id().unwrap());
    assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
}

#[tokio::test]
async fn check_exits_1_on_errors_and_asks_the_shop_only_when_online() {
    let shop = sample_shop().await;
    let (tls_shop, _) = Mock::with_tls().await;
    let with_key =
        |key| config(&format!("platform: shopware, accessKey: {key}"), "\n    openapi: { document: upstream }");
    let files = folder(&[
        ("gateway.yaml", &with_key(ACCESS_KEY)),
        ("wrong.yaml", &with_key("SWSCWRONG")),
        ("broken.yaml", "upstreams: 1"),
    ]);
    let here = files.path();
    expect(here, shop.url(), "check", 0, &["is valid"]).await;
    expect(here, shop.url(), "check --config broken.yaml", 1, &["broken.yaml:1: error"]).await;
    assert_eq!(shop.request_count(), 0);

    expect(here, shop.url(), "check --online", 0, &["tools"]).await;
    expect(here, shop.url(), "check --online --config wrong.yaml", 1, &["access key"]).await;
    expect(here, &format!("{}/wrong", shop.url()), "check --online", 1, &["404", "`url`"]).await;
    expect(here, "http://127.0.0.1:9", "check --online", 1, &["no connection"]).await;
    expect(here, &tls_shop.url, "check --online", 1, &["certificate", "caFile"]).await;
}

#[tokio::test]
async fn tools_lists_requests_and_what_could_be_exposed() {
    let schema = "resource: { name: Stores, shortName: stores, operations: [{ type: GetCollection }] }";
    let files = folder(&[
        ("gateway.yaml", &config("platform: spryker", &format!("\n    resources: [.]{TOOLS}"))),
        ("s.resource.yml", schema),
    ]);
    expect(
        files.path(),
        "http://127.0.0.1:9",
        "tools",
        0,
        &["GET /stock/{sku}", "Not exposed", "stores-get-collection"],
    )
    .await;
    let listed: Value = run(files.path(), "http://127.0.0.1:9", "tools --json").await.1.parse().unwrap();
    assert_eq!(
        [&listed["/mcp"][0]["name"], &listed["/mcp"][1]["annotations"]["readOnlyHint"]],
        [&json!("stock"), &json!(false)]
    );
}

#[tokio::test]
async fn call_goes_through_the_pipeline_and_a_dry_run_masks_secrets() {
    let shop = Mock::start(|_| MockAnswer::json(200, r#"{"price":19.90}"#)).await;
    let files = folder(&[("gateway.yaml", &config("platform: spryker, headers: { X-Key: hunter2 }", TOOLS))]);
    let (code, dry) =
        run(files.path(), &shop.url, "call stock sku=101 limit=2 -H Store:AT -H Authorization:hunter2 --dry-run").await;
    assert_contains(&dry, &[&format!("GET {}/stock/101?limit=2&api_key=****", shop.url), "store: AT", "x-key: ****"]);
    assert!(code == 0 && !dry.contains("hunter2") && shop.count() == 0, "{dry}");

    expect(files.path(), &shop.url, "call stock sku=101", 0, &["\"price\": 19.90"]).await;
    expect(files.path(), &shop.url, "call stock sku=1 limit=many", 1, &["`limit`"]).await;
    expect(files.path(), &shop.url, "call stok", 1, &["Did you mean `stock`?"]).await;
}

#[tokio::test]
async fn init_writes_a_working_file_for_each_platform_and_never_overwrites() {
    let shop = sample_shop().await;
    let document = json!({ "swagger": "2.0", "paths": { "/ping": { "get": { "operationId": "ping" } } } });
    let php = Mock::start(move |seen| match seen.target.as_str() {
        "/swagger.json" => MockAnswer::json(200, &document),
        "/ping" => MockAnswer::json(200, r#"{"pong":1}"#),
        _ => MockAnswer::json(404, "{}").with("x-powered-by", "PHP/8.2"),
    });
    let (php, files) = (php.await, folder(&[("checkout/s.resource.yml", "resource: { name: Stores }")]));
    let cases = [
        ("a", format!("spryker --url {} --resources checkout", shop.url()), "search-products q=tent", "Alpine Tent"),
        (
            "b",
            format!("shopware --url {} --access-key {ACCESS_KEY}", shop.url()),
            "searchPage search=tent",
            "Alpine Tent",
        ),
        ("c", format!("rest --url {}", php.url), "ping", "pong"),
    ];
    for (name, options, call, part) in cases {
        expect(files.path(), "", &format!("init -c {name}.yaml --platform {options}"), 0, &["Wrote"]).await;
        expect(files.path(), "", &format!("call -c {name}.yaml {call}"), 0, &[part]).await;
    }
    let written = std::fs::read_to_string(files.path().join("c.yaml")).unwrap();
    assert_contains(&written, &["php: true"]);
    expect(files.path(), "", &format!("init -c c.yaml --platform spryker --url {}", shop.url()), 1, &["exists"]).await;
    assert_eq!(std::fs::read_to_string(files.path().join("c.yaml")).unwrap(), written);

    expect(
        files.path(),
        "",
        &format!("init --platform shopware --url {} --access-key SWSCWRONG", shop.url()),
        1,
        &["access key"],
    )
    .await;
    assert!(!files.path().join("gateway.yaml").exists());
}

#[tokio::test]
async fn sighup_reloads_and_sigterm_lets_a_write_finish() {
    let shop = Mock::start(|_| MockAnswer::json(201, r#"{"order":1}"#).after(500)).await;
    let files = folder(&[("gateway.yaml", &(config("platform: rest", TOOLS) + "\nlisten: 127.0.0.1:0"))]);
    let mut server = shopmcp(files.path(), &shop.url, "serve").stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let mut logged = async |part: &str| loop {
        let line = log.next_line().await.unwrap().unwrap();
        if line.contains(part) {
            break line;
        }
    };
    let serving = logged("serving").await;
    let client = Client::new(serving[serving.find("http://").unwrap()..serving.find("/mcp").unwrap() + 4].to_owned());
    signal(&server, "HUP").await;
    logged("reloaded").await;

    let stop = async {
        eventually("the shop has the write", async || shop.count() == 1).await;
        signal(&server, "TERM").await;
    };
    assert_eq!(tokio::join!(client.ok("order", json!({})), stop).0, json!({ "order": 1 }));
    assert!(server.wait().await.unwrap().success());
}

#[tokio::test]
async fn the_demo_needs_no_file_and_its_curl_line_works() {
    let nowhere = folder(&[]);
    let mut demo = shopmcp(nowhere.path(), "", "demo --listen 127.0.0.1:0")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(demo.stdout.take().unwrap()).lines();
    let curl = loop {
        if let Some(rest) = lines.next_line().await.unwrap().unwrap().trim().strip_prefix("curl -s ") {
            break rest.to_owned();
        }
    };
    let (url, body) = (curl.split(' ').next().unwrap(), curl.rsplit('\'').nth(1).unwrap());
    assert_contains(
        Client::new(url.into()).speaking("2025-03-26").post(body.to_owned()).await.text(),
        &["Alpine Tent"],
    );
    signal(&demo, "INT").await;
    assert!(demo.wait().await.unwrap().success());
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn check_online_names_the_faults_of_redis() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let config = config("platform: rest", &format!("{TOOLS}\nredis: redis://shopmcp:PASSWORD@127.0.0.1:{port}"));
    let settings = format!(
        "bind 127.0.0.1\nport {port}\nmaxmemory-policy allkeys-lru\nuser shopmcp on >PASSWORD ~* resetchannels +@all"
    );
    let (shop, files) = (Mock::ok().await, folder(&[("gateway.yaml", &config), ("redis.conf", &settings)]));
    let mut redis = Command::new("redis-server");
    let _redis = redis.arg("redis.conf").current_dir(&files).stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    eventually("Redis listens", async || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
    expect(files.path(), &shop.url, "check --online", 1, &["allkeys-lru", "channels", "&shopmcp:*"]).await;
}

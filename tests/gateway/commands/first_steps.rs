//! From `init` to going live, on Shopware and Spryker.

use http::Method;
use shopmcp::demo::shop::{Edition, Failure};
use shopmcp::{Loader, Variables};
use tempfile::TempDir;

use super::*;
use crate::support::{Gateway, Reply, http};

fn options(platform: &str, url: &str) -> String {
    let key = if platform == "shopware" { format!(" --access-key {ACCESS_KEY}") } else { String::new() };
    format!("init --platform {platform} --url {url}{key}")
}

fn read(files: &TempDir, name: &str) -> String {
    std::fs::read_to_string(files.path().join(name)).unwrap()
}

#[tokio::test]
async fn init_sets_up_shopping_with_secrets_that_serve_reads() {
    for platform in ["shopware", "spryker"] {
        let (shop, files) = (sample_shop().await, folder(&[]));
        let said = [
            "shop's own checkout",
            "customers is on",
            "platforms is on",
            "claude mcp add --transport http shop http://127.0.0.1:8080/shop/mcp",
        ];
        expect(files.path(), "", &options(platform, shop.url()), 0, &said).await;
        let (config, secrets) = (read(&files, "gateway.yaml"), read(&files, "gateway.env"));
        assert!(secrets.lines().all(|line| !config.contains(line.split_once('=').unwrap().1)), "{config}");

        let ready = ["A search finds products", "nothing was ordered", "Before you go live:\n  - Set `publicUrl`"];
        expect(files.path(), "", "check --online", 0, &ready).await;
        assert_eq!((shop.orders_placed(), shop.guests_registered()), (0, 0));

        let (_, without_secrets) = run(files.path(), "", "check --env-file /dev/null").await;
        assert!(without_secrets.contains("SHOPMCP_SECRET is not set") && !without_secrets.contains("needs `secret`"));

        std::fs::write(files.path().join("gateway.yaml"), config + "listen: 127.0.0.1:0\n").unwrap();
        let mut server = shopmcp(files.path(), "", "serve").stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
        let url = loop {
            let line = log.next_line().await.unwrap().unwrap();
            if let Some(url) = line.split('"').find(|it| it.ends_with("/shop/mcp")) {
                break url.to_owned();
            }
        };
        let lines = json!([{ "item": { "id": "108_1" }, "quantity": 1 }]);
        let cart = Client::new(url.clone()).ok("create_cart", json!({ "cart": { "line_items": lines } })).await;
        assert_eq!(Reply::of(http().get(cart["continue_url"].as_str().unwrap())).await.status, 200);
        assert_eq!(Reply::of(http().get(url.replace("/shop/mcp", "/.well-known/ucp"))).await.status, 200);
    }
}

#[tokio::test]
async fn init_turns_off_what_cannot_work() {
    let shop = sample_shop().await;
    let elsewhere = options("shopware", shop.url()) + " --public-url http://gateway.example";
    let off = ["storefront's scheme and domain", "customers is off", "platforms is off"];
    expect(folder(&[]).path(), "", &elsewhere, 0, &off).await;

    shop.fail_next(Method::GET, "/cart", Failure::Status(404));
    shop.configure(|settings| settings.edition = Edition::B2b);
    let files = folder(&[]);
    expect(files.path(), "", &options("spryker", shop.url()), 0, &["no storefront was found", "guests no prices"])
        .await;
    assert_contains(&read(&files, "gateway.yaml"), &["checkout: gateway", "ucp: false", "signIn: true"]);
    expect(files.path(), "", "check --online", 0, &["A cart was not tried", "Set `terms` and `privacy`"]).await;
}

#[tokio::test]
async fn init_never_replaces_a_secret() {
    let (shop, files) = (sample_shop().await, folder(&[("gateway.env", "SHOPMCP_SECRET=in-use\n")]));
    expect(files.path(), "", &options("shopware", shop.url()), 1, &["gateway.env exists already"]).await;
    assert_eq!(read(&files, "gateway.env"), "SHOPMCP_SECRET=in-use\n");
}

#[tokio::test]
async fn the_environment_wins_over_its_file() {
    let config = config("platform: rest", TOOLS);
    let files = folder(&[
        ("gateway.yaml", &config),
        ("gateway.env", "SHOP=http://127.0.0.1:1"),
        ("b", "SHOP=http://127.0.0.1:2"),
    ]);
    expect(files.path(), "", "call order --dry-run", 0, &["127.0.0.1:1/"]).await;
    expect(files.path(), "", "call order --dry-run --env-file b", 0, &["127.0.0.1:2/"]).await;
    expect(files.path(), "http://127.0.0.1:3", "call order --dry-run", 0, &["127.0.0.1:3/"]).await;
    expect(files.path(), "", "check --env-file none", 1, &["none does not exist"]).await;
}

#[tokio::test]
async fn the_checklist_names_a_broken_cart_and_a_missing_route() {
    let shop = sample_shop().await;
    let settings = config(&format!("platform: shopware, accessKey: {ACCESS_KEY}"), "\n    shopper: { ucp: true }")
        + "\nsecret: a-secret-of-the-tests-0123456789abcdef";
    let gateway = Gateway::start(shop.url(), &settings).await;
    let at = |url: &str| folder(&[("gateway.yaml", &format!("{settings}\npublicUrl: {url}"))]);
    expect(at(&gateway.url).path(), shop.url(), "check --online", 0, &["Clients reach"]).await;
    shop.fail_next(Method::POST, "/line-item", Failure::Refusal("PLUGIN"));
    let said = ["Broken:\n  - /mcp: A cart fails", "/mcp/server-card does not reach the gateway"];
    expect(at(shop.url()).path(), shop.url(), "check --online", 1, &said).await;
}

#[tokio::test]
async fn an_edit_of_the_environment_file_is_applied_and_a_refusal_does_not_show_its_key() {
    let (shop, settings) = (Mock::ok().await, config("platform: rest, headers: { X-Api-Key: '${KEY}' }", TOOLS));
    let files = folder(&[("gateway.yaml", &(settings + "\nlisten: 127.0.0.1:0")), ("gateway.env", "KEY=first-key")]);
    let mut loader = Loader::new(files.path().join("gateway.yaml"), Variables::default().with("SHOP", &shop.url));
    loader.env_file = Some(files.path().join("gateway.env"));
    let gateway = Gateway::serve(loader, Some(files)).await;
    gateway.write("gateway.env", "KEY=the-second-key");
    let client = gateway.client("/mcp");
    eventually("the shop gets the new key", async || {
        client.ok("stock", json!({ "sku": "1" })).await;
        shop.last().header("x-api-key") == Some("the-second-key")
    })
    .await;

    shop.answer(MockAnswer::json(422, r#"{"message":"the-second-key has expired"}"#));
    assert_eq!(client.failing("stock", json!({ "sku": "1" })).await["message"], "[hidden] has expired");
}

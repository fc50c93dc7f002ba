//! The shopper tools, on both sample shops alike.

mod addresses;
mod basket;
mod cart;
mod catalog;
mod checkout;
mod customer;
mod endpoint;
mod order;
mod page;
mod recorded;
mod replicas;

use serde_json::{Value, json};
use shopmcp::demo::shop::{ACCESS_KEY, SampleShop, product_id};

use crate::support::{Client, Gateway, Reply, http, sample_shop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Platform {
    Shopware,
    Spryker,
}

const BOTH: [Platform; 2] = [Platform::Shopware, Platform::Spryker];
const DIRECT: &str = "{ placeOrders: true }";

/// `shopper` is the endpoint's value of that key, and may go on with further keys.
fn config(platform: Platform, shopper: &str) -> String {
    let upstream = match platform {
        Platform::Shopware => format!("platform: shopware, accessKey: {ACCESS_KEY}"),
        Platform::Spryker => "platform: spryker, jwtPublicKey: glue.pem".to_owned(),
    };
    format!(
        "secret: a-secret-of-the-tests-0123456789abcdef
upstreams:
  shop: {{ url: '${{SHOP}}', {upstream} }}
endpoints:
  /mcp: {{ upstream: shop, title: Test shop, shopper: {shopper} }}"
    )
}

struct Market {
    platform: Platform,
    shop: SampleShop,
    gateway: Gateway,
    client: Client,
}

impl Market {
    async fn open(platform: Platform, shopper: &str) -> Self {
        println!("on {platform:?}");
        let shop = sample_shop().await;
        let gateway = start(&shop, &config(platform, shopper)).await;
        Self { platform, client: gateway.client("/mcp"), shop, gateway }
    }

    /// The platform's id for a SKU of the sample shop.
    fn id(&self, sku: &str) -> String {
        if self.platform == Platform::Shopware { product_id(sku) } else { sku.to_owned() }
    }

    fn lines(&self, items: &[(&str, u32)]) -> Value {
        items.iter().map(|(sku, quantity)| json!({ "item": { "id": self.id(sku) }, "quantity": quantity })).collect()
    }

    async fn search(&self, catalog: Value) -> Value {
        self.client.ok("search_catalog", json!({ "catalog": catalog })).await
    }

    async fn cart(&self, items: &[(&str, u32)]) -> Value {
        self.client.ok("create_cart", json!({ "cart": { "line_items": self.lines(items) } })).await
    }

    /// A checkout of two headlamps that is ready.
    async fn checkout(&self) -> Value {
        let mut checkout = details();
        checkout["line_items"] = self.lines(&[("108_1", 2)]);
        let checkout = self.client.ok("create_checkout", json!({ "checkout": checkout })).await;
        assert_eq!(checkout["status"], "ready_for_complete", "{checkout}");
        checkout
    }

    /// Calls a tool with the id of `subject`.
    async fn on(&self, tool: &str, subject: &Value) -> Value {
        self.client.ok(tool, json!({ "id": subject["id"] })).await
    }

    async fn update(&self, subject: &Value, checkout: Value) -> Value {
        self.client.ok("update_checkout", json!({ "id": subject["id"], "checkout": checkout })).await
    }

    fn order_route(&self) -> &'static str {
        if self.platform == Platform::Shopware { "/checkout/order" } else { "/checkout" }
    }

    fn add_route(&self) -> &'static str {
        if self.platform == Platform::Shopware { "/line-item" } else { "/guest-cart-items" }
    }

    fn requests_to(&self, path_end: &str) -> usize {
        self.shop.requests().iter().filter(|request| request.path.ends_with(path_end)).count()
    }
}

async fn start(shop: &SampleShop, config: &str) -> Gateway {
    Gateway::with_files(shop.url(), config, &[("glue.pem", shop.jwt_public_key_pem())]).await
}

fn details() -> Value {
    json!({
        "buyer": { "email": "gustav@example.com", "first_name": "Gustav", "last_name": "Gast" },
        "fulfillment": ship_to("Musterweg 1", "12345", "DE"),
    })
}

fn ship_to(street: &str, postcode: &str, country: &str) -> Value {
    let address = json!({
        "street_address": street, "postal_code": postcode, "address_locality": "Musterstadt", "address_country": country,
    });
    json!({ "methods": [{ "type": "shipping", "destinations": [address] }] })
}

/// The value at `pointer` in each item of `list`.
fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().into_iter().flatten().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

fn codes(result: &Value) -> Value {
    each(&result["messages"], "/code")
}

fn quantities(result: &Value) -> Value {
    each(&result["line_items"], "/quantity")
}

fn amount(result: &Value, kind: &str) -> i64 {
    let entry = result["totals"].as_array().into_iter().flatten().find(|entry| entry["type"] == kind);
    entry.and_then(|entry| entry["amount"].as_i64()).unwrap_or_else(|| panic!("no {kind} in {result}"))
}

/// The checkout's page, as a browser has loaded it.
struct Page {
    url: String,
    html: String,
}

impl Page {
    async fn load(url: &Value) -> Self {
        let url = url.as_str().unwrap().to_owned();
        Self { html: Reply::of(http().get(&url)).await.body, url }
    }

    fn form(&self) -> reqwest::RequestBuilder {
        let review = self.html.split("name=\"review\" value=\"").nth(1).unwrap().split('"').next().unwrap();
        let form = http().post(&self.url).header("content-type", "application/x-www-form-urlencoded");
        form.body(format!("review={review}"))
    }

    /// The page that the button leads to.
    async fn click(&self) -> Self {
        let reply = Reply::of(self.form()).await;
        assert_eq!(reply.status, 303, "{}", reply.body);
        Self::load(&url::Url::parse(&self.url).unwrap().join(reply.header("location")).unwrap().as_str().into()).await
    }
}

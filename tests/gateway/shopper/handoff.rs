//! `checkout: shop`: a link leads into the shop's own checkout.

use serde_json::json;
use shopmcp::demo::shop::{ADA, VOUCHER_CODE};

use super::customer::{OtherApp, adas, checkout_of};
use super::*;
use crate::support::{assert_contains, folder, problems};

const SHOP: &str = "{ checkout: shop, storefrontUrl: '${SHOP}' }";
const TWO: [(&str, u32); 2] = [("108_1", 2), ("103_1", 1)];
const BASKET: [&str; 2] = ["2 × Trail Headlamp", "1 × Tent Pegs"];

async fn replace(market: &Market, cart: &Value, items: &[(&str, u32)]) {
    market.client.ok("update_cart", json!({ "id": cart["id"], "cart": { "line_items": market.lines(items) } })).await;
}

#[tokio::test]
async fn lines_codes_and_language_arrive_and_the_order_is_marked() {
    let market = Market::open(Platform::Shopware, SHOP).await;
    let cart = json!({ "line_items": market.lines(&TWO), "discounts": { "codes": [VOUCHER_CODE] }, "context": { "language": "de" } });
    let cart = market.client.ok("create_cart", json!({ "cart": cart })).await;
    let shop = Page::load(&cart["continue_url"]).await.click().await;
    assert!(shop.url.ends_with("/de/checkout/register"), "{}", shop.url);
    assert_eq!(shop.basket(), ["2 × Trail-Stirnlampe", "1 × Zeltheringe", "1 × 10% welcome discount"]);
    assert_eq!(market.shop.guests_registered(), 0);

    let guest = ["firstName", "lastName", "billingAddress[street]", "billingAddress[city]"].map(|name| (name, "Gast"));
    let guest = [&guest[..], &[("email", "gustav@example.com"), ("billingAddress[zipcode]", "12345")]].concat();
    assert_contains(&shop.fill(&guest).await.click().await.html, &["Thank you"]);
    let order = &market.shop.orders()[0];
    assert!(order.total == amount(&cart, "total") && order.campaign_code.as_ref().unwrap().starts_with("mcp-"));
}

#[tokio::test]
async fn no_repeat_doubles_a_quantity_unless_the_buyer_asks_for_it() {
    let market = Market::open(Platform::Shopware, SHOP).await;
    let cart = market.cart(&TWO).await;
    let checkout = market.client.ok("create_checkout", json!({ "checkout": { "cart_id": cart["id"] } })).await;
    let first = Page::load(&cart["continue_url"]).await;
    let other_tab = first.open(&checkout["continue_url"]).await;
    let shop = first.click().await;
    let second = first.open(&cart["continue_url"]).await;
    for repeat in [first.click().await, shop.go("").await, other_tab.click().await, second.click().await] {
        assert!(repeat.basket() == BASKET && !repeat.html.contains("went wrong"), "{}", repeat.html);
    }
    assert_eq!(first.open(&checkout["continue_url"]).await.click().await.basket(), BASKET);

    let third = first.open(&cart["continue_url"]).await;
    for _ in 0..2 {
        assert_eq!(third.follow(third.form(1, &[])).await.basket(), ["4 × Trail Headlamp", "2 × Tent Pegs"]);
    }
    assert_eq!(Page::load(&cart["continue_url"]).await.click().await.basket(), BASKET);
}

#[tokio::test]
async fn a_second_visit_brings_the_basket_to_the_cart_or_asks_for_another_press() {
    let market = Market::open(Platform::Shopware, SHOP).await;
    let cart = market.cart(&TWO).await;
    let browser = Page::load(&cart["continue_url"]).await.click().await;
    for (items, basket, is_warned) in [
        (&[("108_1", 1), ("103_1", 3)][..], &["1 × Trail Headlamp", "3 × Tent Pegs"][..], false),
        (
            &[("108_1", 2), ("103_1", 3), ("109_1", 1)],
            &["2 × Trail Headlamp", "3 × Tent Pegs", "1 × Gas Cartridge"],
            false,
        ),
        (&[("108_1", 2), ("109_1", 1)], &["2 × Trail Headlamp", "1 × Gas Cartridge"], false),
        (&[("108_1", 2), ("103_1", 1)], &["2 × Trail Headlamp", "1 × Gas Cartridge", "1 × Tent Pegs"], true),
        (&TWO, &BASKET, false),
        (&[("108_1", 5)], &BASKET[..1], true),
        (&[("108_1", 5)], &["5 × Trail Headlamp"], false),
    ] {
        replace(&market, &cart, items).await;
        let page = browser.open(&cart["continue_url"]).await;
        assert_eq!(page.html.contains("press it again"), is_warned, "{items:?}");
        assert_eq!(page.click().await.basket(), basket);
    }
}

#[tokio::test]
async fn a_code_that_the_cart_has_lost_is_left_to_the_buyer() {
    let market = Market::open(Platform::Shopware, SHOP).await;
    let with = |codes: &[&str]| json!({ "line_items": market.lines(&TWO), "discounts": { "codes": codes } });
    let cart = market.client.ok("create_cart", json!({ "cart": with(&[VOUCHER_CODE]) })).await;
    let browser = Page::load(&cart["continue_url"]).await.click().await;
    assert!(!browser.open(&cart["continue_url"]).await.html.contains("remove it in the shop"));
    market.client.ok("update_cart", json!({ "id": cart["id"], "cart": with(&[]) })).await;
    assert_contains(&browser.open(&cart["continue_url"]).await.html, &["remove it in the shop"]);
}

#[tokio::test]
async fn a_customers_basket_and_login_survive_and_nothing_is_written_in_their_name() {
    let market = adas(Platform::Shopware, SHOP).await;
    OtherApp::open(&market.shop).await.fill_basket().await;
    let browser = Page::load(&format!("{}/account/login", market.shop.url()).into()).await.sign_in(&ADA).await;
    let (cart, before) = (market.cart(&[("108_1", 2)]).await, market.shop.request_count());
    let checkout = market.client.ok("create_checkout", json!({ "checkout": { "cart_id": cart["id"] } })).await;
    assert_eq!(codes(&market.on("complete_checkout", &checkout).await), json!(["continue_in_shop"]));
    for link in [&cart["continue_url"], &checkout["continue_url"]] {
        let page = browser.open(link).await;
        assert!(!page.html.contains('€') && !page.html.contains("Ada "), "{}", page.html);
        let shop = page.click().await;
        assert!(shop.url.ends_with("/checkout/confirm"));
        assert_eq!(shop.basket()[..3], ["3 × Enamel Mug", "3 × Trail Headlamp", "2 × Trail Headlamp"]);
    }
    let since = market.shop.requests().split_off(before);
    assert!(since.iter().all(|it| !it.path.ends_with("/address") && !it.path.ends_with("/register")));
}

#[tokio::test]
async fn a_checkout_asks_for_no_details_and_its_page_cannot_order() {
    for platform in BOTH {
        let market = Market::open(platform, SHOP).await;
        let tool = market.client.tool("create_checkout").await;
        assert_contains(
            tool["description"].as_str().unwrap(),
            &["no personal details", "not learn of a guest's order"],
        );
        assert!(!tool["inputSchema"].to_string().contains("buyer"));
        let checkout = checkout_of(&market, &[("108_1", 2)]).await;
        let wrong = json!({ "buyer": { "email": "a@@x" }, "fulfillment": ship_to("Weg 1", "ABCDE", "DE") });
        for result in [
            &checkout,
            &market.update(&checkout, wrong).await,
            &market.update(&checkout, details()).await,
            &market.on("complete_checkout", &checkout).await,
        ] {
            assert_eq!(
                (&result["status"], codes(result)),
                (&json!("requires_escalation"), json!(["continue_in_shop"]))
            );
        }
        let page = Page::load(&checkout["continue_url"]).await;
        assert!(!page.html.contains("Gustav"));
        page.fill(&[("action", "order"), ("terms", "1")]).await;
        assert_eq!((market.shop.orders_placed(), page.click().await.basket()), (0, vec![BASKET[0]]));
    }
}

#[tokio::test]
async fn yves_takes_a_guests_single_line_once_and_the_gateway_any_other_cart() {
    let market = Market::open(Platform::Spryker, SHOP).await;
    let cart = json!({ "line_items": market.lines(&TWO[..1]), "discounts": { "codes": [VOUCHER_CODE] } });
    let cart = market.client.ok("create_cart", json!({ "cart": cart })).await;
    let page = Page::load(&cart["continue_url"]).await;
    assert_contains(&page.html, &["Enter this code in the shop: WELCOME10"]);
    for shop in [page.click().await, page.click().await, page.open(&cart["continue_url"]).await.click().await] {
        assert_eq!(shop.basket(), BASKET[..1]);
    }
    replace(&market, &cart, &TWO).await;
    assert_contains(&page.open(&cart["continue_url"]).await.click().await.html, &["Your details", "order them twice"]);
}

#[tokio::test]
async fn yves_shows_the_customers_cart_whose_link_was_used() {
    let market = adas(Platform::Spryker, SHOP).await;
    let (cart, checkout) = (market.cart(&TWO).await, checkout_of(&market, &[("109_1", 1)]).await);
    let browser = Page::load_as(&cart["continue_url"], &ADA).await.click().await.go("/login").await.sign_in(&ADA).await;
    assert_eq!(browser.basket(), BASKET);
    assert_eq!(browser.open(&checkout["continue_url"]).await.click().await.basket(), ["1 × Gas Cartridge"]);
}

#[tokio::test]
async fn a_custom_frontend_gets_skus_and_quantities() {
    for platform in BOTH {
        let market =
            Market::open(platform, "{ checkout: shop, handoffUrl: 'https://shop.example.com/in?items={items}' }").await;
        let page = Page::load(&market.cart(&TWO).await["continue_url"]).await;
        let press = async || page.send(page.form(0, &[]).build().unwrap()).await.header("location").to_owned();
        assert_eq!(press().await, "https://shop.example.com/in?items=108_1%3A2%2C103_1%3A1");
        assert!(page.url.ends_with(&press().await));
        assert_contains(&page.go("").await.html, &["sent this cart to the shop before", "Add them again"]);
    }
}

#[test]
fn check_refuses_what_cannot_work_and_says_why() {
    let check = |public_url: &str, shopper: &str| {
        problems(&[("gateway.yaml", &format!("publicUrl: {public_url}\n{}", config(Platform::Shopware, shopper)))])
    };
    let at = |storefront: &str| format!("{{ checkout: shop, storefrontUrl: '{storefront}' }}");
    for (gateway, storefront, is_same_site) in [
        ("https://mcp.example.com", "https://www.example.com/de", true),
        ("https://mcp.example.co.uk:8443", "https://example.co.uk", true),
        ("https://one.co.uk", "https://other.co.uk", false),
        ("https://one.herokuapp.com", "https://other.herokuapp.com", false),
        ("https://mcp.example.com", "http://example.com", false),
        ("https://192.0.2.1", "https://198.0.2.1", false),
    ] {
        let said = check(gateway, &at(storefront));
        assert_eq!(said.contains("error") && said.contains("lose their basket and login"), !is_same_site, "{said}");
    }
    for (shopper, cause) in [
        ("{ checkout: shop }", "does not know where the storefront is"),
        ("{ checkout: shop, handoffUrl: 'https://example.com/in' }", "with `{items}` in it"),
        ("{ handoffUrl: 'https://example.com/{items}' }", "needs `checkout: shop`"),
        ("{ checkout: shop, storefrontUrl: 'https://example.com', placeOrders: true }", "`placeOrders` cannot work"),
        ("true, tools: { buy: { request: POST /checkout/order } }", "`buy` lets an assistant order"),
    ] {
        assert_contains(&check("https://example.com", shopper), &[cause]);
    }
    let allowed = format!("{DIRECT}, tools: {{ buy: {{ request: POST /checkout/order }} }}");
    assert!(!check("https://example.com", &allowed).contains("lets an assistant"));
}

#[tokio::test]
async fn check_online_tries_the_storefront() {
    let shop = sample_shop().await;
    for (platform, path, is_there) in BOTH.into_iter().flat_map(|it| [(it, "", true), (it, "/blog", false)]) {
        let config = config(platform, &SHOP.replace("}'", &format!("}}{path}'")));
        let folder = folder(&[("gateway.yaml", &config), ("glue.pem", shop.jwt_public_key_pem())]);
        let mut check = tokio::process::Command::new(env!("CARGO_BIN_EXE_shopmcp"));
        let output =
            check.args(["check", "--online"]).current_dir(&folder).env("SHOP", shop.url()).output().await.unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.success(), said.contains("no storefront answers")), (is_there, !is_there), "{said}");
    }
}

#[tokio::test]
async fn check_online_reaches_a_storefront_with_tls_although_the_api_has_none() {
    let (shop, (storefront, certificate)) = (sample_shop().await, crate::support::Mock::with_tls().await);
    let shopper = format!("{{ checkout: shop, handoffUrl: '{}/cart?items={{items}}' }}", storefront.url);
    let config = config(BOTH[0], &shopper).replacen("url: ", "caFile: site.pem, url: ", 1);
    let files = [("gateway.yaml", &*config), ("glue.pem", shop.jwt_public_key_pem()), ("site.pem", &certificate)];
    let (folder, mut check) = (folder(&files), tokio::process::Command::new(env!("CARGO_BIN_EXE_shopmcp")));
    let output = check.args(["check", "--online"]).current_dir(&folder).env("SHOP", shop.url()).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(storefront.last().target, "/cart?items=");
}

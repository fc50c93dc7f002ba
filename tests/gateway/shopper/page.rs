//! The page on which a person places the order.

use futures_util::future::join_all;
use http::Method;
use serde_json::json;
use shopmcp::demo::shop::Failure;

use super::*;
use crate::support::{assert_contains, eventually};

async fn handed_over(market: &Market) -> (Value, Page) {
    let checkout = market.on("complete_checkout", &market.checkout().await).await;
    assert_eq!(checkout["status"], "requires_escalation");
    let page = Page::load(&checkout["continue_url"]).await;
    (checkout, page)
}

#[tokio::test]
async fn only_the_button_orders_and_only_once() {
    for platform in BOTH {
        let market = Market::open(platform, "{ links: { terms: 'https://shop.example.com/agb' } }").await;
        let (checkout, page) = handed_over(&market).await;
        let shown = ["Trail Headlamp", "2 × €34.95", "€74.80", "Musterweg 1", "Standard", "Invoice", "example.com/agb"];
        assert_contains(&page.html, &shown);

        let requests = market.shop.request_count();
        let german = Reply::of(http().get(&page.url).header("accept-language", "de-DE")).await;
        assert_contains(&german.body, &["Zahlungspflichtig bestellen", "74,80"]);
        assert_eq!(german.header("x-frame-options"), "DENY");
        for (name, value) in [("origin", "https://elsewhere.example"), ("sec-fetch-site", "cross-site")] {
            assert_eq!(Reply::of(page.form().header(name, value)).await.status, 403);
        }
        assert!(Reply::of(page.form().body("review=guess")).await.header("location").ends_with("order=changed"));
        assert_eq!(market.on("complete_checkout", &checkout).await["status"], "requires_escalation");
        assert_eq!(market.shop.request_count(), requests);

        for thanks in join_all((0..4).map(|_| page.click())).await {
            assert!(thanks.html.contains("Thank you") && !thanks.html.contains("<form"));
        }
        assert_eq!(
            (market.shop.orders_placed(), &market.on("get_checkout", &checkout).await["status"]),
            (1, &json!("completed"))
        );
    }
}

#[tokio::test]
async fn any_change_since_the_page_was_loaded_asks_for_review_again() {
    for platform in BOTH {
        let market = Market::open(platform, "true").await;
        let (checkout, first) = handed_over(&market).await;
        market.update(&checkout, json!({ "fulfillment": ship_to("<script>x</script> 7", "12345", "DE") })).await;
        let second = first.click().await;
        assert_contains(&second.html, &["Something has changed", "script"]);
        assert!(!second.html.contains("<script"));

        market.update(&checkout, json!({ "buyer": { "email": "other@example.com" } })).await;
        let third = second.click().await;
        market.shop.set_price("108_1", 4000);
        let (fourth, _) = tokio::join!(third.click(), third.click());
        assert_contains(&fourth.html, &["Something has changed", "€84.90", "other@example.com"]);
        assert_eq!(market.shop.orders_placed(), 0);
        assert_contains(&fourth.click().await.html, &["Thank you", "€84.90"]);
    }
}

#[tokio::test]
async fn the_button_follows_the_shops_payment_redirect() {
    for platform in BOTH {
        let market = Market::open(platform, "true").await;
        market.shop.configure(|settings| settings.redirecting_payment = true);
        let (checkout, _) = handed_over(&market).await;
        let online = json!({ "id": checkout["payment"]["instruments"][2]["id"], "selected": true });
        market.update(&checkout, json!({ "payment": { "instruments": [online] } })).await;
        let page = Page::load(&checkout["continue_url"]).await;
        assert_contains(&page.click().await.html, &["Sample payment provider"]);
        assert_contains(&Page::load(&checkout["continue_url"]).await.html, &["Continue to payment"]);
        assert_eq!(codes(&market.on("get_checkout", &checkout).await), json!(["payment_required"]));
    }
}

#[tokio::test]
async fn the_page_says_what_is_unknown() {
    let market = Market::open(Platform::Shopware, "true").await;
    for (route, text) in
        [("/checkout/order", "unknown whether it was placed"), ("/handle-payment", "Continue to payment")]
    {
        let (_, page) = handed_over(&market).await;
        market.shop.fail_next(Method::POST, route, Failure::Status(500));
        for _ in 0..2 {
            assert_contains(&page.click().await.html, &[text]);
        }
    }
    assert_eq!((market.shop.orders_placed(), market.requests_to("/checkout/order")), (1, 2));
}

#[tokio::test]
async fn the_link_expires() {
    let market = Market::open(Platform::Spryker, "{ checkoutLifetime: 4s }").await;
    let (_, page) = handed_over(&market).await;
    eventually("the link has expired", async || Reply::of(http().get(&page.url)).await.status == 404).await;
    assert_eq!((Reply::of(page.form()).await.status, market.shop.orders_placed()), (404, 0));
}

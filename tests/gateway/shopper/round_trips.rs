//! Shoppers wait for PHP, so each tool has a limit on the requests that it waits for in a row.

use std::time::Instant;

use serde_json::json;

use super::customer::adas;
use super::*;

/// Long enough for requests that are sent side by side to overlap in the shop.
const PHP: Duration = Duration::from_millis(250);

/// A call's result, the longest chain of its requests before the answer, and the number of all its requests.
async fn measure(market: &Market, tool: &str, arguments: Value) -> (Value, usize, usize) {
    let started = Instant::now();
    let result = market.client.ok(tool, arguments).await;
    let answered = Instant::now();
    market.rest().await;
    let mut requests = market.shop.requests();
    requests.retain(|request| request.arrived >= started);
    requests.sort_by_key(|request| request.answered);
    let (mut trips, mut free_at) = (0, started);
    for request in &requests {
        if let Some(end) = request.answered.filter(|end| request.arrived >= free_at && *end <= answered) {
            (trips, free_at) = (trips + 1, end);
        }
    }
    (result, trips, requests.len())
}

/// From a search to an order. Returns each tool with its round trips and requests.
async fn journey(market: &Market, street: &str) -> Vec<(&'static str, usize, usize)> {
    let mut counts = Vec::new();
    let mut call = async |tool, arguments| {
        let (result, trips, requests) = measure(market, tool, arguments).await;
        counts.push((tool, trips, requests));
        result
    };
    call("search_catalog", json!({ "catalog": { "query": "alpine tent" } })).await;
    call("get_product", json!({ "catalog": { "id": "101_2" } })).await;
    let cart =
        call("create_cart", json!({ "cart": { "line_items": market.lines(&[("108_1", 1), ("103_1", 1)]) } })).await;
    call("update_cart", json!({ "id": cart["id"], "cart": { "line_items": market.lines(&[("108_1", 2), ("111_1", 1), ("205_1", 1)]) } })).await;
    let mut request = details();
    request["cart_id"] = cart["id"].clone();
    let checkout = call("create_checkout", json!({ "checkout": request })).await;
    let mut change = pay_by(&checkout, "Prepayment");
    (change["fulfillment"], change["line_items"]) =
        (ship_to(street, "12345", "DE"), market.lines(&[("108_1", 1), ("103_1", 1)]));
    change["payment"]["instruments"][0]["billing_address"] =
        ship_to(street, "54321", "DE")["methods"][0]["destinations"][0].take();
    call("update_checkout", json!({ "id": checkout["id"], "checkout": change })).await;
    assert_eq!(call("complete_checkout", json!({ "id": checkout["id"] })).await["status"], "completed");
    counts
}

async fn with_warm_caches(market: Market) -> Vec<(&'static str, usize, usize)> {
    journey(&market, "Erster Weg 1").await;
    market.shop.set_delay(PHP);
    journey(&market, "Zweiter Weg 2").await
}

#[tokio::test]
async fn round_trips_stay_within_their_limits_however_many_methods_there_are() {
    let counts = async |is_customer, extra_methods| {
        let market = if is_customer {
            adas(Platform::Shopware, DIRECT).await
        } else {
            Market::open(Platform::Shopware, DIRECT).await
        };
        market.shop.configure(|settings| settings.extra_methods = extra_methods);
        with_warm_caches(market).await
    };
    let compare = async |is_customer| {
        let (few, many) = tokio::join!(counts(is_customer, 0), counts(is_customer, 6));
        println!("{few:?}\n{many:?}");
        for (((tool, trips, requests), (_, more_trips, more_requests)), limit) in
            few.into_iter().zip(many).zip([2, 2, 3, 3, 6, 6, 6])
        {
            assert!((1..=limit).contains(&trips) && more_trips <= limit, "{tool}: {trips}, {more_trips}");
            // Each shipping method takes one read to price, and a payment method none.
            let priced = if matches!(tool, "create_checkout" | "update_checkout") { 6 } else { 0 };
            assert_eq!(more_requests, requests + priced, "{tool}");
        }
    };
    tokio::join!(compare(false), compare(true));
}

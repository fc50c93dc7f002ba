mod buyers;
mod catalog;
mod methods;
mod ordering;
mod payments;
mod races;
mod states;

use serde_json::{Value, json};

use super::routes::ROUTES;
use crate::demo::shop::testing::{Answer, send, start};
use crate::demo::shop::{ACCESS_KEY, ADA, ISLAND_POSTCODE, OTHER_ACCESS_KEY, SampleShop, VOUCHER_CODE, product_id};

async fn call(shop: &SampleShop, token: &str, line: &str, body: Value) -> Answer {
    let headers = [("sw-access-key", ACCESS_KEY), ("sw-context-token", token)];
    send(shop, &line.replacen(' ', " /store-api/", 1), &headers, body).await.unwrap()
}

fn token(answer: &Answer) -> String {
    answer.header("sw-context-token").to_owned()
}

fn item(sku: &str, quantity: i32) -> Value {
    json!({
        "id": product_id(sku), "referencedId": product_id(sku), "type": "product",
        "quantity": quantity,
    })
}

async fn add(shop: &SampleShop, token: &str, items: &[Value]) -> Answer {
    call(shop, token, "POST checkout/cart/line-item", json!({"items": items})).await
}

async fn cart(shop: &SampleShop, token: &str) -> Value {
    call(shop, token, "GET checkout/cart", Value::Null).await.body
}

fn each(list: &Value, pointer: &str) -> Value {
    let values: Vec<_> =
        list.as_array().map_or_else(|| list.as_object().unwrap().values().collect(), |l| l.iter().collect());
    values.into_iter().map(|value| value.pointer(pointer).unwrap().clone()).collect()
}

fn equals(field: &str, value: impl Into<Value>) -> Value {
    json!([{"type": "equals", "field": field, "value": value.into()}])
}

/// The id of the entity whose `field` has this value, from a list route.
async fn id_of(shop: &SampleShop, route: &str, field: &str, value: &str) -> Value {
    let criteria = json!({"filter": equals(field, value)});
    call(shop, "any", &format!("POST {route}"), criteria).await.body["elements"][0]["id"].take()
}

async fn country(shop: &SampleShop, iso: &str) -> Value {
    id_of(shop, "country", "iso", iso).await
}

/// `kind` is `shipping` or `payment`.
async fn choose(shop: &SampleShop, token: &str, kind: &str, name: &str) {
    let id = id_of(shop, &format!("{kind}-method"), "name", name).await;
    assert!(id.is_string(), "{name}");
    call(shop, token, "PATCH context", json!({format!("{kind}MethodId"): id})).await;
}

async fn latest_order(shop: &SampleShop, token: &str, associations: Value) -> Value {
    let criteria = json!({"sort": [{"field": "orderNumber", "order": "DESC"}], "associations": associations});
    call(shop, token, "POST order", criteria).await.body["orders"]["elements"][0].take()
}

async fn guest(shop: &SampleShop, zipcode: &str) -> Value {
    let address = json!({
        "firstName": "Cleo", "lastName": "Dorn", "street": "Ring 1", "zipcode": zipcode,
        "city": "Berlin",
        "countryId": country(shop, "DE").await,
    });
    json!({
        "guest": true, "firstName": "Cleo", "lastName": "Dorn", "email": "cleo@example.com",
        "storefrontUrl": shop.url(), "billingAddress": address,
    })
}

/// The token of a registered guest with one headlamp in the cart.
async fn ready_to_order(shop: &SampleShop, form: Value) -> String {
    add(shop, "guest", &[item("108_1", 1)]).await;
    token(&call(shop, "guest", "POST account/register", form).await)
}

async fn log_in(shop: &SampleShop, from: &str) -> String {
    token(&call(shop, from, "POST account/login", json!({"username": ADA.email, "password": ADA.password})).await)
}

#[tokio::test]
async fn each_bad_access_key_has_its_own_status() {
    let shop = start().await;
    for (key, status) in
        [("", 401), ("SWSCUNKNOWN", 412), ("nonsense", 500), (ACCESS_KEY, 200), (OTHER_ACCESS_KEY, 200)]
    {
        let answer = send(&shop, "GET /store-api/context", &[("sw-access-key", key)], Value::Null).await.unwrap();
        assert_eq!((answer.status, answer.headers.contains_key("sw-context-token")), (status, status == 200), "{key}");
    }
    assert_eq!(call(&shop, "t", "GET search?search=tent", Value::Null).await.error(), (405, "0"));
}

#[tokio::test]
async fn any_text_is_a_cart_token() {
    let shop = start().await;
    add(&shop, "", &[item("108_1", 1)]).await;
    add(&shop, "Abc", &[item("108_1", 2)]).await;
    assert_eq!(each(&cart(&shop, "").await["lineItems"], "/quantity"), json!([1]));
    assert_eq!(each(&cart(&shop, "aBC").await["lineItems"], "/quantity"), json!([2]));
    assert_eq!(add(&shop, &"a".repeat(51), &[item("108_1", 1)]).await.error(), (500, "1406"));
}

#[tokio::test]
async fn only_a_patched_token_expires_and_its_cart_can_still_be_read() {
    let shop = start().await;
    add(&shop, "own", &[item("108_1", 1)]).await;
    assert!(!shop.expire_context_token("own"));
    call(&shop, "own", "PATCH context", json!({})).await;
    assert!(shop.expire_context_token("own"));

    assert_ne!(token(&call(&shop, "own", "PATCH context", json!({})).await), "own");
    assert_eq!(cart(&shop, "own").await["lineItems"], json!([]));
    assert_eq!(token(&call(&shop, "own", "GET account/customer", Value::Null).await), "own");
    let by_parameter = call(&shop, "other", "POST checkout/cart", json!({"token": "own"})).await;
    assert_eq!(each(&by_parameter.body["lineItems"], "/quantity"), json!([1]));
}

#[tokio::test]
async fn all_logins_of_a_customer_share_one_token_and_cart() {
    let shop = start().await;
    let status = async |token: &str| call(&shop, token, "GET account/customer", Value::Null).await.status;
    add(&shop, "phone", &[item("108_1", 1)]).await;
    add(&shop, "laptop", &[item("108_1", 2)]).await;
    let shared = log_in(&shop, "phone").await;
    assert_eq!(log_in(&shop, "laptop").await, shared);
    assert_eq!(cart(&shop, "phone").await["lineItems"], json!([]));

    let replaced = log_in(&shop, &shared).await;
    assert_eq!((status(&shared).await, status(&replaced).await), (403, 200));
    call(&shop, &replaced, "POST account/logout", Value::Null).await;
    assert_eq!(status(&replaced).await, 403);
    let next = log_in(&shop, "later").await;
    assert_eq!(each(&cart(&shop, &next).await["lineItems"], "/quantity"), json!([3]));
    assert!(shop.expire_store_api_login(&ADA));
    assert_eq!(status(&next).await, 403);
}

#[tokio::test]
async fn the_eleventh_login_try_is_throttled() {
    let shop = start().await;
    let wrong = json!({"username": ADA.email, "password": "wrong"});
    for _ in 0..10 {
        assert_eq!(call(&shop, "t", "POST account/login", wrong.clone()).await.status, 401);
    }
    assert_eq!(call(&shop, "t", "POST account/login", wrong).await.error(), (429, "CHECKOUT__CUSTOMER_AUTH_THROTTLED"));
}

#[tokio::test]
async fn cart_failures_come_once_inside_a_200() {
    let shop = start().await;
    let code = json!({"type": "promotion", "referencedId": VOUCHER_CODE.to_lowercase()});
    assert_eq!(add(&shop, "t", std::slice::from_ref(&code)).await.body["errors"], json!([]));

    let products = [("101", 1), ("101_4", 1), ("104_1", 1), ("105_1", 9), ("204_1", 1), ("110_1", 2)];
    let items: Vec<_> = products.into_iter().map(|(sku, quantity)| item(sku, quantity)).chain([code]).collect();
    let answer = add(&shop, "t", &items).await;
    assert_eq!(answer.status, 200);
    assert_eq!(each(&answer.body["lineItems"], "/quantity"), json!([3, 4, 2, 1]));
    let keys = [
        "product-not-found",
        "product-out-of-stock",
        "product-stock-reached",
        "min-order-quantity",
        "promotion-discount-added",
    ];
    assert_eq!(each(&answer.body["errors"], "/messageKey"), json!(keys));

    assert_eq!(add(&shop, "t", &[item("108_1", 1), item("201_1", 0)]).await.status, 400);
    let after = cart(&shop, "t").await;
    assert_eq!((&after["errors"], &after["price"]["totalPrice"]), (&json!([]), &json!(641.02)));
}

#[tokio::test]
async fn search_ranks_badly_and_filters_by_the_cheapest_tier() {
    let shop = start().await;
    let search = async |body| call(&shop, "t", "POST search", body).await.body;
    let names = each(&search(json!({"search": "alpine tent"})).await["elements"], "/translated/name");
    assert_eq!(names.as_array().unwrap().iter().position(|name| name == "Alpine Tent"), Some(5));
    assert_eq!(search(json!({"search": "tent", "limit": 2, "page": 2})).await["page"], 1);
    assert_eq!(search(json!({"search": "tent", "p": 9})).await["total"], 0);

    let mug = &search(json!({"search": "mug", "max-price": 13})).await["elements"][0];
    assert_eq!(mug["calculatedPrice"]["unitPrice"], 65.95);
    assert_eq!(each(&mug["calculatedPrices"], "/unitPrice"), json!([14.95, 11.95]));
    assert_eq!(each(&mug["calculatedPrices"], "/quantity"), json!([9, 10]));
    let backpack = &search(json!({"search": "backpack"})).await["elements"][0];
    assert_eq!(
        json!([backpack["calculatedPrice"]["unitPrice"], backpack["calculatedCheapestPrice"]["unitPrice"]]),
        json!([119, 89])
    );
}

#[tokio::test]
async fn a_family_is_found_by_any_id_and_trimmed_by_api_alias() {
    let shop = start().await;
    for (sku, numbers) in
        [("101", json!(["101", "101_1", "101_2", "101_3"])), ("101_2", json!(["101_1", "101_2", "101_3"]))]
    {
        let queries = ["id", "parentId", "parent.children.id"]
            .map(|f| json!({"type": "equals", "field": f, "value": product_id(sku)}));
        let criteria = json!({"filter": [{"type": "multi", "operator": "or", "queries": queries}]});
        assert_eq!(each(&call(&shop, "t", "POST product", criteria).await.body["elements"], "/productNumber"), numbers);
    }
    let line = format!("POST product/{}", product_id("101"));
    let detail =
        async |fields| call(&shop, "t", &line, json!({"includes": {"product": fields}})).await.body["product"].take();
    let variant = json!({
        "translated": {"name": "Alpine Tent"}, "name": null, "id": product_id("101_1"),
        "apiAlias": "product",
    });
    assert_eq!(detail(json!(["id", "translated", "name"])).await, variant);
    assert_eq!(detail(json!(["translated.name"])).await["translated"], json!([]));
    let unknown = call(&shop, "t", "POST product", json!({"associations": {"nope": {}}})).await;
    assert_eq!(unknown.error(), (500, "FRAMEWORK__ASSOCIATION_NOT_FOUND"));
}

#[tokio::test]
async fn shipping_depends_on_country_and_on_a_postcode_that_shows_late() {
    let shop = start().await;
    let costs = async |token: &str| cart(&shop, token).await["deliveries"][0]["shippingCosts"]["totalPrice"].take();
    add(&shop, "t", &[item("108_1", 1)]).await;
    call(&shop, "t", "PATCH context", json!({"countryId": country(&shop, "AT").await})).await;
    let methods = call(&shop, "t", "POST shipping-method?onlyAvailable=1", Value::Null).await;
    assert_eq!((each(&methods.body["elements"], "/name"), costs("t").await), (json!(["Standard"]), json!(9.9)));
    let registered = call(&shop, "t", "POST account/register", guest(&shop, ISLAND_POSTCODE).await).await;
    assert_eq!(costs(&token(&registered)).await, 19.9);
}

#[tokio::test]
async fn net_prices_add_tax_to_the_total_only() {
    let shop = start().await;
    shop.configure(|settings| settings.net_prices = true);
    let cart = add(&shop, "t", &[item("106_1", 1)]).await.body;
    assert_eq!(json!([cart["lineItems"][0]["price"]["unitPrice"], cart["price"]["totalPrice"]]), json!([100, 123.9]));
}

#[tokio::test]
async fn the_hash_guards_the_price_but_not_the_buyer() {
    let shop = start().await;
    let first = ready_to_order(&shop, guest(&shop, "10115").await).await;
    let order = json!({"hash": cart(&shop, &first).await["hash"], "campaignCode": "ref-1"});
    let second = ready_to_order(&shop, guest(&shop, "80331").await).await;
    let placed = call(&shop, &second, "POST checkout/order", order.clone()).await.body;
    assert_eq!(json!([placed["amountTotal"], placed["billingAddress"]]), json!([39.85, null]));
    shop.set_price("108_1", 3995);
    assert_eq!(call(&shop, &first, "POST checkout/order", order).await.error(), (409, "CHECKOUT__CART_HASH_MISMATCH"));

    let filter = |field, value: &Value| json!([{"type": "equals", "field": field, "value": value}]);
    let own = call(&shop, &second, "POST order", json!({"filter": filter("campaignCode", &json!("ref-1"))})).await;
    assert_eq!(each(&own.body["orders"]["elements"], "/lineItems"), json!([null]));
    for (zipcode, status) in [("80331", 200), ("10115", 403)] {
        let link = json!({
            "filter": filter("deepLinkCode", &placed["deepLinkCode"]), "email": "cleo@example.com",
            "zipcode": zipcode,
        });
        assert_eq!(call(&shop, "anyone", "POST order", link).await.status, status);
    }
}

#[tokio::test]
async fn a_registration_can_succeed_and_still_not_allow_an_order() {
    let shop = start().await;
    let order = async |token: &str| call(&shop, token, "POST checkout/order", Value::Null).await;
    let mut form = guest(&shop, "10115").await;
    form["shippingAddress"] = form["billingAddress"].clone();
    assert_eq!(order(&ready_to_order(&shop, form.clone()).await).await.error(), (500, "CHECKOUT__CART_INVALID"));

    shop.configure(|settings| settings.guest_double_opt_in = true);
    assert_eq!(ready_to_order(&shop, form.clone()).await, "guest");
    assert_eq!(order("guest").await.status, 403);

    shop.configure(|settings| (settings.phone_required, settings.data_protection_required) = (true, true));
    let refused = call(&shop, "t", "POST account/register", form).await;
    let pointers = ["/acceptedDataProtection", "/billingAddress/phoneNumber", "/shippingAddress/phoneNumber"];
    assert_eq!(each(&refused.body["errors"], "/source/pointer"), json!(pointers));
}

#[tokio::test]
async fn the_document_describes_exactly_the_routes() {
    let shop = start().await;
    let document = call(&shop, "t", "GET _info/openapi3.json", Value::Null).await.body;
    let mut undescribed: Vec<_> = ROUTES.iter().skip(1).collect();
    for (path, operations) in document["paths"].as_object().unwrap() {
        let pattern: Vec<_> =
            path.split('/').skip(1).map(|part| if part.starts_with('{') { "*" } else { part }).collect();
        for method in operations.as_object().unwrap().keys() {
            let is_it =
                |route: &&(&str, &str, _)| route.0.contains(&method.to_uppercase()) && route.1 == pattern.join("/");
            undescribed
                .remove(undescribed.iter().position(is_it).unwrap_or_else(|| panic!("no route {method} {path}")));
        }
    }
    assert_eq!(undescribed.len(), 0);
    assert_eq!(document["components"]["schemas"]["CustomerAddress"]["properties"]["street"], json!({"type": "string"}));
}

#[tokio::test]
async fn merchant_settings_close_guest_checkout_and_the_shop() {
    let shop = start().await;
    shop.configure(|settings| settings.guest_checkout_off = true);
    let refused = call(&shop, "t", "POST account/register", guest(&shop, "10115").await).await;
    assert_eq!(each(&refused.body["errors"], "/source/pointer"), json!(["/password"]));
    shop.configure(|settings| settings.maintenance = true);
    assert_eq!(call(&shop, "t", "GET context", Value::Null).await.status, 503);
}

use super::*;
use crate::demo::shop::catalog::Language;
use crate::demo::shop::store_api::reference::language_id;

async fn shop_with_states() -> SampleShop {
    let shop = start().await;
    shop.configure(|settings| settings.country_states = true);
    shop
}

async fn california(shop: &SampleShop) -> Value {
    id_of(shop, &format!("country-state/{}", country(shop, "US").await.as_str().unwrap()), "shortCode", "US-CA").await
}

#[tokio::test]
async fn any_limit_leaves_one_state_and_names_follow_the_language() {
    let shop = shop_with_states().await;
    let states = async |iso, own: Value| {
        let criteria = json!({"filter": equals("iso", iso), "associations": {"states": own}});
        each(&call(&shop, "t", "POST country", criteria).await.body["elements"][0]["states"], "/translated/name")
    };
    assert_eq!(states("US", json!({"limit": 100})).await, json!(["Alabama"]));
    assert_eq!(states("US", json!({})).await, json!(["Alabama", "California", "New York", "Texas"]));
    assert_eq!(states("DE", json!({})).await[1], "Bavaria");
    call(&shop, "t", "PATCH context", json!({"languageId": language_id(Language::German)})).await;
    let line = format!("POST country-state/{}", country(&shop, "DE").await.as_str().unwrap());
    let listed = call(&shop, "t", &line, json!({"limit": 2})).await.body;
    assert_eq!(each(&listed["elements"], "/translated/name"), json!(["Bayern", "Berlin"]));
}

#[tokio::test]
async fn a_state_in_the_context_outranks_its_country_until_it_is_cleared() {
    let shop = shop_with_states().await;
    let location = async |change: Value| {
        call(&shop, "t", "PATCH context", change).await;
        let location = call(&shop, "t", "GET context", Value::Null).await.body["shippingLocation"].take();
        json!([location["country"]["iso"], location["state"]["shortCode"]])
    };
    assert_eq!(location(json!({"countryStateId": california(&shop).await})).await, json!(["US", "US-CA"]));
    assert_eq!(location(json!({"countryId": country(&shop, "AT").await})).await, json!(["US", "US-CA"]));
    assert_eq!(location(json!({"countryStateId": null})).await, json!(["AT", null]));
    let unknown = call(&shop, "t", "PATCH context", json!({"countryStateId": "0".repeat(32)})).await;
    assert_eq!(unknown.error(), (400, "VIOLATION::ENTITY_DOES_NOT_EXISTS"));
}

#[tokio::test]
async fn only_the_cart_misses_a_required_state() {
    let shop = shop_with_states().await;
    let mut form = guest(&shop, "94105").await;
    form["billingAddress"]["countryId"] = country(&shop, "US").await;
    let buyer = ready_to_order(&shop, form.clone()).await;
    let keys = ["country-region-missing-billing-address", "country-region-missing-shipping-address"];
    assert_eq!(each(&cart(&shop, &buyer).await["errors"], "/messageKey"), json!(keys));
    assert_eq!(call(&shop, &buyer, "POST checkout/order", Value::Null).await.status, 500);

    form["billingAddress"]["countryStateId"] = california(&shop).await;
    let order = call(&shop, &ready_to_order(&shop, form).await, "POST checkout/order", Value::Null).await.body;
    assert_eq!(order["deliveries"][0]["shippingOrderAddress"]["countryState"]["shortCode"], "US-CA");

    shop.configure(|settings| settings.version_6_5 = true);
    assert_eq!(call(&shop, &buyer, "POST checkout/order", Value::Null).await.status, 200);
}

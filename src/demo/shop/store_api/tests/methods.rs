use super::*;

async fn available(shop: &SampleShop, token: &str, kind: &str) -> Value {
    each(&call(shop, token, &format!("GET {kind}-method?onlyAvailable=1"), Value::Null).await.body["elements"], "/name")
}

#[tokio::test]
async fn the_payment_method_decides_on_shipping_and_its_price() {
    let shop = start().await;
    shop.configure(|settings| settings.cash_on_delivery = true);
    add(&shop, "t", &[item("108_1", 1)]).await;
    choose(&shop, "t", "shipping", "Courier").await;
    let blocked = cart(&shop, "t").await;
    assert_eq!(each(&blocked["errors"], "/key"), json!(["shipping-method-blocked-Courier"]));
    let delivery = &blocked["deliveries"][0];
    assert_eq!(delivery["shippingMethod"]["id"], id_of(&shop, "shipping-method", "name", "Courier").await);
    assert_eq!(each(&delivery["shippingCosts"]["calculatedTaxes"], "/tax"), json!([2.39]));

    choose(&shop, "t", "payment", "Cash on delivery").await;
    assert_eq!(available(&shop, "t", "shipping").await, json!(["Standard", "Express", "Courier"]));
    choose(&shop, "t", "shipping", "Express").await;
    assert_eq!(cart(&shop, "t").await["deliveries"][0]["shippingCosts"]["totalPrice"], 15.9);
}

#[tokio::test]
async fn some_methods_are_for_customers_and_not_for_guests() {
    let shop = start().await;
    shop.configure(|settings| settings.methods_for_customers = true);
    let (guest, ada) = (ready_to_order(&shop, guest(&shop, "10115").await).await, log_in(&shop, "ada").await);
    assert_eq!(available(&shop, &ada, "shipping").await[2], "Member delivery");
    assert_eq!(available(&shop, &ada, "payment").await[2], "Direct debit");
    choose(&shop, &guest, "shipping", "Member delivery").await;
    choose(&shop, &guest, "payment", "Direct debit").await;
    let keys = ["shipping-method-blocked", "payment-method-blocked"];
    assert_eq!(each(&cart(&shop, &guest).await["errors"], "/messageKey"), json!(keys));
}

#[tokio::test]
async fn further_methods_can_be_added_and_chosen() {
    let shop = start().await;
    shop.configure(|settings| settings.extra_methods = 2);
    assert_eq!(available(&shop, "t", "payment").await, json!(["Invoice", "Prepayment", "Payment 1", "Payment 2"]));
    choose(&shop, "t", "shipping", "Carrier 2").await;
    let cart = add(&shop, "t", &[item("108_1", 1)]).await.body;
    assert_eq!(cart["deliveries"][0]["shippingCosts"]["totalPrice"], 5.2);
}

#[tokio::test]
async fn a_cached_list_heeds_only_available_in_the_query_alone() {
    let shop = start().await;
    shop.configure(|settings| settings.cash_on_delivery = true);
    let count = async |line| call(&shop, "t", line, json!({"onlyAvailable": true})).await.body["total"].take();
    assert_eq!(count("POST shipping-method").await, 2);
    shop.configure(|settings| settings.cached_method_lists = true);
    assert_eq!(count("POST shipping-method").await, 3);
    assert_eq!(count("POST shipping-method?onlyAvailable=1").await, 2);
}

use super::*;
use crate::demo::shop::BEN;

#[tokio::test]
async fn ben_has_net_prices_and_a_price_of_his_own() {
    let shop = start().await;
    shop.configure(|settings| settings.own_prices_for_ben = true);
    let login = json!({"username": BEN.email, "password": BEN.password});
    let ben = token(&call(&shop, "ben", "POST account/login", login).await);
    let lamp =
        call(&shop, &ben, &format!("POST product/{}", product_id("108_1")), Value::Null).await.body["product"].take();
    assert_eq!(lamp["calculatedPrice"]["unitPrice"], 29.37);
    assert_eq!(each(&lamp["calculatedPrices"], "/unitPrice"), json!([25]));

    add(&shop, "t", &[item("108_1", 1)]).await;
    let price = async |token: &str| {
        let cart = call(&shop, token, "POST checkout/cart", json!({"token": "t"})).await.body;
        json!([cart["price"]["taxStatus"], cart["price"]["positionPrice"]])
    };
    assert_eq!(price(&ben).await, json!(["net", 25]));
    assert_eq!(price(&log_in(&shop, "ada").await).await, json!(["gross", 34.95]));
}

#[tokio::test]
async fn a_delivery_is_free_of_tax_only_with_account_type_company_and_vat_id() {
    let shop = start().await;
    shop.configure(|settings| settings.tax_free_for_business = true);
    let mut form = guest(&shop, "1010").await;
    (form["accountType"], form["vatIds"]) = (json!("business"), json!(["ATU12345678"]));
    form["billingAddress"]["company"] = json!("Dorn GmbH");
    let status =
        async |form: &Value| cart(&shop, &ready_to_order(&shop, form.clone()).await).await["price"]["taxStatus"].take();
    assert_eq!(status(&form).await, "gross");

    form["billingAddress"]["countryId"] = country(&shop, "AT").await;
    for pointer in ["/accountType", "/vatIds", "/billingAddress/company"] {
        let mut incomplete = form.clone();
        incomplete.pointer_mut(pointer).unwrap().take();
        assert_eq!(status(&incomplete).await, "gross", "{pointer}");
    }
    let order = call(&shop, &ready_to_order(&shop, form.clone()).await, "POST checkout/order", Value::Null).await.body;
    assert_eq!(
        json!([order["taxStatus"], order["amountTotal"], order["price"]["calculatedTaxes"]]),
        json!(["tax-free", 37.69, []])
    );
    assert_eq!(order["orderCustomer"]["vatIds"], form["vatIds"]);

    form["vatIds"] = json!(["DE123456789"]);
    let refused = call(&shop, "t", "POST account/register", form).await;
    assert_eq!(refused.error(), (400, "VIOLATION::VAT_ID_FORMAT_NOT_CORRECT"));
}

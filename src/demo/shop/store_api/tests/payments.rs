use super::*;

/// A guest's order that is to be paid online.
struct Purchase {
    shop: SampleShop,
    buyer: String,
    order_id: Value,
}

impl Purchase {
    async fn new() -> Self {
        let shop = start().await;
        shop.configure(|settings| (settings.redirecting_payment, settings.methods_for_customers) = (true, true));
        let buyer = ready_to_order(&shop, guest(&shop, "10115").await).await;
        choose(&shop, &buyer, "payment", "Online payment").await;
        let order_id = call(&shop, &buyer, "POST checkout/order", Value::Null).await.body["id"].take();
        Self { shop, buyer, order_id }
    }

    /// The path of the provider's page.
    async fn link(&self) -> Option<String> {
        let body = json!({"orderId": self.order_id, "finishUrl": "/done", "errorUrl": "/failed?a=1"});
        let answer = call(&self.shop, &self.buyer, "POST handle-payment", body).await;
        assert_eq!(answer.status, 200);
        Some(answer.body["redirectUrl"].as_str()?.replace(self.shop.url(), ""))
    }

    async fn browse(&self, method: &str, path: &str) -> Answer {
        send(&self.shop, &format!("{method} {path}"), &[], Value::Null).await.unwrap()
    }

    async fn press(&self, link: &str, button: &str) -> Answer {
        let page = self.browse("GET", link).await.text;
        let action = page.split_once(&format!("\"><button>{button}")).unwrap().0.rsplit('"').next().unwrap();
        self.browse("POST", &action.replace("&amp;", "&")).await
    }

    async fn set_method(&self, token: &str, name: &str) -> Answer {
        let id = id_of(&self.shop, "payment-method", "name", name).await;
        call(&self.shop, token, "POST order/payment", json!({"orderId": self.order_id, "paymentMethodId": id})).await
    }

    /// Newest first.
    async fn states(&self) -> Value {
        let own = json!({"sort": [{"field": "createdAt", "order": "DESC"}], "associations": {"stateMachineState": {}}});
        let order = latest_order(&self.shop, &self.buyer, json!({"transactions": own})).await;
        each(&order["transactions"], "/stateMachineState/technicalName")
    }
}

#[tokio::test]
async fn a_link_works_once_and_the_same_method_reopens_the_transaction() {
    let purchase = Purchase::new().await;
    let link = purchase.link().await.unwrap();
    let cancelled = purchase.press(&link, "Cancel").await;
    assert_eq!(cancelled.header("location"), "/failed?a=1&error-code=CHECKOUT__CUSTOMER_CANCELED_EXTERNAL_PAYMENT");
    assert_eq!((purchase.states().await, purchase.link().await), (json!(["cancelled"]), None));
    let again = purchase.browse("GET", &link).await;
    let end = purchase.browse("GET", again.header("location")).await;
    assert_eq!(end.error(), (400, "CHECKOUT__PAYMENT_TOKEN_INVALIDATED"));

    purchase.set_method(&purchase.buyer, "Online payment").await;
    assert_eq!(purchase.press(&purchase.link().await.unwrap(), "Pay").await.header("location"), "/done");
    assert_eq!((purchase.states().await, purchase.link().await), (json!(["paid"]), None));
}

#[tokio::test]
async fn another_method_opens_a_new_transaction_until_the_order_is_paid() {
    let purchase = Purchase::new().await;
    let (shop, buyer) = (&purchase.shop, &purchase.buyer);
    assert_eq!(purchase.set_method("anyone", "Invoice").await.status, 403);
    assert_eq!(purchase.set_method(&log_in(shop, "ada").await, "Invoice").await.status, 404);
    let unavailable = purchase.set_method(buyer, "Direct debit").await;
    assert_eq!(unavailable.error(), (404, "CHECKOUT__ORDER_PAYMENT_METHOD_NOT_AVAILABLE"));
    assert_eq!(purchase.set_method(buyer, "Invoice").await.body["success"], true);
    assert_eq!((purchase.states().await, purchase.link().await), (json!(["open", "cancelled"]), None));

    shop.set_payment_state(&shop.orders()[0].number, "paid");
    assert_eq!(purchase.set_method(buyer, "Prepayment").await.error(), (400, "CHECKOUT__PAYMENT_METHOD_UNCHANGEABLE"));
    let changeable = async |line, body| call(shop, buyer, line, body).await.body["paymentChangeable"].take();
    assert_eq!(each(&changeable("POST order", json!({"checkPromotion": true})).await, ""), json!([true]));
    assert_eq!(changeable("GET order?checkPromotion=true", Value::Null).await, json!([]));
}

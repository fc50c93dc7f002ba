use super::*;
use crate::demo::shop::PlacedOrder;

#[tokio::test]
async fn without_a_hash_a_changed_price_is_ordered() {
    let shop = start().await;
    shop.configure(|settings| settings.without_hash = true);
    let buyer = ready_to_order(&shop, guest(&shop, "10115").await).await;
    assert_eq!(cart(&shop, &buyer).await.get("hash"), None);
    shop.set_price("108_1", 3995);
    call(&shop, &buyer, "POST checkout/order", json!({"hash": "stale", "customerComment": "Ring twice"})).await;
    let expected = PlacedOrder {
        number: "10002".to_owned(),
        lines: vec![("108_1".to_owned(), 1)],
        total: 3995 + 490,
        email: "cleo@example.com".to_owned(),
        shipping_street: "Ring 1".to_owned(),
        by_guest: true,
        comment: Some("Ring twice".to_owned()),
    };
    assert_eq!((shop.orders(), shop.guests_registered()), (vec![expected], 1));
}

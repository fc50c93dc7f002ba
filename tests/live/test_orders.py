"""What `get_order` says once the merchant has worked on an order."""

from .support.data import GUIDE, MUG


def statuses(assistant, placed):
    lines = assistant.call("get_order", id=placed["order"]["id"])["line_items"]
    return {line["item"]["id"]: line["status"] for line in lines}


def test_a_line_is_shipped_and_then_returned(shop, assistant):
    placed = assistant.order(assistant.checkout({MUG: 2}))
    delivery = shop.only_order(assistant.person).delivery["id"]
    assert statuses(assistant, placed) == {MUG.id: "processing"}
    shop.admin.transition("order_delivery", delivery, "ship")
    assert statuses(assistant, placed) == {MUG.id: "fulfilled"}
    shop.admin.transition("order_delivery", delivery, "retour")
    assert statuses(assistant, placed) == {MUG.id: "removed"}


def test_a_download_is_fulfilled_once_it_is_paid(shop, assistant):
    placed = assistant.order(assistant.checkout({GUIDE: 1}))
    assert statuses(assistant, placed) == {GUIDE.id: "processing"}
    shop.admin.transition("order_transaction", shop.only_order(assistant.person).payment["id"], "paid")
    [line] = shop.only_order(assistant.person).row["lineItems"]
    assert [download["accessGranted"] for download in line["downloads"]] == [True]
    assert statuses(assistant, placed) == {GUIDE.id: "fulfilled"}


def test_a_paid_download_does_not_wait_for_the_parcel(shop, assistant):
    placed = assistant.order(assistant.checkout({GUIDE: 1, MUG: 1}))
    shop.admin.transition("order_transaction", shop.only_order(assistant.person).payment["id"], "paid")
    assert statuses(assistant, placed) == {GUIDE.id: "fulfilled", MUG.id: "processing"}

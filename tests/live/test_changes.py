"""Stock and prices change while the buyer shops."""

import pytest

from .support import faults, ucp
from .support.data import MUG, price
from .support.proxy import ORDER

SHORTAGES = pytest.mark.parametrize(("stock", "code"), [(0, "out_of_stock"), (2, "quantity_adjusted")])


def check_named(result, kettle, stock, code):
    assert ucp.lines(result) == {MUG.id: 1} | ({kettle.id: stock} if stock else {})
    assert kettle.name in ucp.said(result, code)


@SHORTAGES
def test_a_cart_names_a_line_that_ran_short(shop, assistant, kettle, stock, code):
    cart = assistant.cart({MUG: 1, kettle: 3})
    shop.change(kettle, stock=stock)
    check_named(assistant.call("get_cart", id=cart["id"]), kettle, stock, code)


@SHORTAGES
def test_a_new_checkout_names_a_line_of_its_cart_that_ran_short(shop, assistant, kettle, stock, code):
    cart = assistant.cart({MUG: 1, kettle: 3})
    shop.change(kettle, stock=stock)
    check_named(assistant.call("create_checkout", checkout={"cart_id": cart["id"]}), kettle, stock, code)


@SHORTAGES
def test_an_updated_checkout_names_a_line_that_ran_short(shop, assistant, kettle, stock, code):
    checkout = assistant.checkout({MUG: 1, kettle: 3})
    shop.change(kettle, stock=stock)
    check_named(assistant.update(checkout, assistant.details()), kettle, stock, code)


@SHORTAGES
def test_a_line_that_ran_short_after_the_review_stops_the_order(shop, assistant, kettle, stock, code):
    checkout = assistant.checkout({MUG: 1, kettle: 3})
    shop.change(kettle, stock=stock)
    changed = assistant.complete(checkout)
    assert ucp.said(changed, "checkout_changed") and shop.orders(assistant.person) == []
    check_named(changed, kettle, stock, code)
    assistant.order(assistant.get(checkout))
    assert shop.only_order(assistant.person).lines == ucp.lines(changed)


def test_a_new_price_after_the_review_stops_the_order(shop, assistant, kettle):
    checkout = assistant.checkout({kettle: 1})
    shop.change(kettle, price=price(3500))
    changed = assistant.complete(checkout)
    assert ucp.said(changed, "checkout_changed") and shop.orders(assistant.person) == []
    assistant.order(assistant.get(checkout))
    assert shop.only_order(assistant.person).total == ucp.total(changed) == 3500 + 495


@pytest.mark.parametrize("change", [{"price": price(3500)}, {"stock": 2}, {"stock": 0}], ids=["price", "cut", "gone"])
def test_a_change_in_the_last_instant_is_refused_or_shown_as_ordered(stage, assistant, kettle, change):
    """Only a shop with the cart's hash is certain to refuse it."""
    shop, checkout = stage.shop, assistant.checkout({MUG: 1, kettle: 3})
    with stage.proxy.once(ORDER, faults.before(lambda: shop.change(kettle, **change))):
        result = assistant.complete(checkout)
    if shop.admin.has_cart_hash or result["status"] != "completed":
        assert shop.orders(assistant.person) == [] and ucp.said(result, "checkout_changed")
        return
    order = shop.only_order(assistant.person)
    for shown in (result, assistant.get(checkout)):
        assert (ucp.lines(shown), ucp.total(shown)) == (order.lines, order.total)
        assert ucp.totals(shown) == {"subtotal": order.total - 495, "fulfillment": 495, "total": order.total}
        assert ucp.said(shown, "total_changed")

"""A commerce platform orders over UCP, where an update replaces the whole checkout."""

import pytest

from .support import data, ucp
from .support.data import EXPRESS, GIFT, HOME, INVOICE, MUG, OFFICE, STANDARD, VIENNA
from .support.platform import Platform

pytestmark = pytest.mark.stage(config="ucp.yaml")
WITH_CODE = {"discounts": {"codes": [data.CODE]}}


@pytest.fixture
def platform(stage):
    with Platform(stage.gateway.address) as platform:
        yield platform


@pytest.fixture
def guest(stage):
    return stage.guest()


def ordered(shop, platform, guest, checkout):
    assert platform.complete(checkout)["status"] == "completed"
    order = shop.only_order(guest.person)
    assert (order.lines, order.total) == (ucp.lines(checkout), ucp.total(checkout))
    return order


def test_an_update_drops_the_code_and_the_method_that_it_leaves_out(shop, platform, guest):
    checkout = platform.checkout(ucp.items({MUG: 2}) | guest.details(HOME, EXPRESS) | WITH_CODE)
    assert "discount" in " ".join(ucp.totals(checkout))
    replaced = platform.update(checkout, ucp.items({MUG: 3}) | guest.details())
    order = ordered(shop, platform, guest, replaced)
    assert (order.shipping_method, order.total) == (STANDARD, 3 * MUG.cents + 495)


def test_a_result_that_is_sent_back_changes_nothing(shop, platform, guest):
    checkout = platform.checkout(ucp.items({MUG: 2}) | guest.details(GIFT, EXPRESS) | WITH_CODE)
    assert platform.update(checkout, checkout) == checkout
    order = ordered(shop, platform, guest, checkout)
    assert (order.street, order.shipping_method) == (GIFT["street_address"], EXPRESS)


@pytest.mark.parametrize("country", ["AT", "AUT", "Austria"])
def test_a_new_address_wins_over_a_selection_that_is_sent_back(shop, platform, guest, country):
    checkout = platform.checkout(ucp.items({MUG: 1}) | guest.details())
    moved = ucp.items({MUG: 1}) | guest.details(VIENNA | {"address_country": country})
    moved["fulfillment"]["methods"][0]["selected_destination_id"] = ucp.destination(checkout)["id"]
    order = ordered(shop, platform, guest, platform.update(checkout, moved))
    assert (order.street, order.address["countryId"]) == (VIENNA["street_address"], shop.countries["AT"])


@pytest.mark.stage(config="ucp.yaml", PLACE_ORDERS="false")
def test_an_update_keeps_the_billing_address_that_the_platform_cannot_see(shop, platform, guest):
    checkout = platform.checkout(ucp.items({MUG: 1}) | guest.details())
    guest.update(checkout, ucp.payment(INVOICE, billing_address=OFFICE))
    guest.open(platform.update(checkout, ucp.items({MUG: 2}) | guest.details())).submit()
    order = shop.only_order(guest.person)
    assert (order.lines, order.row["billingAddress"]["street"]) == ({MUG.id: 2}, OFFICE["street_address"])


def test_a_checkout_follows_its_cart_and_keeps_its_code(shop, platform, guest):
    cart = platform.cart(ucp.items({MUG: 2}))
    request = {"cart_id": cart["id"]} | guest.details()
    first = platform.checkout(request | WITH_CODE)
    platform.call("PUT", f"/carts/{cart['id']}", ucp.items({MUG: 3}))
    again = platform.checkout(request)
    assert (again["id"], ucp.lines(again), again["discounts"]["codes"]) == (first["id"], {MUG.id: 3}, [data.CODE])
    assert ordered(shop, platform, guest, again).total < 3 * MUG.cents + 495


def test_only_the_buyer_can_order_a_second_time_from_one_cart(shop, platform, guest):
    request = {"cart_id": platform.cart(ucp.items({MUG: 2}))["id"]} | guest.details()
    checkout = platform.checkout(request)
    guest.order(guest.call("create_checkout", checkout=request))
    assert [platform.complete(checkout)["status"] for _ in range(2)] == ["requires_escalation"] * 2
    assert len(shop.orders(guest.person)) == 1

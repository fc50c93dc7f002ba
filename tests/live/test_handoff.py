"""From a cart through the real storefront to an order."""

import json

import pytest

from .support import data, ucp
from .support.browser import Page
from .support.channels import WEB
from .support.data import HOME, LANTERN, MUG, TENT
from .support.platform import Platform
from .support.stage import IN_SHOP
from .support.web import send

pytestmark = pytest.mark.stage(channel=WEB)


def storefront(stage, assistant, path):
    return Page(f"{WEB.domain(stage.shop.url)}/{path}", assistant.cookies)


def basket(stage, assistant):
    """The product and the quantity of each line."""
    cookies = "; ".join(f"{name}={value}" for name, value in assistant.cookies.items())
    cart = json.loads(send("GET", f"{WEB.domain(stage.shop.url)}/checkout/cart.json", headers={"Cookie": cookies}).body)
    return sorted((line["referencedId"], line["quantity"]) for line in cart["lineItems"])


def lines(*pairs):
    return sorted((getattr(item, "id", item), quantity) for item, quantity in pairs)


def order_as_guest(stage, person, page):
    address = stage.shop.address_form(person, HOME)
    names = {name: address[name] for name in ("salutationId", "firstName", "lastName")}
    parts = {f"billingAddress[{name}]": address[name] for name in ("street", "zipcode", "city", "countryId")}
    return place(stage, person, page.submit("/account/register", email=person.email, guest="1", **names, **parts))


def place(stage, person, page):
    assert page.url.endswith("/checkout/confirm"), page
    assert "/checkout/finish" in page.post("/checkout/order", tos="on")
    order = stage.shop.only_order(person)
    assert order.row["campaignCode"].startswith("mcp-")
    return order


def test_a_new_visitor_orders_lines_and_code_in_their_language(stage):
    assistant = stage.guest(IN_SHOP)
    wanted = ucp.items({MUG: 2, LANTERN: 1}) | {"discounts": {"codes": [data.CODE]}, "context": {"language": "de"}}
    cart = assistant.call("create_cart", cart=wanted)
    page = assistant.open(cart).submit()
    assert page.url == f"{WEB.domain(stage.shop.url)}-de/checkout/register"
    assert stage.shop.accounts(assistant.person) == []
    order = order_as_guest(stage, assistant.person, page)
    assert (order.lines, order.total) == ({MUG.id: 2, LANTERN.id: 1}, ucp.total(cart))


def test_a_platform_transfers_a_cart_of_skus_over_ucp(stage):
    assistant = stage.guest(IN_SHOP)
    body = {"line_items": [{"item": {"id": f"LIVE-{it.id[:10]}"}, "quantity": 2} for it in (MUG, LANTERN)]}
    with Platform(stage.gateway.address, "2026-04-08") as platform:
        cart = platform.cart(body)
    order = order_as_guest(stage, assistant.person, assistant.open(cart).submit())
    assert (order.lines, order.total) == ({MUG.id: 2, LANTERN.id: 2}, ucp.total(cart))


def test_an_existing_basket_survives_and_nothing_doubles(stage):
    assistant = stage.guest(IN_SHOP)
    storefront(stage, assistant, f"detail/{MUG.id}").submit("/checkout/line-item/add")
    cart = assistant.call("create_cart", cart=ucp.items({MUG: 2}) | {"discounts": {"codes": [data.CODE]}})
    first = assistant.open(cart)
    for visit in first.submit, first.submit, lambda: assistant.open(cart).submit():
        page = visit()
        assert "went wrong" not in page.text
        assert basket(stage, assistant) == lines((MUG, 1), (MUG, 2), (data.CODE, 1))
    order = order_as_guest(stage, assistant.person, page)
    assert sorted(line["quantity"] for line in order.row["lineItems"] if line["type"] == "product") == [1, 2]


def test_a_second_visit_follows_the_cart_and_can_add_it_again(stage):
    assistant = stage.guest(IN_SHOP)
    cart = assistant.call("create_cart", cart=ucp.items({MUG: 2}) | {"discounts": {"codes": [data.CODE]}})
    assistant.open(cart).submit()
    for wanted in {MUG: 1}, {MUG: 3, TENT: 1}, {TENT: 1}:
        assistant.call("update_cart", id=cart["id"], cart=ucp.items(wanted))
        assistant.open(cart).submit()
        assert basket(stage, assistant) == lines(*wanted.items(), (data.CODE, 1))
    page = assistant.open(cart)
    page.submit(page.forms[1])
    assert basket(stage, assistant) == lines((TENT, 2), (data.CODE, 1))


def test_a_signed_in_visitor_stays_signed_in(stage):
    assistant = stage.customer(IN_SHOP)
    person = assistant.person
    storefront(stage, assistant, "account/login").submit(
        "/account/login", username=person.email, password=person.password
    )
    checkout = assistant.call("create_checkout", checkout={"cart_id": assistant.cart({TENT: 1})["id"]})
    assert assistant.complete(checkout)["status"] == "requires_escalation"
    order = place(stage, person, assistant.open(checkout).submit())
    assert (order.lines, [account["guest"] for account in stage.shop.accounts(person)]) == ({TENT.id: 1}, [False])

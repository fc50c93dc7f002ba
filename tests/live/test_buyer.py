"""Companies, notes, fields that are ignored, and fields that a merchant requires."""

import pytest

from .support import ucp
from .support.channels import STRICT
from .support.data import CURRENCY, HOME, INVOICE, LANTERN, MUG, UTRECHT

BUSINESS = {"company": "Voorbeeld B.V.", "vat_id": "NL123456789B01"}


@pytest.fixture
def tax_free_for_companies(shop):
    with shop.admin.country_with("NL", companyTax={"enabled": True, "currencyId": CURRENCY, "amount": 0}):
        yield


def test_a_business_guest_pays_no_vat_on_a_tax_free_delivery(tax_free_for_companies, stage):
    guest = stage.guest()
    checkout = guest.checkout({LANTERN: 3}, UTRECHT, buyer=guest.person.as_buyer | BUSINESS)
    changed = guest.complete(checkout)
    assert ucp.total(changed) == 13097 and ucp.said(changed, "checkout_changed")
    assert stage.shop.orders(guest.person) == []

    guest.order(guest.get(checkout))
    order = stage.shop.only_order(guest.person)
    assert (order.total, order.row["taxStatus"]) == (13097, "tax-free")
    buyer = order.row["orderCustomer"]
    assert (buyer["company"], buyer["vatIds"]) == (BUSINESS["company"], [BUSINESS["vat_id"]])
    assert len(stage.shop.accounts(guest.person)) == 1


def test_a_private_guest_pays_vat_there(tax_free_for_companies, stage):
    guest = stage.guest()
    guest.order(guest.checkout({LANTERN: 3}, UTRECHT))
    assert stage.shop.only_order(guest.person).total == 15585


def test_a_note_reaches_the_merchant(shop, assistant):
    checkout = assistant.checkout({MUG: 1}, note="Please ring twice.")
    assistant.order(checkout)
    assert shop.only_order(assistant.person).row["customerComment"] == checkout.get("note") == "Please ring twice."


@pytest.mark.parametrize(
    ("key", "part"),
    [
        ("gift_wrap", {"gift_wrap": True}),
        ("birthday", {"buyer": {"birthday": "1990-01-01"}}),
        ("door_code", ucp.delivery(HOME | {"door_code": "1234"})),
        ("vat_id", ucp.payment(INVOICE, billing_address=HOME | {"vat_id": "DE123456789"})),
        ("engraving", {"line_items": [{"item": {"id": MUG.id, "engraving": "L"}, "quantity": 1}]}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ignored_field_is_named(stage, key, part):
    checkout = stage.guest().call("create_checkout", checkout=ucp.items({MUG: 1}) | part)
    assert key in ucp.said(checkout, "ignored")


@pytest.mark.stage(channel=STRICT)
def test_what_the_merchant_requires_is_asked_for(stage):
    guest = stage.guest()
    checkout = guest.checkout({MUG: 1})
    refused = guest.complete(checkout)
    assert refused["status"] == "incomplete"
    paths = {error.get("path") for error in ucp.errors(refused)}
    assert paths == {"$.buyer.phone_number", "$.buyer.accepts_privacy_policy"}, refused["messages"]
    assert stage.shop.accounts(guest.person) == []

    guest.order(guest.update(checkout, {"buyer": {"phone_number": "+49 30 23125000", "accepts_privacy_policy": True}}))
    assert stage.shop.only_order(guest.person).row["billingAddress"]["phoneNumber"] == "+49 30 23125000"


def test_a_tax_free_country_is_priced_so_from_the_start(shop, assistant):
    with shop.admin.country_with("NL", customerTax={"enabled": True, "currencyId": CURRENCY, "amount": 0}):
        checkout = assistant.checkout({LANTERN: 3}, UTRECHT)
        assistant.order(checkout)
    assert shop.only_order(assistant.person).total == ucp.total(checkout) == 13097


def test_text_that_looks_like_a_tag_reaches_the_merchant(shop, assistant):
    checkout = assistant.checkout({MUG: 1}, note="Only if <30kg")
    assistant.order(checkout)
    assert shop.only_order(assistant.person).row["customerComment"] == checkout["note"] == "Only if < 30kg"

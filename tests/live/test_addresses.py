"""States, billing addresses, and what editing a checkout leaves in the shop."""

import pytest

from .support import ucp
from .support.data import EXPRESS, FRESNO, GIFT, HOME, INVOICE, MUG, OFFICE, UTRECHT
from .support.proxy import REGISTER

BILLING = "$.payment.instruments[*].billing_address"


@pytest.fixture
def state_required(shop):
    with shop.admin.country_with("US", forceStateInRegistration=True, displayStateInRegistration=True):
        yield


@pytest.mark.parametrize("region", ["CA", "US-CA", "California"])
def test_a_required_state_goes_by_code_or_name(shop, state_required, assistant, region):
    assistant.order(assistant.checkout({MUG: 1}, FRESNO | {"address_region": region}))
    assert shop.only_order(assistant.person).address["countryState"]["shortCode"] == "US-CA"


@pytest.mark.parametrize("region", [{}, {"address_region": "Atlantis"}], ids=["none", "unknown"])
def test_a_required_state_is_asked_for(state_required, assistant, region):
    checkout = assistant.checkout({MUG: 1}, FRESNO | region)
    assert checkout["status"] == "incomplete"
    assert any(error.get("path", "").startswith("$.fulfillment") for error in ucp.errors(checkout))


@pytest.mark.parametrize("region", ["BY", "Bavaria", "Bayern"])
def test_an_optional_state_reaches_the_order(shop, assistant, region):
    checkout = assistant.checkout({MUG: 1}, GIFT | {"address_region": region})
    assistant.order(checkout)
    state = shop.only_order(assistant.person).address["countryState"]
    # The sales channel speaks English, so the German name may be unknown. It must not vanish in silence.
    if region == "Bayern" and state is None:
        assert ucp.said(checkout, "ignored") and "address_region" not in ucp.destination(checkout)
    else:
        assert state and state["shortCode"] == "DE-BY"


def test_an_unknown_optional_state_is_ignored_with_a_warning(shop, assistant):
    checkout = assistant.checkout({MUG: 1}, GIFT | {"address_region": "Atlantis"})
    assert ucp.said(checkout, "ignored")
    assistant.order(checkout)
    assert shop.only_order(assistant.person).address["countryState"] is None


@pytest.fixture
def postcode_checked(shop):
    with shop.admin.country_with("NL", checkPostalCodePattern=True):
        yield


@pytest.mark.parametrize(
    "billing",
    [
        pytest.param(OFFICE | {"address_country": "JP"}, id="country"),
        pytest.param(FRESNO, id="state"),
        pytest.param(UTRECHT | {"postal_code": "12"}, id="postcode"),
        pytest.param(OFFICE | {"postal_code": "9" * 60}, id="too long"),
    ],
)
def test_a_fault_of_the_billing_address_is_reported_there(shop, state_required, postcode_checked, assistant, billing):
    checkout = assistant.checkout({MUG: 1}, **ucp.payment(INVOICE, billing_address=billing))
    refused = assistant.complete(checkout)
    assert {error.get("path") for error in ucp.errors(refused)} == {BILLING}, refused.get("messages")
    assert shop.orders(assistant.person) == []


def edit_often(assistant):
    checkout = assistant.checkout({MUG: 1}, GIFT | {"street_address": "Tippfehlerweg 0"})
    for number in range(1, 4):
        assistant.update(checkout, ucp.delivery(GIFT | {"street_address": f"Tippfehlerweg {number}"}))
    return assistant.update(checkout, ucp.delivery(GIFT, EXPRESS))


def test_a_guest_is_registered_once_and_only_to_order(stage):
    guest = stage.guest()
    checkout = edit_often(guest)
    assert (len(stage.shop.accounts(guest.person)), stage.proxy.sent(REGISTER)) == (0, [])
    guest.order(checkout)
    assert len(stage.shop.accounts(guest.person)) == 1


def test_only_the_address_that_is_ordered_to_enters_a_customers_book(stage):
    customer = stage.customer()
    saved = stage.shop.address_book(customer.person)
    checkout = edit_often(customer)
    assert stage.shop.address_book(customer.person) == saved
    customer.order(checkout)
    customer.order(customer.checkout({MUG: 2}, GIFT))
    customer.order(customer.checkout({MUG: 3}, HOME))
    assert stage.shop.address_book(customer.person) == sorted([*saved, GIFT["street_address"]])

"""One write at a time per shopper, across replicas."""

import pytest

from harness import Client, until
from load import NEVER_SENT, OUTCOME_UNKNOWN


@pytest.fixture(params=["context token", "session"])
def clients(request, stack):
    """One shopper, ten times at each replica."""
    if request.param == "session":
        client = Client.with_session(stack.replicas[0], "/mcp")
        return [client.on(replica) for replica in stack.replicas] * 10
    return stack.shopper() * 10


def test_without_the_gateway_the_shop_loses_items_and_orders_twice(stack, pool):
    headers = {"sw-context-token": "direct"}
    for item, path in [("tent", "/checkout/cart/line-item"), ("order", "/checkout/order")]:
        with stack.holding(item):
            visits = [pool.submit(stack.visit, "POST", path, {"id": item}, headers) for _ in range(2)]
            stack.await_arrival(item, 2)
        assert [[*visit.result().values()] for visit in visits] == [[["tent"]], [["tent"]]]


def test_parallel_adds_lose_nothing(clients, pool):
    items = [f"item-{number:02}" for number in range(len(clients))]
    replies = [*pool.map(lambda client, item: client.call("add", id=item), clients, items)]
    assert sorted(len(reply.data["items"]) for reply in replies) == [*range(1, len(items) + 1)]
    assert sorted(clients[0].call("cart").data["items"]) == items


def test_parallel_checkouts_order_once(stack, clients, pool):
    assert clients[0].call("add", id="tent").ok
    replies = [*pool.map(lambda client: client.call("order"), clients)]
    assert [reply.data for reply in replies if reply.ok] == [{"ordered": ["tent"]}]
    assert {reply.error["code"] for reply in replies if not reply.ok} == {"CHECKOUT__CART_EMPTY"}
    assert stack.arrivals("order") == 1


def test_a_shopper_does_not_wait_for_another(stack, pool):
    with stack.holding("slow"):
        slow = pool.submit(stack.shopper()[0].call, "add", id="slow")
        stack.await_arrival("slow")
        assert [client.call("add", id="quick").data["items"] for client in stack.shopper()] == [
            ["quick"],
            ["quick"] * 2,
        ]
        assert not slow.done()
    assert slow.result().data["items"] == ["slow"]


@pytest.mark.gateway(TIMEOUT="4s")
def test_a_write_keeps_its_lock_after_its_caller_was_answered(stack):
    first, second = stack.shopper()
    until("locks are handed out", lambda: stack.shopper()[0].call("add", id="probe").ok)
    with stack.holding("slow"):
        late = first.call("add", id="slow").error
        assert late["statusCode"] == 504 and OUTCOME_UNKNOWN in late["message"]
        waiting = second.call("add", id="impatient").error
        assert waiting["statusCode"] == 503 and NEVER_SENT in waiting["message"]
    assert second.call("add", id="next").data["items"] == ["slow", "next"]
    assert (stack.arrivals("slow"), stack.arrivals("impatient")) == (1, 0)

"""A burst leaves PHP workers for the shop's own visitors."""

import itertools

import pytest

from harness import until

CALLS, QUEUE = 500, 100


def with_cap(cap, replicas):
    return pytest.param(cap, replicas, marks=pytest.mark.gateway(MAX_CONCURRENCY=str(cap), MAX_QUEUE=str(QUEUE)))


@pytest.mark.parametrize(("cap", "replicas"), [with_cap(3, replicas=1), with_cap(1, replicas=2)])
def test_a_burst_stays_under_the_cap(stack, pool, cap, replicas):
    admitted = replicas * (cap + QUEUE)
    with stack.holding("burst"):
        calls = [pool.submit(stack.shopper()[n % replicas].call, "product", id="burst") for n in range(CALLS)]
        until("the overflow is refused", lambda: sum(call.done() for call in calls) >= CALLS - admitted)
        stack.await_arrival("burst", replicas * cap)
        assert stack.visit("GET", "/product?id=visitor") == {"id": "visitor"}

    replies = [call.result() for call in calls]
    assert sum(reply.ok for reply in replies) == stack.arrivals("burst") == admitted
    for error in (reply.error for reply in replies if not reply.ok):
        assert error["statusCode"] == 503 and "Retry in" in error["message"]
    in_php = itertools.accumulate(1 if event == "begin" else -1 for event, item in stack.journal() if item == "burst")
    assert max(in_php) == replicas * cap

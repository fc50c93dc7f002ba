"""A part is killed in mid-load, while PHP is working on a write: errors are clear, and all recovers by itself."""

import pytest

from harness import Client, until
from load import NEVER_SENT, OUTCOME_UNKNOWN, Load


def test_php_fpm_is_killed(stack, pool):
    client, _ = stack.shopper()
    with Load(stack) as load:
        load.await_writes()
        with stack.holding("cut-off"):
            write = pool.submit(client.call, "add", id="cut-off")
            stack.await_arrival("cut-off")
            stack.php.kill()
        error = write.result().error
        assert error["statusCode"] == 502 and OUTCOME_UNKNOWN in error["message"]
        until("the breaker opens", lambda: "The shop is down" in client.call("cart").error["message"])

        stack.php.start()
        load.await_writes()
    load.audit()
    assert all(attempt.reply for attempt in load.attempts)


def test_redis_is_killed(stack, pool):
    first, second = stack.shopper()
    session = Client.with_session(stack.replicas[0], "/mcp")
    with Load(stack) as load:
        load.await_writes()
        with stack.holding("under-way"):
            write = pool.submit(first.call, "add", id="under-way")
            stack.await_arrival("under-way")
            stack.redis.kill()

            # A read would save the cart, and so could undo the write.
            assert "Redis" in second.call("cart").error["message"]
            refused = second.call("add", id="refused").error
            assert refused["statusCode"] == 503 and "Redis" in refused["message"] and NEVER_SENT in refused["message"]
            assert "Redis" in str(session.call("cart").message)

            # Redis comes back empty, and the lock must hold all the same.
            stack.redis.start()
            load.await_writes()
            following = pool.submit(second.call, "add", id="following")
            load.await_writes()
            assert stack.arrivals("following") == 0
        assert write.result().ok
        assert following.result().data["items"] == ["under-way", "following"]
    load.audit()
    assert all(attempt.reply for attempt in load.failures())
    assert session.call("cart").status == 404
    assert Client.with_session(stack.replicas[1], "/mcp").on(stack.replicas[0]).call("add", id="anew").ok


@pytest.mark.gateway(TIMEOUT="3s", WRITE_TIMEOUT="8s")
def test_a_replica_is_killed(stack, pool):
    doomed, survivor = stack.shopper()
    with Load(stack) as load:
        load.await_writes()
        with stack.holding("orphan"):
            write = pool.submit(doomed.call, "add", id="orphan")
            stack.await_arrival("orphan")
            doomed.gateway.kill()

            # PHP works on for the dead replica, so its lock has to last.
            waiting = survivor.call("add", id="too-early").error
            assert waiting["statusCode"] == 503 and NEVER_SENT in waiting["message"]
        assert write.exception() or OUTCOME_UNKNOWN in write.result().error["message"]

        until("the lease has run out", lambda: NEVER_SENT not in str(survivor.call("add", id="after").message))
        doomed.gateway.start()
        load.await_writes()
    load.audit()
    assert stack.cart(survivor) == ["orphan", "after"]
    assert all(attempt.reply for attempt in load.attempts if attempt.client.gateway is survivor.gateway)

"""Reloading and stopping."""

import signal

from harness import PATIENCE, Client, is_listening, until
from load import Load


def await_edition(replica, edition):
    client = Client(replica, "/mcp?toolsets=all")
    until(f"edition {edition} is served", lambda: client.tools()["product"]["description"] == f"Edition {edition}.")


def test_fifty_reloads_under_load_fail_no_call(stack):
    session = Client.with_session(stack.replicas[0], "/mcp")
    assert session.call("add", id="kept").ok
    with Load(stack) as load:
        for edition in range(1, 51):
            for replica in stack.replicas:
                replica.rewrite(replica.config.read_text().replace(f"Edition {edition - 1}.", f"Edition {edition}."))
                replica.process.send_signal(signal.SIGHUP)
            for replica in stack.replicas:
                await_edition(replica, edition)
            load.await_writes()
    assert load.failures() == []
    load.audit()
    assert session.call("cart").data["items"] == ["kept"]


def test_sigterm_drains_a_slow_write_and_exits_0(stack, pool):
    leaving, staying = stack.shopper()
    process = leaving.gateway.process
    with stack.holding("slow"):
        write = pool.submit(leaving.call, "add", id="slow")
        stack.await_arrival("slow")
        process.terminate()
        until("it takes no new connections", lambda: not is_listening(leaving.gateway.port))
        assert process.poll() is None
    assert write.result().data["items"] == ["slow"]
    assert process.wait(PATIENCE) == 0
    # A lock left behind would outlast this call's timeout.
    assert staying.call("add", id="next").data["items"] == ["slow", "next"]

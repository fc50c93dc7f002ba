"""Shoppers who keep reading and writing through both replicas, and the audit of what they were told."""

import itertools
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException

from harness import Client, Reply, until
from stack import Stack

SHOPPERS = 3
LONGEST_SECONDS = 300
NEVER_SENT, OUTCOME_UNKNOWN = "never sent", "outcome is unknown"


@dataclass
class Attempt:
    client: Client
    # What it added; nothing for a read.
    item: str | None
    # Nothing when the gateway itself was gone.
    reply: Reply | None

    @property
    def ok(self) -> bool:
        return self.reply is not None and self.reply.ok


class Load:
    """Runs inside a `with` block. Each shopper uses both replicas at once, so all writes compete for a lock."""

    def __init__(self, stack: Stack):
        self.stack, self.attempts, self.stopping = stack, [], threading.Event()
        self.clients = [client for _ in range(SHOPPERS) for client in stack.shopper()]
        self.numbers, self.pool = itertools.count(), ThreadPoolExecutor(len(self.clients))

    def __enter__(self) -> "Load":
        self.runs = [self.pool.submit(self.shop, client) for client in self.clients]
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        for run in self.runs:
            run.result()
        self.pool.shutdown()

    def shop(self, client: Client) -> None:
        deadline = time.monotonic() + LONGEST_SECONDS
        while not self.stopping.wait(0.02) and time.monotonic() < deadline:
            for item in (None, f"item-{next(self.numbers)}"):
                try:
                    reply = client.call("add", id=item) if item else client.call("cart")
                except (ConnectionError, HTTPException):
                    reply = None
                self.attempts.append(Attempt(client, item, reply))

    def await_writes(self) -> None:
        """Until each shopper has written through each replica once more."""
        start = len(self.attempts)

        def have_all_written() -> bool:
            return {it.client for it in self.attempts[start:] if it.item and it.ok} == set(self.clients)

        until("everyone's writes succeed", have_all_written)

    def failures(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if not attempt.ok]

    def audit(self) -> None:
        """No write was doubled or lost, and each error was clear and true."""
        arrivals = Counter(item for event, item in self.stack.journal() if event == "begin")
        assert max(arrivals.values()) == 1, "a write was sent twice"
        carts = {client: set(self.stack.cart(client)) for client in self.clients}
        for attempt in self.attempts:
            if attempt.ok:
                assert attempt.item is None or attempt.item in carts[attempt.client], f"{attempt.item} was lost"
            elif attempt.reply:
                error = attempt.reply.error
                assert error["statusCode"] in (502, 503, 504), error
                assert not re.search(r"<|127\.0\.0\.1", error["message"]), error
                if attempt.item and OUTCOME_UNKNOWN not in error["message"]:
                    assert NEVER_SENT in error["message"] and attempt.item not in arrivals, error

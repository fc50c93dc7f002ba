"""Counts the round trips that a caller waits for.

The proxy holds all answers until no further request comes, and then releases them together. Each release is one round
trip, however long PHP took for each request and however many ran side by side.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from .proxy import Exchange, Forward, Proxy
from .server import Response

# Seconds in which a gateway on a busy machine sends all that it can send without an answer.
QUIET = 0.25

T = TypeVar("T")


@dataclass
class Cost:
    trips: list[list[Exchange]]
    # Also those after the answer.
    requests: list[Exchange]

    def __str__(self) -> str:
        return "\n".join(f"{number}. {trip}" for number, trip in enumerate(self.trips, 1))


class _Lockstep:
    def __init__(self) -> None:
        self.trips: list[list[Exchange]] = []
        self.held: list[Exchange] = []
        self.lock, self.running, self.last_event, self.is_over = threading.Lock(), 0, 0.0, False

    def __call__(self, exchange: Exchange, forward: Forward) -> Response:
        with self.lock:
            self.held.append(exchange)
            self.running += 1
            trip = len(self.trips)
        try:
            response = forward()
        finally:
            with self.lock:
                self.running -= 1
                self.last_event = time.monotonic()
        while len(self.trips) == trip and not self.is_over:
            time.sleep(0.005)
            with self.lock:
                if len(self.trips) == trip and not self.running and time.monotonic() > self.last_event + QUIET:
                    self.trips.append(self.held)
                    self.held = []
        return response


def measure(proxy: Proxy, call: Callable[[], T]) -> tuple[T, Cost]:
    proxy.settle()
    lockstep, start = _Lockstep(), len(proxy.log)
    with proxy.intercepting(lockstep):
        try:
            result = call()
            trips = [*lockstep.trips]
        finally:
            lockstep.is_over = True
    proxy.settle()
    return result, Cost(trips, proxy.log[start:])

"""Interceptors for the proxy: what can happen around one request."""

import threading
import time
from collections.abc import Callable

from .proxy import Exchange, Forward, Interceptor
from .server import Response

GATEWAY_TIMEOUT = Response(504, b"<html><h1>504 Gateway Time-out</h1></html>", [("Content-Type", "text/html")])


def before(action: Callable[[], object]) -> Interceptor:
    def intercept(_: Exchange, forward: Forward) -> Response:
        action()
        return forward()

    return intercept


def after(action: Callable[[], object]) -> Interceptor:
    """Once the shop has done the work, and before the gateway hears of it."""

    def intercept(_: Exchange, forward: Forward) -> Response:
        response = forward()
        action()
        return response

    return intercept


def lost(_: Exchange, __: Forward) -> Response:
    """The web server gives up, and PHP never does the work."""
    time.sleep(1.2)
    return GATEWAY_TIMEOUT


class Late:
    """The web server gives up, and PHP does the work 1.5 seconds later."""

    def __init__(self) -> None:
        self.done = threading.Event()

    def __call__(self, exchange: Exchange, forward: Forward) -> Response:
        def work() -> None:
            forward()
            self.done.set()

        response = lost(exchange, forward)
        threading.Timer(1.5, work).start()
        return response

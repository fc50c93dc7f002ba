"""Stands between gateway and shop. It logs each request, and lets a test step in."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .server import Request, Response, Server
from .web import send

ORDER, ADD, REGISTER = "POST /checkout/order", "POST /checkout/cart/line-item", "POST /account/register"
FIND_ORDER = "POST /order"
HOP_HEADERS = {"host", "connection", "content-length", "transfer-encoding", "keep-alive"}


@dataclass
class Exchange:
    request: Request
    began: float
    ended: float = math.inf
    status: int | None = None

    @property
    def route(self) -> str:
        return f"{self.request.method} {self.request.target.partition('?')[0].removeprefix('/store-api')}"

    @property
    def token(self) -> str | None:
        return self.request.headers["sw-context-token"]

    def overlaps(self, other: "Exchange") -> bool:
        return self.began < other.ended and other.began < self.ended

    def __repr__(self) -> str:
        return f"{self.route} [{(self.token or '-')[:6]}] {self.status}"


Forward = Callable[[], Response]
# Decides when a request reaches the shop, if at all, and what the gateway hears.
Interceptor = Callable[[Exchange, Forward], Response]


class Proxy(Server):
    def __init__(self, shop_url: str):
        self.shop_url = shop_url
        self.log: list[Exchange] = []
        self._interceptor: Interceptor | None = None
        super().__init__()

    def answer(self, request: Request) -> Response:
        exchange = Exchange(request, time.monotonic())
        self.log.append(exchange)

        def forward() -> Response:
            headers = {name: value for name, value in request.headers.items() if name.lower() not in HOP_HEADERS}
            answer = send(request.method, self.shop_url + request.target, request.body or None, headers)
            kept = [(name, value) for name, value in answer.headers.items() if name.lower() not in HOP_HEADERS]
            return Response(answer.status, answer.body, kept)

        try:
            interceptor = self._interceptor
            response = interceptor(exchange, forward) if interceptor else forward()
            exchange.status = response.status
            return response
        finally:
            exchange.ended = time.monotonic()

    @contextmanager
    def intercepting(self, interceptor: Interceptor) -> Iterator[None]:
        self._interceptor = interceptor
        try:
            yield
        finally:
            self._interceptor = None

    @contextmanager
    def once(self, route: str, interceptor: Interceptor, token: str | None = None) -> Iterator[None]:
        """Intercepts the first request to `route`, which has to come inside the block."""
        waiting = [interceptor]

        def choose(exchange: Exchange, forward: Forward) -> Response:
            is_it = waiting and exchange.route == route and token in (None, exchange.token)
            return waiting.pop()(exchange, forward) if is_it else forward()

        with self.intercepting(choose):
            yield
        assert not waiting, f"the gateway sent no {route}"

    def sent(self, route: str) -> list[Exchange]:
        return [exchange for exchange in self.log if exchange.route == route]

    def settle(self, quiet: float = 0.5) -> None:
        """Waits until the gateway has sent nothing for `quiet` seconds: it tidies up after it has answered."""
        since = time.monotonic()
        while time.monotonic() < max([since, *(exchange.ended for exchange in self.log)]) + quiet:
            assert time.monotonic() < since + 120, f"the gateway does not come to rest: {self.log[-5:]}"
            time.sleep(0.02)

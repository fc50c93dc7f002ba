"""Orders whose outcome the gateway does not learn."""

import time
from dataclasses import dataclass

from . import faults
from .data import GIFT, MUG
from .proxy import ORDER
from .stage import Assistant, Stage
from .store import WebShop
from .web import Json

WRITE_TIMEOUT = 12
TIMEOUTS = {"TIMEOUT": "10s", "WRITE_TIMEOUT": f"{WRITE_TIMEOUT}s"}
# How long after `writeTimeout` an order that is not found counts as not placed.
GRACE = 300


@dataclass
class Doubt:
    assistant: Assistant
    checkout: Json
    sent: float

    def wait(self, seconds: float) -> None:
        time.sleep(max(0, self.sent + seconds - time.monotonic()))


class Doubts:
    """For a guest and a customer, an order that never reached PHP. For another guest, one that nobody can look up."""

    def __init__(self, stage: Stage):
        self.stage = stage
        self.lost = {role: self._send(stage.assistant(role), faults.lost) for role in ("guest", "customer")}
        self.hidden = self._send(stage.guest(), self._order_and_log_out)

    def _send(self, assistant: Assistant, fault) -> Doubt:
        checkout = assistant.checkout({MUG: 2}, GIFT)
        with self.stage.proxy.once(ORDER, fault):
            assistant.client.call("complete_checkout", id=checkout["id"])
        return Doubt(assistant, checkout, time.monotonic())

    def _order_and_log_out(self, exchange, forward):
        forward()
        WebShop(self.stage.shop.url, token=exchange.token).call("POST", "/account/logout")
        return faults.lost(exchange, forward)

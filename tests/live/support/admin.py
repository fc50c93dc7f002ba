"""The shop's Admin API. Nothing else reads the suite's environment variables."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .web import Json, send_json

URL, USER, PASSWORD = "SHOPWARE_LIVE_URL", "SHOPWARE_LIVE_USER", "SHOPWARE_LIVE_PASSWORD"
CONFIRMATION = "SHOPWARE_LIVE_MAY_WRITE_TO"
# The shop's tokens last ten minutes.
TOKEN_SECONDS = 240


def objection() -> str | None:
    """The confirmation repeats the URL, so that one left in a shell does not extend to another shop."""
    if missing := [name for name in (URL, USER, PASSWORD) if not os.environ.get(name)]:
        return f"Set {', '.join(missing)}. See tests/live/README.md."
    if os.environ.get(CONFIRMATION) != os.environ[URL]:
        return (
            "This creates products, customers and orders, and changes settings. "
            f"If the shop is disposable, confirm with {CONFIRMATION}={os.environ[URL]}"
        )
    return None


class Admin:
    def __init__(self) -> None:
        if reason := objection():
            raise SystemExit(reason)
        self.url = os.environ[URL].rstrip("/")
        self._token, self._renew_at = "", 0.0
        self.version: str = self.call("GET", "/_info/version")["version"]

    @property
    def has_cart_hash(self) -> bool:
        return [int(part) for part in self.version.split(".")[:3]] >= [6, 6, 5]

    def authorization(self) -> dict[str, str]:
        if time.monotonic() >= self._renew_at:
            login = {"username": os.environ[USER], "password": os.environ[PASSWORD]}
            grant = {"grant_type": "password", "client_id": "administration", "scopes": "write"}
            self._token = send_json("POST", f"{self.url}/api/oauth/token", grant | login).json()["access_token"]
            self._renew_at = time.monotonic() + TOKEN_SECONDS
        return {"Authorization": f"Bearer {self._token}"}

    def call(self, method: str, path: str, body: Any = None) -> Any:
        return send_json(method, f"{self.url}/api{path}", body, self.authorization()).json()

    def find(self, entity: str, where: Json, including: str = "") -> list[Json]:
        """`including` names associations, such as `lineItems deliveries.shippingMethod`."""
        associations: Json = {}
        for path in including.split():
            level = associations
            for name in path.split("."):
                level = level.setdefault(name, {"associations": {}})["associations"]
        filters = [{"type": "equals", "field": field, "value": value} for field, value in where.items()]
        criteria = {"filter": filters, "associations": associations, "limit": 100}
        rows: list[Json] = self.call("POST", f"/search/{entity.replace('_', '-')}", criteria)["data"]
        return rows

    def one(self, entity: str, **where: Any) -> Json:
        rows = self.find(entity, where)
        assert rows, f"the shop has no {entity} with {where}"
        return rows[0]

    def save(self, entity: str, *rows: Json) -> None:
        self.call("POST", "/_action/sync", [{"entity": entity, "action": "upsert", "payload": rows}])

    def delete(self, entity: str, *keys: Json) -> None:
        self.call("POST", "/_action/sync", [{"entity": entity, "action": "delete", "payload": keys}])

    def transition(self, entity: str, row_id: str, *actions: str) -> None:
        for action in actions:
            self.call("POST", f"/_action/{entity}/{row_id}/state/{action}", {"sendMail": False})

    @contextmanager
    def country_with(self, iso: str, **settings: Any) -> Iterator[None]:
        """Countries belong to the whole shop, so the settings are put back."""
        country = self.one("country", iso=iso)
        before = {name: country[name] for name in settings}
        for name in {"companyTax", "customerTax"} & {*before}:
            before[name] = {key: before[name][key] for key in ("enabled", "currencyId", "amount")}
        self.save("country", {"id": country["id"], **settings})
        try:
            yield
        finally:
            self.save("country", {"id": country["id"], **before})

"""A commerce platform, which hosts its profile on loopback and calls UCP's REST binding."""

import json
import uuid

from .server import Request, Response, Server
from .web import Json, send_json

CAPABILITIES = ["cart", "checkout", "fulfillment", "discount"]


class Platform(Server):
    def __init__(self, gateway: str, version: str = "2026-08-25") -> None:
        self.version = version
        services = send_json("GET", f"http://{gateway}/.well-known/ucp").json()["ucp"]["services"]
        [self.rest] = [it["endpoint"] for it in services["dev.ucp.shopping"] if it["transport"] == "rest"]
        super().__init__()

    def answer(self, request: Request) -> Response:
        capabilities = {f"dev.ucp.shopping.{name}": [{"version": self.version}] for name in CAPABILITIES}
        return Response(200, json.dumps({"ucp": {"version": self.version, "capabilities": capabilities}}).encode())

    def call(self, method: str, route: str, body: Json | None = None) -> Json:
        headers = {"UCP-Agent": f'profile="{self.url}/profile"', "Idempotency-Key": str(uuid.uuid4())}
        result: Json = send_json(method, f"{self.rest}{route}", body, headers).json()
        return result

    def cart(self, body: Json) -> Json:
        return self.call("POST", "/carts", body)

    def checkout(self, body: Json) -> Json:
        return self.call("POST", "/checkout-sessions", body)

    def update(self, checkout: Json, body: Json) -> Json:
        return self.call("PUT", f"/checkout-sessions/{checkout['id']}", body)

    def complete(self, checkout: Json) -> Json:
        return self.call("POST", f"/checkout-sessions/{checkout['id']}/complete", {"payment": {}})

"""A Store API client beside the gateway: the customer's own web shop."""

from typing import Any

from .channels import MAIN, Channel
from .data import Product
from .shop import Person
from .web import Json, send_json


def line_item(product: Product, quantity: int) -> Json:
    return {"id": product.id, "referencedId": product.id, "type": "product", "quantity": quantity}


class WebShop:
    def __init__(self, url: str, channel: Channel = MAIN, token: str | None = None):
        self.url, self.channel, self.token = url, channel, token

    def call(self, method: str, path: str, body: Json | None = None) -> Any:
        headers = {"sw-access-key": self.channel.key} | ({"sw-context-token": self.token} if self.token else {})
        answer = send_json(method, f"{self.url}/store-api{path}", body, headers)
        self.token = answer.headers["sw-context-token"] or self.token
        return answer.json()

    def log_in(self, person: Person) -> "WebShop":
        self.call("POST", "/account/login", {"email": person.email, "password": person.password})
        return self

    def add(self, product: Product, quantity: int = 1) -> None:
        self.call("POST", "/checkout/cart/line-item", {"items": [line_item(product, quantity)]})

    def basket(self) -> dict[str, int]:
        """Like any request with this token, it saves the cart. So it must not run beside a write."""
        lines = self.call("GET", "/checkout/cart")["lineItems"]
        return {
            product: sum(line["quantity"] for line in lines if line["referencedId"] == product)
            for product in {line["referencedId"] for line in lines}
        }

    def settings(self) -> dict[str, str]:
        """In the form that `PATCH /context` takes."""
        context = self.call("GET", "/context")
        return {
            "shippingAddressId": context["customer"]["activeShippingAddress"]["id"],
            "billingAddressId": context["customer"]["activeBillingAddress"]["id"],
            "shippingMethodId": context["shippingMethod"]["id"],
            "paymentMethodId": context["paymentMethod"]["id"],
        }

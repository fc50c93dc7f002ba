"""Writes the shopper tools' arguments, and reads their results."""

from .data import Product
from .web import Json


def items(lines: dict[Product, int]) -> Json:
    return {"line_items": [{"item": {"id": product.id}, "quantity": quantity} for product, quantity in lines.items()]}


def delivery(address: Json | None = None, shipping: str | None = None) -> Json:
    method: Json = {"type": "shipping"}
    if address:
        method["destinations"] = [address]
    if shipping:
        method["groups"] = [{"selected_option_id": shipping}]
    return {"fulfillment": {"methods": [method]}}


def payment(method: str, **more: Json) -> Json:
    return {"payment": {"instruments": [{"id": method, "selected": True, **more}]}}


def lines(result: Json) -> dict[str, int]:
    return {line["item"]["id"]: line["quantity"] for line in result["line_items"]}


def totals(result: Json) -> dict[str, int]:
    return {entry["type"]: entry["amount"] for entry in result["totals"]}


def total(result: Json) -> int:
    return totals(result)["total"]


def options(checkout: Json) -> dict[str, int]:
    """The price of each shipping method on offer."""
    return {option["id"]: total(option) for option in checkout["fulfillment"]["methods"][0]["groups"][0]["options"]}


def destination(checkout: Json) -> Json:
    method = checkout["fulfillment"]["methods"][0]
    addresses: list[Json] = method["destinations"]
    return next(address for address in addresses if address["id"] == method["selected_destination_id"])


def codes(result: Json) -> list[str]:
    return [message["code"] for message in result.get("messages", [])]


def errors(result: Json) -> list[Json]:
    return [message for message in result.get("messages", []) if message["type"] == "error"]


def said(result: Json, code: str) -> str:
    """The text of the messages with this code, of which there must be one."""
    assert code in codes(result), f"no `{code}` among {result.get('messages')}"
    return " ".join(message["content"] for message in result["messages"] if message["code"] == code)

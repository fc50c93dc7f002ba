"""The ways from a search to an order that live.py measures."""

import contextlib
import itertools
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rig import Json, Process, Rig, call

from tests.live.support import ucp
from tests.live.support.browser import Cookies, Page
from tests.live.support.channels import MAIN, WEB
from tests.live.support.data import EXPRESS, GIFT, HOME, MUG, SHIRT, TENT
from tests.live.support.products import FAMILIES, FAMILY_OPTIONS, variant_id
from tests.live.support.shop import Person, Shop
from tests.live.support.sign_in import sign_in
from tests.live.support.store import WebShop, line_item

# Runs one step of a journey under its name, and returns the step's result.
Step = Callable[[str, Callable[[], Any]], Any]
Journey = Callable[[Step], None]
# Makes a journey for a shop at this URL, as this customer or else as a guest.
Contender = Callable[[str, Person | None], contextlib.AbstractContextManager[Journey]]

QUERY = "wool shirt"
PRODUCT = ["id", "parentId", "translated", "name", "description", "calculatedPrice", "available", "options"]
INCLUDES = {
    "product_listing": ["elements", "total"],
    "product": PRODUCT,
    "cart": ["lineItems", "price", "deliveries", "errors", "hash"],
    "cart_line_item": ["id", "label", "quantity", "price"],
    "cart_delivery": ["shippingCosts"],
    "order": ["id", "orderNumber", "amountTotal"],
}


def unmeasured(_: str, action: Callable[[], Any]) -> Any:
    return action()


def new_address() -> Json:
    return GIFT | {"street_address": f"Weg {uuid.uuid4().hex[:8]}"}


@dataclass
class Assistant:
    """Each of its calls is a step."""

    process: Process
    step: Step
    headers: dict[str, str] = field(default_factory=dict)

    def use(self, tool: str, **arguments: object) -> Any:
        request = call(tool, arguments)
        request.headers |= self.headers
        return self.step(f"`{tool}`", lambda: request.result(self.process.port)["structuredContent"])


def serve(rig: Rig, url: str, key: str, shopper: Json) -> contextlib.AbstractContextManager[Process]:
    upstream = {"platform": "shopware", "url": url, "accessKey": key, "timeout": "30s"}
    return rig.gateway(upstream, {"shopper": shopper, "signIn": True}, {"secret": "b" * 32})


def endpoint_of(process: Process) -> str:
    return f"http://127.0.0.1:{process.port}/mcp"


def check_placed(checkout: Json) -> None:
    if checkout["status"] != "completed":
        raise RuntimeError(f"no order was placed: {checkout.get('messages')}")


def gateway(rig: Rig) -> Contender:
    @contextlib.contextmanager
    def start(url: str, customer: Person | None) -> Iterator[Journey]:
        with serve(rig, url, MAIN.key, {"placeOrders": True}) as process:
            headers = sign_in(endpoint_of(process), customer) if customer else {}

            def journey(step: Step) -> None:
                use = Assistant(process, step, headers).use
                use("search_catalog", catalog={"query": QUERY})
                use("get_product", catalog={"id": SHIRT.id})
                cart = use("create_cart", cart=ucp.items({MUG: 1, TENT: 1}))["id"]
                use("update_cart", id=cart, cart=ucp.items({MUG: 2, TENT: 1}))
                buyer = {} if customer else {"buyer": Person().as_buyer}
                checkout = use("create_checkout", checkout={"cart_id": cart} | buyer | ucp.delivery(HOME))["id"]
                use("update_checkout", id=checkout, checkout=ucp.delivery(new_address(), EXPRESS))
                check_placed(use("complete_checkout", id=checkout))

            yield journey

    return start


def variants(count: int, quantity: int = 1) -> Json:
    """Lines from families of 150 variants each."""
    labels = itertools.product(*FAMILY_OPTIONS.values())
    ids = [variant_id(family, *it) for family, it in zip(itertools.cycle(FAMILIES), itertools.islice(labels, count))]
    return {"line_items": [{"item": {"id": it}, "quantity": quantity} for it in ids]}


def with_pages(rig: Rig, shop: Shop, lines: int) -> Contender:
    """A cart of so many lines is handed to the storefront, and another is ordered on the gateway's page."""

    @contextlib.contextmanager
    def start(url: str, customer: Person | None) -> Iterator[Journey]:
        in_shop = {"checkout": "shop", "storefrontUrl": WEB.domain(shop.url)}
        with serve(rig, url, MAIN.key, {}) as ordering, serve(rig, url, WEB.key, in_shop) as handing_off:

            def journey(step: Step) -> None:
                cookies: Cookies = {}
                assistant, details = Assistant(ordering, step), ucp.delivery(HOME)
                if customer:
                    assistant.headers = step("Sign-in", lambda: sign_in(endpoint_of(ordering), customer, cookies))
                else:
                    details["buyer"] = Person().as_buyer
                use = assistant.use
                use("lookup_catalog", catalog={"ids": [it["item"]["id"] for it in variants(lines)["line_items"]]})
                cart = use("create_cart", cart=variants(lines))["id"]
                use("update_cart", id=cart, cart=variants(lines, quantity=2))
                checkout = use("create_checkout", checkout={"cart_id": cart} | details)
                page = step("A checkout's page", lambda: Page(checkout["continue_url"], cookies))
                step("Its order button", page.submit)
                check_placed(placed := use("get_checkout", id=checkout["id"]))
                use("get_order", id=placed["order"]["id"])
                if not customer:
                    link = Assistant(handing_off, unmeasured).use("create_cart", cart=variants(lines))["continue_url"]
                    step("Its button, until the storefront's page", step("A cart's page", lambda: Page(link)).submit)

            yield journey

    return start


def minimal_client(shop: Shop) -> Contender:
    """The fewest requests that reach the same order, one after the other.

    It knows all ids beforehand, prices only the chosen shipping method, and checks no login. It takes a customer's own
    basket and context, and puts nothing back.
    """

    @contextlib.contextmanager
    def start(url: str, customer: Person | None) -> Iterator[Journey]:
        token = WebShop(url).log_in(customer).token if customer else None

        def journey(step: Step) -> None:
            web, buyer = WebShop(url, token=token), customer or Person()

            def send(path: str, method: str = "POST", /, **body: object) -> Any:
                return web.call(method, path, {"includes": INCLUDES, **body})

            def quote(**settings: object) -> Any:
                send("/context", "PATCH", countryId=shop.countries["DE"], **settings)
                return send("/checkout/cart")

            def start_checkout() -> None:
                quote()
                send("/shipping-method?onlyAvailable=1")
                send("/payment-method?onlyAvailable=1")
                if customer:
                    send("/account/list-address")

            def order(cart: Json) -> None:
                address = shop.address_form(buyer, new_address())
                if customer:
                    send("/context", "PATCH", shippingAddressId=send("/account/address", **address)["id"])
                else:
                    guest = {"guest": True, "email": buyer.email, "storefrontUrl": MAIN.domain(shop.url)}
                    send("/account/register", **guest | address | {"billingAddress": address})
                send("/handle-payment", orderId=send("/checkout/order", hash=cart.get("hash", ""))["id"])

            family = [{"type": "equals", "field": "parentId", "value": SHIRT.id}]
            lines = "/checkout/cart/line-item"
            step("`search_catalog`", lambda: send("/search", **{"search": QUERY, "no-aggregations": True}))
            step("`get_product`", lambda: send("/product", filter=family, associations={"options": {}}))
            step("`create_cart`", lambda: send(lines, items=[line_item(MUG, 1), line_item(TENT, 1)]))
            step("`update_cart`", lambda: send(lines, "PATCH", items=[{"id": MUG.id, "quantity": 2}]))
            step("`create_checkout`", start_checkout)
            cart = step("`update_checkout`", lambda: quote(shippingMethodId=EXPRESS))
            step("`complete_checkout`", lambda: order(cart))

        yield journey

    return start

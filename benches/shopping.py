"""CPU per shopper tool, in front of the sample shop. Calls come one at a time, each on a new connection."""

import re
import statistics
import time
from collections import defaultdict
from collections.abc import Callable

from rig import LOAD_CPU, Json, Process, Rig, call, free_port, print_head, print_row

JOURNEYS = 15
ACCESS_KEY = "SWSCSAMPLESHOPHEADLESS0001"
BUYER = {"email": "gustav@example.com", "first_name": "Gustav", "last_name": "Gast"}
ADDRESS = {"street_address": "Weg 1", "postal_code": "12345", "address_locality": "Ort", "address_country": "DE"}

Caller = Callable[[str, Json], Json]


def run(rig: Rig) -> None:
    columns: dict[str, dict[str, float]] = {}
    for platform, settings in [("shopware", {"accessKey": ACCESS_KEY}), ("spryker", {})]:
        for size in [1, 10]:
            port = free_port()
            with rig.process([rig.binary, "demo", "--listen", f"127.0.0.1:{port}"], port, LOAD_CPU):
                upstream = {"platform": platform, "url": sample_shop_url(rig, port)} | settings
                with rig.gateway(upstream, {"shopper": {"placeOrders": True}}, {"secret": "b" * 32}) as gateway:
                    columns[f"{platform.title()}, {size}"] = measure(gateway, size)
    print_head("CPU µs for 1 and for 10 products", *columns)
    for tool in next(iter(columns.values())):
        print_row(f"`{tool}`", *(f"{costs[tool]:.0f}" for costs in columns.values()))


def sample_shop_url(rig: Rig, demo_port: int) -> str:
    while not (found := re.search(r"sample shop at (\S+)\n", (rig.folder / f"{demo_port}.log").read_text())):
        time.sleep(0.05)
    return found[1]


def measure(gateway: Process, size: int) -> dict[str, float]:
    costs = defaultdict(list)

    def timed(tool: str, arguments: Json) -> Json:
        before = gateway.cpu_nanoseconds()
        content: Json = call(tool, arguments).result(gateway.port)["structuredContent"]
        time.sleep(0.002)
        costs[tool].append((gateway.cpu_nanoseconds() - before) / 1000)
        return content

    for _ in range(JOURNEYS):
        journey(timed, size)
    return {tool: statistics.median(samples) for tool, samples in costs.items()}


def journey(use: Caller, size: int) -> None:
    categories = [category["id"] for category in use("list_categories", {})["categories"][:5]]
    search = {"filters": {"categories": categories}, "pagination": {"limit": size}}
    products = use("search_catalog", {"catalog": search})["products"]
    use("lookup_catalog", {"catalog": {"ids": [product["id"] for product in products]}})
    use("get_product", {"catalog": {"id": products[0]["id"]}})

    def lines(quantity: int) -> list[Json]:
        return [{"item": {"id": product["variants"][0]["id"]}, "quantity": quantity} for product in products]

    cart = use("create_cart", {"cart": {"line_items": lines(2)}})["id"]
    use("update_cart", {"id": cart, "cart": {"line_items": lines(1)}})
    use("get_cart", {"id": cart})
    use("cancel_checkout", {"id": use("create_checkout", {"checkout": {"cart_id": cart}})["id"]})
    checkout = use("create_checkout", {"checkout": {"cart_id": cart}})["id"]
    details = {"buyer": BUYER, "fulfillment": {"methods": [{"type": "shipping", "destinations": [ADDRESS]}]}}
    use("update_checkout", {"id": checkout, "checkout": details})
    use("get_checkout", {"id": checkout})
    use("get_order", {"id": use("complete_checkout", {"id": checkout})["order"]["id"]})
    use("cancel_cart", {"id": cart})

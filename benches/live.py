#!/usr/bin/env python3
"""Requests, round trips and time on a real Shopware: beside a minimal Store API client, and by the size of the cart.

Takes the shop as tests/live does, and writes to it in the same way: see tests/live/README.md.
Counts come from a journey through a proxy, and times from journeys without one. Caches are warm for both.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT))

from journeys import Contender, gateway, minimal_client, unmeasured, with_pages  # noqa: E402
from rig import Rig, print_head, print_row  # noqa: E402

from tests.live.support.products import create_large_families  # noqa: E402
from tests.live.support.proxy import Proxy  # noqa: E402
from tests.live.support.shop import Person, Shop  # noqa: E402
from tests.live.support.trips import Cost, measure  # noqa: E402

# Seconds between steps, in which the gateway tidies up.
PAUSE = 0.4
LINES = [2, 20]


def count(shop: Shop, contender: Contender, customer: Person | None) -> dict[str, Cost]:
    costs: dict[str, Cost] = {}

    def step(tool: str, action: Callable[[], Any]) -> Any:
        result, costs[tool] = measure(proxy, action)
        return result

    proxy = Proxy(shop.url)
    with proxy, contender(proxy.url, customer) as journey:
        journey(unmeasured)
        journey(step)
    return costs


def clock(shop: Shop, contender: Contender, customer: Person | None, journeys: int) -> dict[str, float]:
    """The median in milliseconds."""
    samples = defaultdict(list)

    def step(tool: str, action: Callable[[], Any]) -> Any:
        time.sleep(PAUSE)
        start = time.perf_counter()
        result = action()
        samples[tool].append((time.perf_counter() - start) * 1000)
        return result

    with contender(shop.url, customer) as journey:
        journey(unmeasured)
        for _ in range(journeys):
            journey(step)
        time.sleep(PAUSE)
    return {tool: statistics.median(times) for tool, times in samples.items()}


def compare(shop: Shop, contenders: list[Contender], journeys: int) -> None:
    """Prints requests, round trips and milliseconds of each contender."""
    for role in ["Guest", "Customer"]:
        results = []
        for contender in contenders:
            customer = shop.new_customer() if role == "Customer" else None
            results.append((count(shop, contender, customer), clock(shop, contender, customer, journeys)))
        for name in results[0][0]:
            figures = [(len(costs[name].requests), len(costs[name].trips), times[name]) for costs, times in results]
            print_row(name, role, *(round(figure) for each in figures for figure in each))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=["tools", "sizes"], help="measure only this")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/dist/shopmcp", help="the gateway to measure")
    parser.add_argument("--journeys", type=int, default=11, help="how many to take the median of")
    options = parser.parse_args()
    if not options.binary.is_file():
        sys.exit(f"There is no {options.binary}. Build it with: cargo build --profile dist")
    shop = Shop()

    print(f"Shopware {shop.admin.version}, with three shipping and three payment methods. ", end="")
    print(f"Times are medians of {options.journeys}. Requests include those after the answer.")
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(options.binary.resolve(), Path(folder), seconds=0)
        if options.table != "sizes":
            print_head("Tool", "Buyer", "Requests", "Round trips", "ms", "Minimal client: requests", "Trips", "ms")
            compare(shop, [gateway(rig), minimal_client(shop)], options.journeys)
        if options.table != "tools":
            create_large_families(shop.admin)
            print_head("Step", "Buyer", *(it for lines in LINES for it in (f"{lines} lines: requests", "Trips", "ms")))
            compare(shop, [with_pages(rig, shop, lines) for lines in LINES], options.journeys)


if __name__ == "__main__":
    main()

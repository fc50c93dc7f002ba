"""A gateway that exposes a whole OpenAPI document from ../shared, in front of a mock shop."""

import json
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import BINARY, SHARED, Gateway, MockShop

if not SHARED.is_dir():
    pytest.skip("../shared is absent", allow_module_level=True)

DOCUMENTS = sorted(path for path in (SHARED / "data/openapi").iterdir() if path.is_file())


@dataclass
class Route:
    tool: str
    method: str
    template: str


@dataclass
class Served:
    document: Path
    gateway: Gateway
    shop: MockShop
    routes: list[Route]


@contextmanager
def serve(document, folder):
    is_shopware = document.name.startswith("shopware")
    platform = {"platform": "shopware"} if is_shopware else {"platform": "rest", "php": True}
    with MockShop(lambda _: (200, "application/json", b"{}")) as shop:
        openapi = {"document": str(document), "expose": "all"}
        config = {
            "listen": "${LISTEN:-127.0.0.1:0}",
            "upstreams": {"shop": {**platform, "url": shop.url}},
            "endpoints": {"/mcp": {"upstream": "shop", "rateLimit": False, "openapi": openapi}},
        }
        file = folder / "gateway.yaml"
        file.write_text(json.dumps(config))
        table = subprocess.run(
            [BINARY, "tools", "--config", file], stdout=subprocess.PIPE, text=True, check=True
        ).stdout
        routes = [Route(*row) for row in re.findall(r"^  (\S+) +([A-Z]+) (/\S*)", table, re.MULTILINE)]
        with Gateway(file) as gateway:
            yield Served(document, gateway, shop, [it for it in routes if it.tool != "shopware-store-api-context"])

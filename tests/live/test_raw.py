"""Tools made from the shop's own OpenAPI document."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Client

from .support.data import MUG
from .support.proxy import ADD
from .support.store import WebShop, line_item

pytestmark = pytest.mark.stage(config="raw.yaml")


@pytest.fixture
def token():
    return uuid.uuid4().hex


@pytest.fixture
def client(stage, token):
    return Client(stage.gateway, "/mcp", {"sw-context-token": token})


def test_a_read_does_not_undo_an_add_beside_it(stage, client, token):
    assert client.call("addLineItem", items=[line_item(MUG, 1)]).ok
    with ThreadPoolExecutor(3) as pool:
        for _ in range(20):
            add = pool.submit(client.call, "addLineItem", items=[line_item(MUG, 1)])
            reads = [pool.submit(client.call, "readCart") for _ in range(2)]
            assert all(call.result().ok for call in [add, *reads])
    assert WebShop(stage.shop.url, token=token).basket() == {MUG.id: 21}
    log = [exchange for exchange in stage.proxy.log if exchange.token == token]
    assert not [other for add in stage.proxy.sent(ADD) for other in log if other is not add and other.overlaps(add)]


def test_create_order_promises_the_hash_only_where_the_shop_has_it(shop, client):
    tool = client.tools()["createOrder"]
    if shop.admin.has_cart_hash:
        assert "hash" in tool["inputSchema"]["properties"]
    else:
        text = json.dumps(tool)
        assert "hash" not in text or "6.6.5" in text, tool["inputSchema"]["properties"].get("hash")

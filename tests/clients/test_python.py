"""The official Python client against the demo, in every mode that it offers."""

import json
import os
import re
import subprocess

import anyio
import pytest
from mcp import Client, MCPError
from mcp.types import ToolListChangedNotification

from harness import BINARY, LEGACY, MODERN, PATIENCE

pytestmark = pytest.mark.anyio
REVISIONS = {"auto": MODERN, MODERN: MODERN, "legacy": LEGACY}
every_mode = pytest.mark.parametrize("mode", REVISIONS)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def demo():
    command, environment = [BINARY, "demo", "--listen", "127.0.0.1:0"], {**os.environ, "RUST_LOG": "warn"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(match[1] for line in process.stdout if (match := re.search(r"(http://[\d.:]+)/mcp", line)))
        finally:
            process.terminate()


async def data(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.structured_content


async def listed(client):
    return [tool.name for tool in (await client.list_tools()).tools]


@every_mode
async def test_lists_and_calls_tools(demo, mode):
    async with Client(f"{demo}/mcp", mode=mode) as client:
        assert client.protocol_version == REVISIONS[mode]
        assert "product-price" in await listed(client)
        assert await data(client, "product-price", sku="102") == {"price": 5995, "currency": "EUR"}
        # The client holds this one to its outputSchema.
        assert (await data(client, "product-availability", sku="102_1"))["availability"] is True


@every_mode
async def test_understands_errors(demo, mode):
    async with Client(f"{demo}/mcp", mode=mode) as client:
        for tool, arguments, status in [
            ("abstract-products-get", {"sku": "none"}, 404),
            ("abstract-products-get", {}, 400),
            ("product-availability", {"sku": "none"}, 404),
        ]:
            result = await client.call_tool(tool, arguments)
            assert (result.is_error, json.loads(result.content[0].text)["statusCode"]) == (True, status)
        for tool, message in [("no-such-tool", "Tool not found"), ("orders-get-collection", "Sign in as a customer")]:
            with pytest.raises(MCPError, match=message):
                await client.call_tool(tool, {})


@every_mode
async def test_reads_prompts_and_resources(demo, mode):
    async with Client(f"{demo}/mcp", mode=mode) as client:
        [resource] = (await client.list_resources()).resources
        assert "within 30 days" in (await client.read_resource(resource.uri)).contents[0].text
        prompt = await client.get_prompt("find-a-gift", {"person": "a hiker"})
        assert "gifts for a hiker" in prompt.messages[-1].content.text


async def test_enables_a_toolset_and_keeps_its_cart(demo):
    changed = anyio.Event()

    async def on_message(message):
        if isinstance(message, ToolListChangedNotification):
            changed.set()

    async with Client(f"{demo}/store-api/_mcp", mode="legacy", message_handler=on_message) as client:
        assert "addLineItem" not in await listed(client)
        await data(client, "shopware-toolset-enable", toolset="cart")
        with anyio.fail_after(PATIENCE):
            await changed.wait()
        assert "addLineItem" in await listed(client)

        product = (await data(client, "searchPage", search="pegs"))["elements"][0]["id"]
        await data(client, "addLineItem", items=[{"id": product, "referencedId": product, "type": "product"}])
        assert [line["label"] for line in (await data(client, "readCart"))["lineItems"]] == ["Tent Pegs"]


async def test_searches_and_calls_by_name(demo):
    async with Client(f"{demo}/store-api/_mcp") as client:
        hits = (await data(client, "shopware-tool-search", query="which currencies are there"))["result"]
        currencies = await data(client, "shopware-tool-call-read", name=hits[0]["tool"]["name"])
        assert "EUR" in [currency["isoCode"] for currency in currencies["items"]]

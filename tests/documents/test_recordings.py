"""What a real Shopware accepted, the gateway accepts as a tool call and passes on with the same meaning."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from documents import DOCUMENTS, serve
from harness import SHARED, Client

# Answered with 200, but not by doing what they ask.
MALFORMED = {
    "091-cart-add-no-items-key": "the line item is not inside `items`, and the shop adds nothing",
}
# They name another context's cart by its token, and a credential is never an argument.
WITH_CREDENTIAL = ["196-cart-read-by-token-parameter", "229-cart-priced-for-customer-by-token-parameter"]
# Routes that neither document describes, so that no tool stands for them.
UNDOCUMENTED = {("OPTIONS", "/context")}
# The shop serves these under both methods alike, and a document names only one.
GET_OR_POST = {"/currency", "/language", "/country", "/salutation", "/product", "/checkout/cart", "/account/customer"}
CALLER_HEADERS = ["sw-access-key", "sw-context-token", "sw-language-id", "sw-currency-id"]

RECORDINGS = {path.stem: json.loads(path.read_text()) for path in sorted(SHARED.glob("data/shopware-recordings/*"))}
SUCCESSFUL = {name for name, recording in RECORDINGS.items() if recording["response"]["status"] < 300}
ACCEPTED = sorted(SUCCESSFUL.difference(MALFORMED, WITH_CREDENTIAL))


@pytest.fixture(scope="module", params=[it for it in DOCUMENTS if "shopware" in it.name], ids=lambda it: it.stem)
def served(request, tmp_path_factory):
    with serve(request.param, tmp_path_factory.mktemp("gateway")) as served:
        served.tools = Client(served.gateway, "/mcp", {"sw-access-key": "SWSCRECORDINGS"}).tools()
        yield served


def as_php_reads(query):
    """`a[0][b]=1&c[]=2` is `{"a": [{"b": "1"}], "c": ["2"]}`."""
    root = {}
    for name, value in parse_qsl(query, keep_blank_values=True):
        *parents, last = [name.partition("[")[0], *re.findall(r"\[(.*?)\]", name)]
        node = root
        for key in parents:
            node = node.setdefault(key or str(len(node)), {})
        node[last or str(len(node))] = value

    def with_lists(node):
        if not isinstance(node, dict):
            return node
        members = {key: with_lists(value) for key, value in node.items()}
        return [*members.values()] if members and [*members] == [*map(str, range(len(members)))] else members

    return with_lists(root)


def typed(value, schema):
    """A query holds only text, where a model gives what the schema asks for."""
    if isinstance(value, str) and schema.get("type") in ("integer", "number"):
        return json.loads(value)
    if isinstance(value, str) and schema.get("type") == "boolean":
        return value in ("1", "true")
    return value


def argument_name(name):
    return re.sub(r"-(.)", lambda match: match[1].upper(), name)


def find_route(routes, method, path):
    """The route and its path arguments. Fixed segments go before variables, and the recorded method before its twin."""
    methods = {"GET", "POST"} if path in GET_OR_POST else {method}
    for route in sorted(routes, key=lambda route: (route.template.count("{"), route.method != method)):
        match = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", route.template), path)
        if match and route.method in methods:
            return route, match.groupdict()
    return None, {}


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_recorded_request_reaches_the_shop(served, name):
    recorded = RECORDINGS[name]["request"]
    url = urlsplit(recorded["path"])
    path = url.path.removeprefix("/store-api")
    route, arguments = find_route(served.routes, recorded["method"], path)
    if (recorded["method"], path) in UNDOCUMENTED:
        assert route is None
        return
    assert route, "no tool stands for this route"

    schemas = served.tools[route.tool]["inputSchema"]["properties"]

    def inputs(query, body):
        """Shopware's routes take a value from either place."""
        in_query = {key: typed(it, schemas.get(argument_name(key), {})) for key, it in as_php_reads(query).items()}
        return in_query | (body or {})

    meant = inputs(url.query, recorded["body"])
    arguments |= {argument_name(key): value for key, value in meant.items()}
    # A write needs a context. Some recordings show what the shop does without one.
    headers = {"sw-context-token": "a" * 32} | {
        key: it for key in CALLER_HEADERS if (it := recorded["headers"].get(key))
    }
    if "sw-include-seo-urls" in recorded["headers"]:
        arguments["swIncludeSeoUrls"] = True

    served.shop.seen.clear()
    reply = Client(served.gateway, "/mcp", headers).call(route.tool, **arguments)

    assert reply.ok, reply.message
    [seen] = served.shop.seen
    assert (seen.method, urlsplit(seen.target).path) == (route.method, url.path)
    assert inputs(urlsplit(seen.target).query, json.loads(seen.body or "{}")) == meant
    assert {key: seen.headers[key] for key in headers} == headers
    assert ("sw-include-seo-urls" in seen.headers) == ("sw-include-seo-urls" in recorded["headers"])


@pytest.mark.parametrize("name", WITH_CREDENTIAL)
def test_another_contexts_cart_is_out_of_reach(served, name):
    recorded = RECORDINGS[name]["request"]
    headers = {key: recorded["headers"][key] for key in ("sw-access-key", "sw-context-token")}
    served.shop.seen.clear()
    error = Client(served.gateway, "/mcp", headers).call("readCart", **recorded["body"]).error
    assert "There is no argument `token`" in error["message"]
    assert served.shop.seen == []

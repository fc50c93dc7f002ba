"""Real shops' OpenAPI documents load unedited, into tools that clients accept."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from documents import DOCUMENTS, serve
from harness import Client

MAX_TOOL_BYTES = 32_000
# Shopware's own MCP endpoint, and a file upload.
NO_TOOL = {("POST", "/_mcp"), ("DELETE", "/_mcp"), ("POST", "/customized-products/upload")}
# Keywords whose value is a schema or a list of them, and those that hold schemas by name.
APPLICATORS = {"items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
NAMED = {"properties", "patternProperties", "dependentSchemas", "$defs"}


@pytest.fixture(scope="module", params=DOCUMENTS, ids=lambda document: document.name)
def served(request, tmp_path_factory):
    with serve(request.param, tmp_path_factory.mktemp("gateway")) as served:
        yield served


@pytest.fixture(scope="module")
def tools(served):
    tools = (
        Client(served.gateway, "/mcp", {"sw-access-key": "SWSCDOCUMENTS"})
        .send("tools/list", {})
        .message["result"]["tools"]
    )
    assert tools
    return tools


def subschemas(schema):
    if isinstance(schema, list):
        for item in schema:
            yield from subschemas(item)
    elif isinstance(schema, dict):
        yield schema
        yield from subschemas([schema[keyword] for keyword in APPLICATORS & schema.keys()])
        yield from subschemas([[*schema[keyword].values()] for keyword in NAMED & schema.keys()])


def test_every_operation_becomes_a_tool(served):
    text = served.document.read_text()
    document = json.loads(text) if served.document.suffix == ".json" else yaml.safe_load(text)
    base, paths = document.get("basePath", ""), document["paths"]
    operations = {(key.upper(), base + path) for path, item in paths.items() for key in item if key != "parameters"}
    assert {(route.method, route.template) for route in served.routes} == operations - NO_TOOL


def test_names_are_portable_and_unique(tools):
    assert len({tool["name"] for tool in tools}) == len(tools)
    for tool in tools:
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool["name"])
        for argument in tool["inputSchema"]["properties"]:
            assert re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", argument), tool["name"]


def test_schemas_compile_and_have_a_flat_root(tools):
    for tool in tools:
        schema = tool["inputSchema"]
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object", tool["name"]
        assert schema.keys() <= {"type", "properties", "required", "additionalProperties"}, tool["name"]
        assert set(schema.get("required", [])) <= schema["properties"].keys(), tool["name"]


def test_schemas_have_no_references_and_no_array_without_items(tools):
    for tool in tools:
        for schema in subschemas(tool["inputSchema"]):
            assert "$ref" not in schema, tool["name"]
            assert "items" in schema or "array" not in schema.get("type", []), tool["name"]


def test_tools_are_small(tools):
    sizes = {tool["name"]: len(json.dumps(tool, separators=(",", ":"), ensure_ascii=False).encode()) for tool in tools}
    assert {name: size for name, size in sizes.items() if size >= MAX_TOOL_BYTES} == {}


def test_tools_are_described_and_annotated(tools):
    for tool in tools:
        assert tool["title"] and tool["description"], tool["name"]
        assert {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"} <= tool["annotations"].keys()

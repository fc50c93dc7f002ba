"""CPU per request for each feature, on a usual input and on a far larger one."""

import base64
import json
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import shop
from rig import LEGACY, LOAD_CPU, Json, Request, Rig, call, free_port, print_head, print_row, rpc

GET_PRODUCT = call("getProduct", shop.ARGUMENTS)


@dataclass
class Case:
    name: str
    endpoint: Json
    request: Request
    upstream: Json = field(default_factory=dict)
    settings: Json = field(default_factory=dict)
    in_session: bool = False


def run(rig: Rig, upstream: shop.Shop, only: str) -> None:
    print_head("Request", "CPU µs")
    redis_port = free_port()
    with rig.process(["redis-server", "--port", str(redis_port), "--save", ""], redis_port, LOAD_CPU):
        for case in (case for case in cases(rig, upstream, redis_port) if only in case.name):
            settings = {"platform": "rest", "url": upstream.url} | case.upstream
            with rig.gateway(settings, case.endpoint, case.settings) as gateway:
                request = in_session(case.request, gateway.port) if case.in_session else case.request
                print_row(case.name, f"{rig.load(gateway, request).cpu_us:.0f}")


def cases(rig: Rig, upstream: shop.Shop, redis_port: int) -> Iterator[Case]:
    small, legacy_call = shop.endpoint(rig, "1 KB"), call("getProduct", shop.ARGUMENTS, version=LEGACY)
    progressive, redis = {"discovery": "progressive"}, {"redis": f"redis://127.0.0.1:{redis_port}"}
    yield Case("Call, 1 KB", small, GET_PRODUCT)
    yield Case("… with a log line each", small, GET_PRODUCT, settings={"log": {"level": "info"}})
    yield Case("… among 5,000 tools", shop.endpoint(rig, "1 KB", 5000), GET_PRODUCT)
    yield Case("… in the legacy era", small, legacy_call)
    yield Case("… in a session", small | progressive, legacy_call, in_session=True)
    yield Case("… with Redis", small, GET_PRODUCT, settings=redis)
    yield Case("… with Redis, in a session", small | progressive, legacy_call, settings=redis, in_session=True)
    https = {"url": f"https://127.0.0.1:{upstream.tls_port}", "caFile": "cert.pem"}
    yield Case("… to an HTTPS shop", small, GET_PRODUCT, upstream=https)
    signed = with_headers(GET_PRODUCT, {"Authorization": f"Bearer {glue_token(rig)}"})
    yield Case("… with a verified token", small, signed, upstream={"platform": "spryker", "jwtPublicKey": "public.pem"})
    guest = with_headers(GET_PRODUCT, {"X-Anonymous-Customer-Unique-Id": "guest-@N"})
    write = small | {"tools": {"getProduct": {"annotations": {"readOnlyHint": False}}}}
    yield Case("… as a write, under its lock", write, guest, upstream={"platform": "spryker"})
    shopware = {"platform": "shopware", "accessKey": "SWSCBENCH"}
    shopper = with_headers(GET_PRODUCT, {"sw-context-token": "token-@N"})
    yield Case("… as a Shopware read, under its token's lock", small, shopper, upstream=shopware)
    yield Case("… as a Shopware read, with Redis", small, shopper, upstream=shopware, settings=redis)

    def tuned(size: str, **settings: object) -> Json:
        return shop.endpoint(rig, size) | {"tools": {"getProduct": settings}}

    for size in shop.SIZES:
        yield Case(f"Cache hit, {size}", tuned(size, cache="1h"), call("getProduct", {"sku": "SKU-1"}))
    for size in shop.SIZES:
        template = shop.route(size, "glue") + "/{sku}"
        operation = {"type": "GetCollection", "uriTemplate": template, "mcp": {"name": "all"}}
        rig.write("glue/products.resource.yml", {"resource": {"name": "Products", "operations": [operation]}})
        endpoint = {"resources": ["glue"], "maxResultBytes": "2MB"}
        request = call("all", {"sku": "SKU-@N"})
        yield Case(f"Glue flattening with `included`, {size}", endpoint, request, upstream={"platform": "spryker"})
    for size in list(shop.SIZES)[1:]:
        select = {"total": "$.total", "names": "$.elements[*].name"}
        yield Case(f"`select` of one field per item, {size}", tuned(size, select=select), GET_PRODUCT)
        yield Case(f"Cut to a tenth, {size}", tuned(size, maxResultBytes=shop.SIZES[size] // 10), GET_PRODUCT)
    for tools in [100, 5000]:
        endpoint = shop.endpoint(rig, "1 KB", tools)
        yield Case(f"`tools/list`, {tools:,} tools", endpoint, rpc("tools/list", {}))
        search = call("rest-tool-search", {"query": "show me what is in my basket, please"})
        yield Case(f"Tool search, {tools:,} tools", endpoint | progressive, search)


def with_headers(request: Request, headers: dict[str, str]) -> Request:
    return replace(request, headers=request.headers | headers)


def in_session(request: Request, port: int) -> Request:
    response, _ = rpc("initialize", {"protocolVersion": LEGACY}, version=LEGACY).send(port)
    return with_headers(request, {"Mcp-Session-Id": response.headers["Mcp-Session-Id"]})


def glue_token(rig: Rig) -> str:
    def encode(content: bytes) -> str:
        return base64.urlsafe_b64encode(content).decode().rstrip("=")

    def openssl(arguments: str, given: str = "") -> bytes:
        command = ["openssl", *arguments.split()]
        return subprocess.run(command, cwd=rig.folder, input=given.encode(), check=True, capture_output=True).stdout

    openssl("rsa -in key.pem -pubout -out public.pem")
    subject = json.dumps({"customer_reference": "DE--1"})
    claims = {"aud": "frontend", "exp": time.time() + 3600, "sub": subject, "scopes": ["customer"]}
    signed = ".".join(encode(json.dumps(part).encode()) for part in [{"typ": "JWT", "alg": "RS256"}, claims])
    return f"{signed}.{encode(openssl('dgst -sha256 -sign key.pem', signed))}"

"""A shop that costs next to nothing: nginx serving made-up answers of given sizes, and documents that describe it."""

import contextlib
import json
import random
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rig import LOAD_CPU, Json, Rig, free_port

SIZES = {"1 KB": 1_024, "32 KB": 32_768, "1 MB": 1_048_576}
NOUNS = ["cart", "product", "order", "wishlist", "address", "voucher", "review", "category", "invoice", "quote"]
WORDS = ["alpine", "tent", "steel", "kettle", "light", "größe", "with", "for", "outdoor", "the", "durable", "and"]
ARGUMENTS = {"sku": "SKU-@N", "currency": "EUR", "limit": 24}


@dataclass
class Shop:
    port: int
    tls_port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def product(number: int) -> Json:
    """Short keys and values, as shops send them: about one byte in seven needs escaping."""
    rng = random.Random(number)
    return {
        "sku": f"SKU-{number}",
        "name": " ".join(rng.choices(WORDS, k=3)).title(),
        "description": " ".join(rng.choices(WORDS, k=rng.randint(4, 14))),
        "price": {"gross": rng.randint(100, 99_999) / 100, "currency": "EUR", "tiers": []},
        "available": rng.random() < 0.9,
        "stock": rng.randint(0, 500),
        "ean": None,
        "tags": rng.sample(WORDS, 2),
        "image": f"https://shop.example/media/{rng.getrandbits(48):x}.jpg",
    }


def product_list(count: int) -> Json:
    return {"total": count, "elements": [product(number) for number in range(count)]}


def glue_list(count: int) -> Json:
    def resource(kind: str, number: int, attributes: Json) -> Json:
        links = {"self": f"https://glue.example/{kind}/{number}"}
        return {"type": kind, "id": str(number), "attributes": attributes, "links": links}

    def related(number: int) -> Json:
        return {"relationships": {"prices": {"data": [{"type": "prices", "id": str(number)}]}}}

    return {
        "data": [resource("products", number, product(number)) | related(number) for number in range(count)],
        "included": [resource("prices", number, product(number)["price"]) for number in range(count)],
    }


def sized(document: Callable[[int], Json], size: int) -> str:
    """As many items as fit, and a padding that makes it `size` bytes."""

    def encode(value: Json) -> str:
        return json.dumps(value, separators=(",", ":")).replace("/", "\\/")

    count = max(1, size * 200 // len(encode(document(200))))
    while len(text := encode(document(count) | {"meta": ""})) > size:
        count -= 1 + count // 500
    return text[:-2] + "x" * (size - len(text)) + '"}'


def openapi(tools: int, route: str) -> Json:
    """`getProduct` on `route`, among others."""
    parameters = [
        {"name": "sku", "in": "path", "required": True, "schema": {"type": "string"}},
        {"name": "currency", "in": "query", "schema": {"type": "string", "enum": ["EUR", "CHF"]}},
        {"name": "limit", "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": 100}},
    ]

    def operation(name: str, noun: str, description: str) -> Json:
        responses = {"200": {"description": "The answer"}}
        described = {"operationId": name, "tags": [noun], "description": description}
        return {"get": described | {"parameters": parameters, "responses": responses}}

    paths = {}
    for number in range(tools - 1):
        noun = NOUNS[number % len(NOUNS)]
        description = f"Reads the {noun} of a customer. {product(number)['description']}"
        paths[f"/{noun}{number}/{{sku}}"] = operation(f"read{noun.title()}{number}", noun, description)
    paths[f"{route}/{{sku}}"] = operation("getProduct", "product", "Reads a product.")
    return {"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "paths": paths}


def route(size: str, kind: str = "plain") -> str:
    return f"/{kind}-{SIZES[size]}"


def endpoint(rig: Rig, size: str, tools: int = 1) -> Json:
    name = f"openapi-{SIZES[size]}-{tools}.json"
    rig.write(name, openapi(tools, route(size)))
    return {"openapi": {"document": name}}


@contextlib.contextmanager
def serve(rig: Rig) -> Iterator[Shop]:
    locations = ""
    for kind, document in [("plain", product_list), ("glue", glue_list)]:
        for size, length in SIZES.items():
            rig.write(f"answers{route(size, kind)}", sized(document, length))
            locations += f"location {route(size, kind)}/ {{ try_files {route(size, kind)} =404; }}"
    locations += f"location /store-api/ {{ try_files {route('1 KB')} =404; }}"
    certificate = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=shop"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    subprocess.run(["openssl", *f"{certificate} {extensions}".split()], cwd=rig.folder, check=True, capture_output=True)
    shop = Shop(free_port(), free_port())
    server = f"""server {{
        listen 127.0.0.1:{shop.port}; listen 127.0.0.1:{shop.tls_port} ssl;
        ssl_certificate cert.pem; ssl_certificate_key key.pem;
        root answers; default_type application/json;
        sendfile on; tcp_nopush on; open_file_cache max=16; {locations} }}"""
    with rig.nginx(shop.port, server, LOAD_CPU):
        yield shop

"""One HTTP request, with no redirect, retry or proxy."""

import json
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]
# Seconds. Indexing products can be slow.
TIMEOUT = 180


@dataclass
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self) -> Any:
        """Of a request that must have succeeded."""
        assert self.status < 300, f"{self.status}: {self.body[:1500]!r}"
        return json.loads(self.body) if self.body else None


def send(method: str, url: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> Answer:
    parts = urlsplit(url)
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    with closing(connect(parts.netloc, timeout=TIMEOUT)) as connection:
        connection.request(method, parts._replace(scheme="", netloc="").geturl(), body, headers or {})
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())


def send_json(method: str, url: str, body: Any = None, headers: dict[str, str] | None = None) -> Answer:
    usual = {"Content-Type": "application/json", "Accept": "application/json"}
    return send(method, url, None if body is None else json.dumps(body).encode(), usual | (headers or {}))

"""A loopback HTTP server that answers by a method of its own."""

import json
import sys
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body or "{}")


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: list[tuple[str, str]] = field(default_factory=list)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.errors: list[BaseException] = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request: Request) -> Response:
        raise NotImplementedError

    def handle_error(self, *_: object) -> None:
        """A test's own fault in a server thread must not pass for a broken shop."""
        if (error := sys.exception()) and not isinstance(error, ConnectionError):
            self.errors.append(error)

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        if self.errors:
            raise self.errors[0]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def respond(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        response = self.server.answer(Request(self.command, self.path, self.headers, body))
        self.send_response_only(response.status)
        for name, value in [*response.headers, ("Content-Length", str(len(response.body)))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

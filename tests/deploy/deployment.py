"""Processes on free loopback ports, and plain HTTP to talk to them."""

import http.client
import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
SHOPMCP = os.environ.get("SHOPMCP", str(ROOT / "target/debug/shopmcp"))
TOKEN = "an-admin-token-for-tests"
# Not the address of nginx, which the gateway trusts.
CLIENT = "127.0.0.2"


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self) -> Any:
        return json.loads(self.text)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def opened(port: int, path: str, body: Any = None, **headers: str) -> Iterator[http.client.HTTPResponse]:
    """A GET, or a POST of `body` as JSON. In header names, `_` stands for `-`."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(http.client.HTTPConnection("127.0.0.1", port, 20, (CLIENT, 0))) as connection:
        connection.request("GET" if body is None else "POST", path, body and json.dumps(body), named)
        yield connection.getresponse()


def ask(port: int, path: str, body: Any = None, **headers: str) -> Answer:
    with opened(port, path, body, **headers) as response:
        return Answer(response.status, response.headers, response.read().decode())


def message(method: str, **params: Any) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def call(tool: str, **arguments: Any) -> dict[str, Any]:
    return message("tools/call", name=tool, arguments=arguments)


def eventually(what: str, has_happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(ConnectionError):
            if has_happened():
                return
        time.sleep(0.1)
    raise TimeoutError(f"gave up waiting until {what}")


@contextmanager
def running(port: int, *command: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    """A process, from when it listens on `port`."""

    def listens() -> bool:
        assert process.poll() is None, f"{command[0]} has ended"
        with socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command) as process:
        try:
            eventually(f"{command[0]} listens", listens)
            yield process
        finally:
            process.terminate()


def succeed(*command: str | Path, **options: Any) -> str:
    """What a command prints."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout
    return str(done.stdout)

"""nginx, php-fpm and redis-server on loopback, with two gateways in front."""

import json
import os
import shutil
import signal
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from harness import PATIENCE, Client, Gateway, free_port, is_listening, until

HERE = Path(__file__).parent


class Server:
    """A process group that listens on one port."""

    def __init__(self, port: int, folder: Path, *command: str | Path):
        self.port, self.folder, self.command = port, folder, command
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, cwd=self.folder, start_new_session=True)
        until(f"{self.command[0]} listens", lambda: self.process.poll() is not None or is_listening(self.port))
        assert self.process.poll() is None, f"{self.command[0]} did not start"

    def kill(self) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        until(f"{self.command[0]} is gone", lambda: not is_listening(self.port))


class Stack(ExitStack):
    def start(self, folder: Path, variables: dict[str, str]) -> None:
        self.folder, shop_port, php_port, redis_port = folder, free_port(), free_port(), free_port()
        values = {"SHOP_PORT": shop_port, "PHP_PORT": php_port, "SCRIPT": HERE / "shop.php", "STATE": folder}
        for name in ("nginx.conf", "php-fpm.conf"):
            text = (HERE / name).read_text()
            for key, value in values.items():
                text = text.replace(f"@{key}@", str(value))
            (folder / name).write_text(text)
        (folder / "journal").touch()

        php_fpm = max(Path("/usr/sbin").glob("php-fpm*"), default="php-fpm")
        self.php = self.serve(php_port, php_fpm, "-n", "--allow-to-run-as-root", "-p", folder, "-y", "php-fpm.conf")
        self.nginx = self.serve(shop_port, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "nginx.log")
        self.redis = self.serve(redis_port, "redis-server", "--bind", "127.0.0.1", "--port", str(redis_port))
        urls = {"SHOP": f"http://127.0.0.1:{shop_port}", "REDIS": f"redis://127.0.0.1:{redis_port}"}
        self.replicas = [
            self.enter_context(Gateway(shutil.copy(HERE / "gateway.yaml", folder / name), **urls, **variables))
            for name in ("first.yaml", "second.yaml")
        ]

    def serve(self, port: int, *command: str | Path) -> Server:
        server = Server(port, self.folder, *command)
        self.callback(server.kill)
        return server

    def shopper(self) -> list[Client]:
        """A new shopper with a context token, as a client of each replica."""
        headers = {"sw-context-token": uuid.uuid4().hex}
        return [Client(replica, "/mcp", headers) for replica in self.replicas]

    def visit(self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None) -> Any:
        """A request straight to the shop."""
        with closing(HTTPConnection("127.0.0.1", self.nginx.port, timeout=PATIENCE)) as connection:
            connection.request(method, f"/store-api{path}", json.dumps(body), headers or {})
            response = connection.getresponse()
            assert response.status == 200
            return json.load(response)

    def cart(self, client: Client) -> list[str]:
        return self.visit("GET", "/checkout/cart", headers=client.headers)["items"]

    def journal(self) -> list[list[str]]:
        """`begin` or `end`, and the id, for all the work that PHP has done."""
        return [line.split() for line in (self.folder / "journal").read_text().split("\n")[:-1]]

    def arrivals(self, item: str) -> int:
        return self.journal().count(["begin", item])

    @contextmanager
    def holding(self, item: str) -> Iterator[None]:
        """PHP does not finish its work on `item` inside this block."""
        flag = self.folder / f"hold-{item}"
        flag.touch()
        try:
            yield
        finally:
            flag.unlink()

    def await_arrival(self, item: str, count: int = 1) -> None:
        until(f"PHP works on {item}", lambda: self.arrivals(item) >= count)

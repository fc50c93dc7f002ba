"""A payment provider with a redirect, as a Shopware app whose server is on loopback.

The Admin API cannot write an app's secret, so the app is uploaded and installed like any other.
"""

import hmac
import io
import json
import secrets
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from .admin import Admin
from .browser import Cookies, Page
from .channels import MAIN
from .server import Request, Response, Server
from .web import send

APP = "ShopmcpLivePay"
MANIFEST = """<?xml version="1.0" encoding="UTF-8"?>
<manifest>
  <meta>
    <name>{app}</name><label>shopmcp live payments</label><author>shopmcp</author><copyright>shopmcp</copyright>
    <version>1.0.0</version><license>MIT</license>
  </meta>
  <setup><registrationUrl>{url}/register</registrationUrl><secret>{secret}</secret></setup>
  <payments>
    <payment-method>
      <identifier>redirect</identifier><name>Live Wallet</name>
      <pay-url>{url}/pay</pay-url><finalize-url>{url}/finalize</finalize-url>
    </payment-method>
  </payments>
</manifest>
"""


class Provider(Server):
    def __init__(self) -> None:
        self.secret, self.method = secrets.token_hex(32), ""
        # By payment link, the way back to the shop.
        self.returns: dict[str, str] = {}
        super().__init__()

    def finish(self, link: str, status: str, cookies: Cookies | None = None) -> Page:
        """The buyer is `paid` or chooses `cancel` at the provider, and is sent back through the shop."""
        assert link in self.returns, f"{link} is not a link of the provider"
        return Page(f"{self.returns[link]}&status={status}", cookies)

    def answer(self, request: Request) -> Response:
        target = urlsplit(request.target)
        if target.path == "/register":
            shop = dict(parse_qsl(target.query))
            proof = self._sign(f"{shop['shop-id']}{shop['shop-url']}{APP}".encode())
            content = {"proof": proof, "secret": self.secret, "confirmation_url": f"{self.url}/confirm"}
        elif target.path == "/pay":
            content = {"redirectUrl": f"{self.url}/wallet/{secrets.token_hex(8)}"}
            self.returns[content["redirectUrl"]] = request.json()["returnUrl"]
        elif target.path == "/finalize":
            sent = request.json()
            content = {"status": (sent.get("queryParameters") or sent["requestData"])["status"]}
        else:
            content = {}
        body = json.dumps(content).encode()
        return Response(200, body, [("Content-Type", "application/json"), ("shopware-app-signature", self._sign(body))])

    def _sign(self, content: bytes) -> str:
        return hmac.new(self.secret.encode(), content, "sha256").hexdigest()


@contextmanager
def installed(admin: Admin) -> Iterator[Provider]:
    with Provider() as provider:
        # A run that was killed has left its app.
        if admin.find("app", {"name": APP}):
            _remove(admin)
        _upload(admin, MANIFEST.format(app=APP, url=provider.url, secret=provider.secret))
        try:
            admin.call("POST", f"/_action/extension/install/app/{APP}")
            admin.call("PUT", f"/_action/extension/activate/app/{APP}")
            provider.method = admin.one("payment_method", handlerIdentifier=f"app\\{APP}_redirect")["id"]
            # The shop indexes a channel's methods only when a field of the channel itself is written.
            methods = [{"id": provider.method, "active": True}]
            admin.save("sales_channel", {"id": MAIN.id, "active": True, "paymentMethods": methods})
            yield provider
        finally:
            _remove(admin)


def _upload(admin: Admin, manifest: str) -> None:
    archive, boundary = io.BytesIO(), secrets.token_hex(16)
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr(f"{APP}/manifest.xml", manifest)
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{APP}.zip"\r\n\r\n'
    body = head.encode() + archive.getvalue() + f"\r\n--{boundary}--\r\n".encode()
    headers = admin.authorization() | {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    send("POST", f"{admin.url}/api/_action/extension/upload", body, headers).json()


def _remove(admin: Admin) -> None:
    admin.call("POST", f"/_action/extension/uninstall/app/{APP}", {})
    admin.call("DELETE", f"/_action/extension/remove/app/{APP}")

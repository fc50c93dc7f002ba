"""A browser without JavaScript."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin

from .web import send


@dataclass
class Form:
    target: str
    fields: dict[str, str] = field(default_factory=dict)
    # By name, the values of radio buttons.
    choices: dict[str, list[str]] = field(default_factory=dict)


class Page(HTMLParser):
    """Opens `url`, and follows redirects."""

    def __init__(self, url: str):
        super().__init__()
        for _ in range(10):
            self.url, self.answer = url, send("GET", url, headers={"Accept": "text/html", "Accept-Language": "en"})
            if "Location" not in self.answer.headers:
                break
            url = urljoin(url, self.answer.headers["Location"])
        self.forms: list[Form] = []
        self.links: list[str] = []
        self.text = ""
        assert self.answer.headers.get_content_type() == "text/html", (self.url, self.answer.body[:400])
        self.feed(self.answer.body.decode())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "a":
            self.links.append(urljoin(self.url, given.get("href")))
        elif tag == "form":
            self.forms.append(Form(urljoin(self.url, given.get("action"))))
        elif tag == "input" and "name" in given:
            form, name, value = self.forms[-1], given["name"], given.get("value", "")
            if given.get("type") == "radio":
                form.choices.setdefault(name, []).append(value)
            if given.get("type") not in ("radio", "checkbox") or "checked" in given:
                form.fields[name] = value

    def handle_data(self, data: str) -> None:
        if self.lasttag != "style" and data.strip():
            self.text += " ".join(data.split()) + " "

    @property
    def actions(self) -> list[str | None]:
        return [form.fields.get("action") for form in self.forms]

    def form(self, action: str | None = None) -> Form:
        """The first one is the page's main action."""
        assert self.forms and (action is None or action in self.actions), f"no form for {action} on {self}"
        return self.forms[self.actions.index(action) if action else 0]

    def post(self, action: str | None = None, **entries: str) -> str:
        """Submits a form, and returns where the browser is sent."""
        form = self.form(action)
        cookies = "; ".join(cookie.partition(";")[0] for cookie in self.answer.headers.get_all("Set-Cookie", []))
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Sec-Fetch-Site": "same-origin"}
        body = urlencode(form.fields | entries).encode()
        answer = send("POST", form.target, body, headers | ({"Cookie": cookies} if cookies else {}))
        assert answer.status == 303, (answer.status, answer.body[-600:])
        return urljoin(form.target, answer.headers["Location"])

    def submit(self, action: str | None = None, **entries: str) -> "Page":
        return Page(self.post(action, **entries))

    def __repr__(self) -> str:
        return f"<page {self.answer.status} with forms {self.actions}: {self.text}>"

"""The official MCP conformance suite, against gateway.yaml in this folder and a fixture shop."""

import json
import shutil
import signal
import struct
import subprocess
import zlib
from pathlib import Path

import pytest

from harness import LEGACY, MODERN, ROOT, Gateway, MockShop

HERE = Path(__file__).parent
SUITE = ROOT / "tests/clients/node_modules/.bin/conformance"


def one_pixel_png():
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0\0"), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


SILENT_WAV = struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 36, b"WAVEfmt ", 16, 1, 1, 8000, 8000, 1, 8, b"data", 0)
ANSWERS = {
    "/text": (200, "text/plain", b"In stock."),
    "/picture": (200, "image/png", one_pixel_png()),
    "/sound": (200, "audio/wav", SILENT_WAV),
    "/document": (200, "application/pdf", b"%PDF-1.7\n"),
    "/failure": (500, "application/json", b'{"message": "The warehouse is closed."}'),
}


@pytest.fixture
def gateway(tmp_path):
    def answer(seen):
        path = seen.target.partition("?")[0].removeprefix("/store-api")
        if path == "/tools":
            tool = f"      added_{len(shop.seen)}: {{ description: Added by the fixture., request: GET /text }}\n"
            gateway.rewrite(gateway.config.read_text() + tool)
            gateway.process.send_signal(signal.SIGHUP)
        return ANSWERS.get(path, (200, "application/json", json.dumps({"path": path}).encode()))

    config = Path(shutil.copy(HERE / "gateway.yaml", tmp_path))
    with MockShop(answer) as shop, Gateway(config, FIXTURE_URL=shop.url) as gateway:
        yield gateway


def run_suite(gateway, *options):
    """The id and the status of each check."""
    results = gateway.config.parent / "results"
    command = [SUITE, "server", "--url", f"http://{gateway.address}/mcp", "--output-dir", results, *options]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
    assert run.returncode == 0, run.stdout
    checks = [check for file in results.rglob("checks.json") for check in json.loads(file.read_text())]
    return [(check["id"], check["status"]) for check in checks]


@pytest.mark.parametrize(
    ("revision", "never_skipped"),
    [
        (MODERN, "sep-2575-server-sends-tools-list-changed-on-subscription"),
        (LEGACY, "server-accepts-multiple-post-streams"),
    ],
)
def test_required_scenarios_pass_or_are_in_the_baseline(gateway, revision, never_skipped):
    checks = run_suite(gateway, "--requirements", revision, "--expected-failures", HERE / f"baseline-{revision}.yml")
    assert (never_skipped, "SUCCESS") in checks


@pytest.mark.parametrize(
    ("revision", "scenario"),
    [
        (MODERN, "http-header-validation"),
        (MODERN, "http-custom-header-server-validation"),
        (LEGACY, "server-session-lifecycle"),
    ],
)
def test_unscored_scenario_passes(gateway, revision, scenario):
    checks = run_suite(gateway, "--spec-version", revision, "--scenario", scenario)
    assert {status for _, status in checks} - {"INFO"} == {"SUCCESS"}, checks

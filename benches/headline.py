"""CPU per call beside nginx proxying the same bytes, and optionally beside FastMCP."""

import contextlib
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import shop
from rig import MEASURED_CPU, Load, Process, Request, Rig, call, free_port, print_head, print_row

FASTMCP = "fastmcp==4.2.12"
ROUNDS = 3

Costs = dict[str, dict[str, float]]


def run(rig: Rig, upstream: shop.Shop, *, with_fastmcp: bool) -> Costs:
    """Microseconds by answer size and contender: the median of rounds in which they take turns."""
    costs: Costs = {}
    python = install_fastmcp(rig) if with_fastmcp else None
    print_head("Answer", "nginx µs", "shopmcp µs", "Ratio", "shopmcp MB", *(["FastMCP µs"] if python else []))
    for size in shop.SIZES:
        plain = Request(f"{shop.route(size)}/SKU-@N?currency=EUR&limit=24")
        tool_call = call("getProduct", shop.ARGUMENTS)
        with proxy(rig, upstream) as nginx, rig.gateway(rest(upstream), shop.endpoint(rig, size)) as gateway:
            rounds = [(rig.load(nginx, plain), rig.load(gateway, tool_call)) for _ in range(ROUNDS)]
        theirs, ours = (median_cpu([pair[side] for pair in rounds]) for side in (0, 1))
        costs[size] = {"nginx": theirs, "shopmcp": ours}
        cells = [size, f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.2f}", f"{rounds[-1][1].resident_mb:.1f}"]
        if python:
            with fastmcp(rig, python, upstream, size) as other:
                costs[size]["FastMCP"] = rig.load(other, tool_call, seconds=rig.seconds * 4).cpu_us
            cells.append(f"{costs[size]['FastMCP']:.0f}")
        print_row(*cells)
    return costs


def latency(rig: Rig, upstream: shop.Shop) -> None:
    plain = Request(f"{shop.route('1 KB')}/SKU-@N?currency=EUR&limit=24")
    print_head("One connection, 1 KB", "Median µs")
    with proxy(rig, upstream) as nginx, rig.gateway(rest(upstream), shop.endpoint(rig, "1 KB")) as gateway:
        ways = {
            "The shop itself": (Process(nginx.pid, upstream.port), plain),
            "Through nginx": (nginx, plain),
            "Through shopmcp": (gateway, call("getProduct", shop.ARGUMENTS)),
        }
        rounds = [{name: rig.load(*way, connections=1).median_us for name, way in ways.items()} for _ in range(ROUNDS)]
    for name in ways:
        print_row(name, statistics.median(medians[name] for medians in rounds))


def metrics(rig: Rig, upstream: shop.Shop) -> None:
    """The difference is small, so it takes more rounds to show."""
    endpoint, request = shop.endpoint(rig, "1 KB"), call("getProduct", shop.ARGUMENTS)
    with rig.gateway(rest(upstream), endpoint) as on, rig.gateway(rest(upstream), endpoint, {"admin": None}) as off:
        rounds = [[rig.load(gateway, request, seconds=2) for gateway in (on, off)] for _ in range(3 * ROUNDS)]
    counted, uncounted = (median_cpu([pair[side] for pair in rounds]) for side in (0, 1))
    print_head("Metrics on, µs", "Off, µs", "Cost")
    print_row(f"{counted:.1f}", f"{uncounted:.1f}", f"{counted / uncounted - 1:.1%}")


def rest(upstream: shop.Shop) -> dict[str, str]:
    return {"platform": "rest", "url": upstream.url}


def median_cpu(loads: list[Load]) -> float:
    return statistics.median(load.cpu_us for load in loads)


def proxy(rig: Rig, upstream: shop.Shop) -> contextlib.AbstractContextManager[Process]:
    """Kept connections, and buffers that hold a whole answer so that nothing goes through a file."""
    port = free_port()
    servers = f"""upstream shop {{ server 127.0.0.1:{upstream.port}; keepalive 64; keepalive_requests 100000000; }}
        server {{ listen 127.0.0.1:{port}; location / {{
            proxy_pass http://shop; proxy_http_version 1.1; proxy_set_header Connection "";
            proxy_buffer_size 64k; proxy_buffers 32 64k; proxy_max_temp_file_size 0; }} }}"""
    return rig.nginx(port, servers, MEASURED_CPU)


def install_fastmcp(rig: Rig) -> Path:
    subprocess.run([sys.executable, "-m", "venv", rig.folder / "venv"], check=True)
    python = rig.folder / "venv/bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", FASTMCP], check=True)
    return python


@contextlib.contextmanager
def fastmcp(rig: Rig, python: Path, upstream: shop.Shop, size: str) -> Iterator[Process]:
    port = free_port()
    document = rig.write("fastmcp.json", shop.openapi(1, shop.route(size)) | {"servers": [{"url": upstream.url}]})
    program = f"""
import json, fastmcp
fastmcp.settings.check_for_updates = "off"
server = fastmcp.FastMCP.from_openapi(json.load(open({str(document)!r})))
server.run("http", port={port}, stateless_http=True, json_response=True, show_banner=False, log_level="warning")"""
    with rig.process([python, "-c", program], port) as process:
        yield process

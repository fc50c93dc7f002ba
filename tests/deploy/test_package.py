"""What deploy/package makes, unpacked and run."""

import os
import re
from pathlib import Path

import pytest
from deployment import DEPLOY, ROOT, SHOPMCP, ask, call, free_port, running, succeed


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("packages")
    succeed(DEPLOY / "package", folder, env=os.environ | {"SHOPMCP": SHOPMCP})
    return folder


def assert_serves_the_demo(binary: Path) -> None:
    port = free_port()
    with running(port, binary, "demo", "--listen", f"127.0.0.1:{port}"):
        assert "Alpine Tent" in ask(port, "/shop/mcp", call("search_catalog", catalog={"query": "tent"})).text


def test_the_tarball_runs(packages: Path, tmp_path: Path) -> None:
    succeed("sha256sum", "--check", *packages.glob("*.sha256"), cwd=packages)
    succeed("tar", "-xf", *packages.glob("*.tar.gz"), "--strip-components", "1", cwd=tmp_path)
    assert (tmp_path / "deploy/nginx/locations.conf").is_file()
    assert_serves_the_demo(tmp_path / "shopmcp")
    pages = {page: re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()) for page in tmp_path.rglob("*.md")}
    assert not [link for page, links in pages.items() for link in links if not (page.parent / link).exists()]


def test_the_debian_package_has_a_unit_that_starts_its_binary(packages: Path, tmp_path: Path) -> None:
    [package] = packages.glob("*.deb")
    succeed("dpkg-deb", "--extract", package, tmp_path)
    unit = (tmp_path / "usr/lib/systemd/system/shopmcp.service").read_text()
    [binary] = set(re.findall(r"^Exec\w+=/(\S*shopmcp) ", unit, re.M))
    assert_serves_the_demo(tmp_path / binary)
    version = succeed("dpkg-deb", "--field", package, "Version").strip()
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
    assert re.match(r"libc6 \(>= 2\.\d+\)", succeed("dpkg-deb", "--field", package, "Depends"))

"""The files that need a container engine, a cluster or systemd to run, checked without."""

import re
import shutil
from pathlib import Path

import yaml
from deployment import DEPLOY, ROOT, SHOPMCP, TOKEN, succeed

# The default `writeTimeout`, and the time that the gateway then takes to hand back locks and flush.
DRAIN_SECONDS = 60 + 10
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
# `shopmcp check` connects to none of these.
VARIABLES = {
    "SHOPMCP_PUBLIC_URL": "https://shop.example.com",
    "SHOPMCP_SECRET": "s" * 32,
    "SHOPMCP_ADMIN_TOKEN": TOKEN,
    "SHOP_URL": "http://shop.invalid",
    "SW_ACCESS_KEY": "SWSCTEST",
    "REDIS_URL": "redis://redis.invalid",
}


def ports_of(config: str) -> list[int]:
    return [int(yaml.safe_load(config)[key].removeprefix("0.0.0.0:")) for key in ("listen", "admin")]


def test_the_dockerfile_copies_all_that_the_build_reads(tmp_path: Path) -> None:
    copied = [name for line in re.findall(r"^COPY (?!--)(.*) \S+$", DOCKERFILE, re.M) for name in line.split()]
    assert sorted(copied) == sorted(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
    for name in copied:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    succeed("cargo", "metadata", "--no-deps", "--format-version=1", cwd=tmp_path)

    # Cargo lists the files that went into a binary beside it.
    inputs = [Path(name).resolve() for name in Path(f"{SHOPMCP}.d").read_text().split(": ", 1)[1].split()]
    needed = {path.relative_to(ROOT).parts[0] for path in inputs if path.is_relative_to(ROOT)}
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.rs"))
    needed |= set(re.findall(r"\$CARGO_MANIFEST_DIR/([\w.-]+)", sources))
    assert {"src", "schemas", "gateway.yaml"} <= needed <= set(copied)


def test_the_image_has_a_recent_compiler_and_no_root() -> None:
    [compiler] = re.findall(r"^FROM rust:1\.(\d+)", DOCKERFILE, re.M)
    [oldest] = re.findall(r'rust-version = "1\.(\d+)', (ROOT / "Cargo.toml").read_text())
    assert int(compiler) >= int(oldest)
    # Kubernetes can verify `runAsNonRoot` only for a number.
    assert re.search(r"^USER [1-9]\d*:", DOCKERFILE, re.M)


def test_compose_gives_both_replicas_what_their_configuration_needs() -> None:
    services = yaml.safe_load((DEPLOY / "compose/compose.yaml").read_text())["services"]
    config = DEPLOY / "compose/config/gateway.yaml"
    assert yaml.safe_load(config.read_text())["redis"] == "redis://valkey:6379"
    assert "ports" not in services.pop("valkey") and len(services) == 2
    for service in services.values():
        succeed(SHOPMCP, "check", "-c", config, env={name: VARIABLES[name] for name in service["environment"]})
        assert (DEPLOY / "compose" / service["build"]["context"] / service["build"]["dockerfile"]).is_file()
        assert [int(it.rsplit(":", 1)[1]) for it in service["ports"]] == ports_of(config.read_text())
        assert all(it.startswith("127.0.0.1:") for it in service["ports"])
        assert int(service["stop_grace_period"].removesuffix("s")) >= DRAIN_SECONDS


def test_the_manifests_agree_with_each_other_and_with_the_gateway(tmp_path: Path) -> None:
    objects = {it["kind"]: it for it in yaml.safe_load_all((DEPLOY / "kubernetes/shopmcp.yaml").read_text())}
    config, pod = objects["ConfigMap"]["data"]["gateway.yaml"], objects["Deployment"]["spec"]["template"]
    (tmp_path / "gateway.yaml").write_text(config)
    succeed(SHOPMCP, "check", cwd=tmp_path, env=VARIABLES)

    [container] = pod["spec"]["containers"]
    assert {it["name"]: it["containerPort"] for it in container["ports"]} == dict(
        zip(["mcp", "admin"], ports_of(config), strict=True)
    )
    probed = [container[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")]
    assert probed == ["/healthz", "/healthz", "/readyz"]
    assert f"WORKDIR {container['volumeMounts'][0]['mountPath']}\n" in DOCKERFILE
    pause = container["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert pod["spec"]["terminationGracePeriodSeconds"] >= pause + DRAIN_SECONDS
    selectors = [objects[kind]["spec"]["selector"]["matchLabels"] for kind in ("Deployment", "PodDisruptionBudget")]
    assert [*selectors, objects["Service"]["spec"]["selector"]] == [pod["metadata"]["labels"]] * 3


def test_systemd_and_the_image_provide_a_folder_for_the_records() -> None:
    assert re.search(r"^StateDirectory=\S", (DEPLOY / "systemd/shopmcp.service").read_text(), re.M)
    [folder] = re.findall(r"^ENV STATE_DIRECTORY=(\S+)$", DOCKERFILE, re.M)
    [user] = re.findall(r"^USER (\S+)$", DOCKERFILE, re.M)
    assert re.search(rf"^COPY .*--chown={user} .* {folder}$", DOCKERFILE, re.M) and f"VOLUME {folder}\n" in DOCKERFILE
    assert f"mountPath: {folder} }}" in (DEPLOY / "kubernetes/shopmcp.yaml").read_text()


def test_systemd_accepts_the_unit_and_finds_it_confined(tmp_path: Path) -> None:
    text = (DEPLOY / "systemd/shopmcp.service").read_text()
    unit = tmp_path / "shopmcp.service"
    unit.write_text(text.replace("/usr/local/bin/shopmcp", SHOPMCP))
    assert unit.name not in succeed("systemd-analyze", "verify", unit)
    # The package depends on no other program.
    assert set(re.findall(r"^Exec\w+=(\S+)", text, re.MULTILINE)) == {"/usr/local/bin/shopmcp", "/bin/sh"}
    # An exposure of 2.0 out of 10 at most.
    succeed("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
    assert int(re.findall(r"TimeoutStopSec=(\d+)", text)[0]) >= DRAIN_SECONDS

"""The shop's data is made once. Each test gets a gateway, a proxy and people of its own."""

import os
import uuid
from contextlib import suppress

import pytest

pytest.register_assert_rewrite(f"{__package__}.support")

from .support import admin, doubts, products  # noqa: E402
from .support.data import Product  # noqa: E402
from .support.shop import Shop  # noqa: E402
from .support.stage import Stage  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("markers", "stage: the sales channel, the configuration file and its variables")
    config.addinivalue_line("markers", "provider: installs an app, whose server the shop must reach on loopback")
    config.addinivalue_line("markers", "slow: ends over five minutes after the run began")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("slow") is not None)


@pytest.fixture(scope="session")
def shop():
    if not os.environ.get(admin.URL):
        pytest.skip(f"there is no shop: {admin.URL} is not set")
    if reason := admin.objection():
        pytest.exit(reason, pytest.ExitCode.USAGE_ERROR)
    return Shop()


@pytest.fixture(scope="session", autouse=True)
def start_slow_tests(request, shop):
    """They run last, so that the others fill their wait. A failure here is reported with them alone."""
    if any("orders_in_doubt" in item.fixturenames for item in request.session.items):
        with suppress(Exception):
            request.getfixturevalue("orders_in_doubt")


@pytest.fixture(scope="session")
def orders_in_doubt(shop, tmp_path_factory):
    with Stage(shop, tmp_path_factory.mktemp("doubts"), **doubts.TIMEOUTS) as stage:
        yield doubts.Doubts(stage)


@pytest.fixture
def stage(request, shop, tmp_path):
    marker = request.node.get_closest_marker("stage")
    with Stage(shop, tmp_path, **(marker.kwargs if marker else {})) as stage:
        yield stage
        # Shown only when the test has failed.
        print(stage.report())


@pytest.fixture(params=["guest", "customer"])
def role(request):
    return request.param


@pytest.fixture
def assistant(stage, role):
    return stage.assistant(role)


@pytest.fixture
def kettle(shop):
    """A product for one test to change. Five are in stock, and no more can be sold."""
    product = Product(f"Kettle {uuid.uuid4().hex[:8]}", 3000)
    shop.admin.save("product", products.row(product, stock=5, isCloseout=True))
    yield product
    shop.admin.delete("product", {"id": product.id})

"""Each test gets a stack of its own. `@pytest.mark.gateway(NAME="value")` sets variables of gateway.yaml."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from stack import Stack

pytest.register_assert_rewrite("load")


def pytest_configure(config):
    config.addinivalue_line("markers", "gateway: variables of gateway.yaml")


@pytest.fixture
def stack(request, tmp_path):
    marker = request.node.get_closest_marker("gateway")
    with Stack() as stack:
        stack.start(tmp_path, marker.kwargs if marker else {})
        yield stack
        for replica in stack.replicas:
            # Shown only when the test has failed.
            print(replica.log.name, replica.log.read_text()[-4000:], sep="\n")


@pytest.fixture
def pool():
    with ThreadPoolExecutor(500) as pool:
        yield pool

import pytest
from browser import CHROMIUM, chromium


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("These tests need chromium on the PATH")
    with chromium() as running:
        yield running

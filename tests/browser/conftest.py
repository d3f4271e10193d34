import os
from importlib.util import find_spec

import pytest

from tests.support import lab as labs


@pytest.fixture(scope="package")
def browser():
    if not (find_spec("playwright") and labs.chromium_path()):
        reason = "needs Chromium on PATH (or in COURSE_CHROMIUM) and `pip install -r requirements-dev.txt`"
        (pytest.fail if os.environ.get("COURSE_REQUIRE_BROWSER") else pytest.skip)(reason)
    with labs.chromium() as running:
        yield running


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("lab")
    with labs.jupyterlab(browser, scratch, COURSE_HOME=str(scratch / "home"), COURSE_ANSWERS="auto") as running:
        yield running


@pytest.fixture
def lab(server):
    """JupyterLab as a newcomer has it: default settings, and no model installed."""
    yield server
    for context in server.browser.contexts:
        for page in context.pages:
            labs.close(page)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect

import os
import shutil

import pytest
from hypothesis import settings as hypothesis_settings

import helpers
from helpers import settings
from helpers.errors import CourseError
from helpers.model import catalog, engine_process, weights

hypothesis_settings.register_profile("course", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis_settings.load_profile("course")

# No test may reach a hosted model or the user's own engine, whatever the environment says.
ISOLATED = {
    "COURSE_MODEL": "",
    "COURSE_EMBEDDING_MODEL": "",
    "COURSE_ANSWERS": "recorded",
    "COURSE_STRICT": "",
    "COURSE_EXTRA_BODY": "",
    "COURSE_ENGINE_URL": "",
    "COURSE_SPENDING_CAP": "",
    "COURSE_CONTEXT_WINDOW": "",
    "OPENAI_API_KEY": "",
    "OPENAI_BASE_URL": "",
}


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    for name, value in ISOLATED.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("COURSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COURSE_PROGRESS", str(tmp_path / "progress.json"))


@pytest.fixture
def client():
    return helpers.connect()


@pytest.fixture(scope="session")
def tiny_home(tmp_path_factory):
    """A COURSE_HOME of the tests' own, with copies of the 135M and embedding models from the user's."""
    home = tmp_path_factory.mktemp("tiny-home")
    (home / "models").mkdir()
    for model in (catalog.TINY, catalog.EMBEDDING):
        try:
            weights.install(model, lambda step, done: None)
        except CourseError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))
        for file in (settings.home() / "models").glob(f"{model.name}.*"):
            shutil.copy(file, home / "models")
    yield home
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_HOME", str(home))
        engine_process.stop()


@pytest.fixture
def live(tiny_home, isolated, monkeypatch):
    """A client on the live 135M model, which is also `helpers.MODEL`."""
    monkeypatch.setenv("COURSE_HOME", str(tiny_home))
    monkeypatch.setenv("COURSE_MODEL", catalog.TINY.name)
    monkeypatch.setenv("COURSE_ANSWERS", "live")
    return helpers.connect()


def pytest_collection_modifyitems(items):
    for item in items:
        for fixture, marker in (("tiny_home", "live"), ("browser", "browser")):
            if fixture in getattr(item, "fixturenames", ()):
                item.add_marker(marker)

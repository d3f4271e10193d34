"""Installing a model, against a stand-in hub that serves a small file."""

import errno
import hashlib
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from helpers.cli import main
from helpers.errors import CourseError
from helpers.model import catalog, weights
from helpers.widgets.model_download import ModelDownload
from tests.support.lab import free_port
from tests.support.server import serving

FILE = random.Random(0).randbytes(3 << 20)
MODEL = replace(catalog.EMBEDDING, sha256=hashlib.sha256(FILE).hexdigest(), download_bytes=len(FILE))


@pytest.fixture
def hub(monkeypatch):
    state = SimpleNamespace(file=FILE, breaks_at=None, resumes=True, starts=[])

    def reply(path, headers, body):
        assert path == f"/{MODEL.repository}/resolve/{MODEL.revision}/{MODEL.file}"
        start = int(headers.get("Range", "bytes=0-")[6:-1]) if state.resumes else 0
        state.starts.append(start)
        return 206 if start else 200, {"Content-Length": len(FILE) - start}, state.file[start : state.breaks_at]

    with serving(reply) as address:
        monkeypatch.setenv("HF_ENDPOINT", address)
        yield state


def install():
    weights.install(MODEL, lambda step, done: None)
    return weights.verified_path(MODEL).read_bytes()


@pytest.mark.parametrize("resumes", [True, False])
def test_an_interrupted_download_goes_on(hub, resumes):
    hub.breaks_at = 2_500_000
    with pytest.raises(CourseError, match="goes on from where it stopped"):
        install()
    assert not weights.is_installed(MODEL)
    hub.breaks_at, hub.resumes = None, resumes
    assert install() == FILE
    assert hub.starts == [0, (2 << 20) * resumes]
    assert not list(weights.path(MODEL).parent.glob("*.download"))


def test_a_damaged_download_is_never_installed(hub):
    hub.file = FILE[::-1]
    with pytest.raises(CourseError, match="arrived damaged"):
        install()
    hub.file = FILE
    assert install() == FILE


def test_a_model_damaged_later_is_refused_and_then_repaired(hub):
    install()
    weights.path(MODEL).write_bytes(FILE[::-1])
    with pytest.raises(CourseError, match=r"damaged.*prepare"):
        weights.verified_path(MODEL)
    assert install() == FILE


def test_two_installs_at_once_download_once(hub):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: install(), range(2))) == [FILE, FILE]
    assert hub.starts == [0]


def test_too_little_room_is_said_before_downloading(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(CourseError, match=r"too full.*needs 94 MB free"):
        install()
    assert hub.starts == []


def test_a_disk_that_fills_meanwhile_keeps_the_download(hub, monkeypatch):
    def fill(source, target):
        target.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(CourseError, match="too full"):
        patch.setattr(shutil, "copyfile", fill)
        install()
    assert not weights.is_installed(MODEL)
    assert install() == FILE
    assert hub.starts == [0]


def test_no_network_is_one_message(monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    result = CliRunner().invoke(main, ["prepare"])
    assert result.exit_code == 1
    assert "Check the network" in result.output


def test_the_button_states_the_size_waits_for_a_click_and_recovers(hub, monkeypatch):
    def click():
        widget.start.click()
        while widget.bar.layout.display != "none":
            time.sleep(0.01)
        return widget.status.body

    monkeypatch.setenv("COURSE_ANSWERS", "auto")
    widget = ModelDownload()
    assert "3.5 GB" in widget.start.description
    assert hub.starts == []
    widget.models, hub.breaks_at = [MODEL], 10
    assert "try again" in click()
    hub.breaks_at = None
    assert "ready" in click()

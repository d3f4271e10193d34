"""Find, start and stop the one engine process that all of a user's notebooks share."""

import json
import os
import platform
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import httpx2
import psutil
from filelock import FileLock

from helpers import settings
from helpers.content import PACKAGE
from helpers.errors import CourseError
from helpers.model import engine_server, origins, weights
from helpers.model.catalog import ChatModel

START_SECONDS = 300
HEALTH_SECONDS = 10  # the health page is answered at once, however busy the model is
STEP_SECONDS = 120  # the metrics page waits for the batch in progress
_DETACHED = 0x08000200 if os.name == "nt" else 0  # Windows: no console, and no share in Ctrl+C


@cache
def http() -> httpx2.Client:
    # No proxy may see loopback traffic, and no idle connection may outlive its engine.
    return httpx2.Client(trust_env=False, timeout=None, limits=httpx2.Limits(max_keepalive_connections=0))


@dataclass(frozen=True)
class Engine:
    model: str
    url: str
    pid: int
    key: str = field(repr=False)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"}

    def page(self, name: str, seconds: float) -> str | None:
        """One of the engine's status pages, or None if it does not answer in time."""
        try:
            return http().get(f"{self.url}/{name}", headers=self.headers, timeout=seconds).text
        except httpx2.TransportError:
            return None

    def is_busy(self) -> bool:
        return engine_server.metric(self.page("metrics", STEP_SECONDS) or "", "requests_processing") > 0

    def is_alive(self) -> bool:
        try:
            # A stale state file may name a process number that something else now has.
            return str(state_file()) in psutil.Process(self.pid).cmdline()
        except psutil.Error:
            return False

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            if self.is_alive():
                psutil.Process(self.pid).kill()
        while self.is_alive():
            time.sleep(0.02)


def state_file() -> Path:
    user = psutil.Process().username().replace("\\", "-")  # a number, in a container whose user has no name
    return settings.home() / f"engine-{user}-{platform.node()}" / "state.json"


def running() -> Engine | None:
    try:
        engine = Engine(**json.loads(state_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return engine if engine.is_alive() else None


def stop() -> None:
    if engine := running():
        engine.kill()


def ensure(model: ChatModel) -> Engine:
    """An engine that answers and holds `model`, started if need be."""
    try:
        state_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(state_file().with_suffix(".lock")):
            engine = running()
            if engine and engine.page("health", HEALTH_SECONDS) is not None:
                if engine.model == model.name:
                    os.utime(state_file())
                    return engine
                while engine.is_busy():
                    origins.working(f"waiting for another notebook to finish with {engine.model}")
                    time.sleep(0.5)
            stop()
            return _start(model)
    except OSError as error:
        raise CourseError(
            f"Cannot start the model, because of {settings.home()}: {error.strerror}. "
            "Make room there, or set COURSE_HOME to a folder that you own."
        ) from None


def _start(model: ChatModel) -> Engine:
    origins.working(f"starting {model.name}")
    file = weights.verified_path(model)
    state_file().unlink(missing_ok=True)
    log = state_file().with_name("engine.log")
    idle_seconds = settings.number("COURSE_IDLE_SECONDS", 900)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "LLAMA_"))}
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", engine_server.__name__, model.name, file, state_file(), str(idle_seconds)],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=PACKAGE.parent,  # never the learner's folder, where a file could shadow a module
            env=environment | {"OMP_WAIT_POLICY": "passive"},  # spinning threads crawl on a busy computer
            start_new_session=True,
            creationflags=_DETACHED,
        )
    deadline = time.monotonic() + START_SECONDS
    try:
        while not (engine := running()):
            if process.poll() is not None or time.monotonic() > deadline:
                raise CourseError(
                    f"The engine for {model.name} did not start. It needs about 2 GB of free memory and a little "
                    f"free disk: close other programs and try again. Its own report is in {log}."
                )
            time.sleep(0.05)
    except BaseException:
        process.kill()
        raise
    return engine

"""A second `python start.py` beside bare `jupyter lab`, each until JupyterLab answers."""

import subprocess
import sys
import tempfile
import time
from functools import partial

import psutil

import start
from benchmarks.side_by_side import compare
from tests.support.lab import free_port, wait_until_served

ROUNDS = 7


def seconds(command: list[str]) -> float:
    port, started = free_port(), time.perf_counter()
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}"]
    quiet = subprocess.DEVNULL
    server = psutil.Popen([*command, *options], stdin=quiet, stdout=quiet, stderr=quiet)
    try:
        wait_until_served(f"http://127.0.0.1:{port}/api", server)
        return time.perf_counter() - started
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = partial(seconds, [sys.executable, start.__file__, "start", folder])
        bare = partial(seconds, [str(start.PYTHON.with_name("jupyter")), "lab", "--allow-root", folder])
        start.set_up()
        course()
        compare(ROUNDS, course=course, bare=bare)


if __name__ == "__main__":
    main()

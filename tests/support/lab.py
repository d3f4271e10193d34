"""JupyterLab in Chromium, started as a learner starts it. The benchmarks use this too."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import httpx2
import nbformat
import psutil

QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium_path():
    names = [os.environ.get("COURSE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=QUIET_CHROMIUM)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Lab:
    def __init__(self, browser, folder, url, token):
        self.browser, self.folder, self.url, self.token = browser, folder, url, token

    def open(self, name, width=1280, height=900):
        """A page on a notebook in the learner's folder, once its kernel is ready."""
        page = self.browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(60_000)
        page.goto(f"{self.url}/lab/workspaces/{uuid.uuid4().hex}/tree/{name}?token={self.token}")
        page.wait_for_function(f"{_PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")
        return page

    def run(self, *sources, **size):
        """A page on a new notebook with these cells, all run."""
        name = f"{uuid.uuid4().hex}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)
        page = self.open(name, **size)
        command(page, "notebook:run-all-cells")
        return page


_PANEL = "window.jupyterapp?.shell.currentWidget"


def command(page, name, **arguments):
    """Run one of JupyterLab's menu commands and wait for it."""
    page.evaluate("async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }", [name, arguments])


def set_theme(page, theme):
    command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
    page.wait_for_selector(f"body[data-jp-theme-name='JupyterLab {theme}']", state="attached")
    page.wait_for_selector("#jupyterlab-splash", state="detached")


def run_cell(page, cell_id, source=None):
    """Run the cell with this id, after replacing its code if `source` is given. Returns its locator."""
    index = page.evaluate(
        f"""([id, source]) => {{
            const notebook = {_PANEL}.content;
            notebook.deselectAll();
            notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id === id);
            if (source !== null) notebook.activeCell.model.sharedModel.setSource(source);
            return notebook.activeCellIndex;
        }}""",
        [cell_id, source],
    )
    command(page, "notebook:run-cell")
    return page.locator(".jp-Notebook .jp-Cell").nth(index)


def close(page):
    page.evaluate(f"async () => {{ await {_PANEL}.sessionContext.shutdown() }}")
    page.close()


@contextmanager
def jupyterlab(browser, scratch, **variables):
    """Run `llm-course start` on a folder in `scratch`, with JupyterLab's own settings kept there too."""
    port, token = free_port(), uuid.uuid4().hex
    folder, url = scratch / "my course 课程", f"http://127.0.0.1:{port}"
    # Every cell stays in the page, so that a test can find it without scrolling.
    tracker = scratch / "settings" / "@jupyterlab" / "notebook-extension" / "tracker.jupyterlab-settings"
    tracker.parent.mkdir(parents=True, exist_ok=True)
    tracker.write_text(json.dumps({"windowingMode": "none"}))
    environment = os.environ | {"JUPYTER_TOKEN": token, "COURSE_PROGRESS": "", "COURSE_MODEL": "", "COURSE_STRICT": ""}
    for name in ("JUPYTERLAB_SETTINGS", "JUPYTERLAB_WORKSPACES", "JUPYTER_CONFIG", "JUPYTER_DATA"):
        environment[f"{name}_DIR"] = str(scratch / name.rpartition("_")[2].lower())
    options = ["--no-browser", f"--port={port}", "--ip=127.0.0.1", "--expose-app-in-browser"]
    with (scratch / "server.log").open("w") as log:
        start = [sys.executable, "-m", "helpers.cli", "start", str(folder), *options]
        server = psutil.Popen(start, env=environment | variables, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
    try:
        wait_until_served(f"{url}/api", server)
        yield Lab(browser, folder, url, token)
    finally:
        server.terminate()
        server.wait(60)


def wait_until_served(url, server):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            httpx2.get(url, trust_env=False)
            return
        except httpx2.TransportError:
            time.sleep(0.05)
    raise RuntimeError(f"Nothing answered at {url}.")

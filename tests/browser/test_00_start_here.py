import json
import threading

from helpers.grading.notebooks import ANSWER_TYPE
from tests.support.lab import command, run_cell
from tests.support.server import serving


def test_a_learner_takes_the_first_lesson(lab, expect):
    page = lab.open("00_start_here.ipynb")
    command(page, "notebook:run-all-cells")
    expect(page.get_by_text("Answer recorded from smollm2-1.7b").first).to_be_attached()
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

    hint = page.get_by_text("Yours has the same shape")
    expect(hint).to_be_hidden()
    page.get_by_text("Hint 1 of 2").click()
    expect(hint).to_be_visible()
    page.get_by_text("Solution, explained").click()
    run_cell(page, "answer-make-messages", page.locator(".lc-fold pre").inner_text())
    expect(run_cell(page, "check-make-messages")).to_contain_text("Passed")

    page.get_by_role("button", name="In the temperature").click()
    expect(page.locator(".lc-failed")).to_contain_text("carries no instructions")
    page.get_by_role("button", name="In a system message").press("Enter")
    expect(page.get_by_text("Why not the others?")).to_be_visible()
    expect(run_cell(page, "progress").locator("tbody tr").first).to_contain_text("done")
    command(page, "docmanager:save")
    cells = json.loads((lab.folder / "00_start_here.ipynb").read_bytes())["cells"]
    [stored] = [o["data"][ANSWER_TYPE] for c in cells for o in c.get("outputs", []) if ANSWER_TYPE in o.get("data", {})]
    assert stored["choices"] == ["In the `temperature`", "In a `system` message"]

    expect(run_cell(page, "your-question", "ask('Something new')")).to_contain_text("Press the download button")


def test_the_download_button_shows_progress_pauses_and_reports_a_fault(lab, expect):
    released = threading.Event()

    def reply(path, headers, body):
        released.wait(60)
        return (503, {}, b"") if "Range" in headers else (200, {}, bytes(2 << 20))

    with serving(reply) as hub:
        page = lab.run(
            f"import os; os.environ['HF_ENDPOINT'] = {hub!r}",
            "from helpers.widgets.model_download import ModelDownload\nModelDownload()",
        )
        page.get_by_role("button", name="Download the model (3.5 GB)").click()
        expect(page.locator(".lc-panel .progress")).to_be_visible()
        page.get_by_role("button", name="Pause").click()
        expect(page.get_by_text("Pausing")).to_be_visible()
        released.set()
        expect(page.locator(".lc-notice")).to_contain_text("Paused")
        page.get_by_role("button", name="Download the model").click()
        expect(page.locator(".lc-notice")).to_contain_text("answered 503")


def test_jupyterlab_fetches_no_busy_icon_at_each_key(lab):
    page = lab.run("1")
    plugins = page.evaluate("window.jupyterapp.listPlugins()")
    assert "@jupyterlab/application-extension:logo" in plugins
    assert not [name for name in plugins if "favicon" in name]

import json

from helpers.grading.notebooks import ANSWER_TYPE
from tests.support.lab import command


def stored_choices(lab, page):
    command(page, "docmanager:save")
    name = page.evaluate("window.jupyterapp.shell.currentWidget.context.path")
    outputs = json.loads((lab.folder / name).read_bytes())["cells"][0]["outputs"]
    return [output["data"][ANSWER_TYPE]["choices"] for output in outputs if ANSWER_TYPE in output["data"]]


def test_a_click_after_a_reload_gets_its_verdict_only_once_it_is_stored(lab, expect):
    page = lab.run("import helpers\nhelpers.question('cost_of_definitions')")
    page.get_by_role("button", name="None of them").click()
    expect(page.locator(".lc-failed")).to_be_visible()
    expect(page.get_by_text("is stored in this notebook")).to_be_visible()
    assert stored_choices(lab, page) == [["None of them"]]

    page.reload()
    page.get_by_role("button", name="All ten, three times").click()
    expect(page.locator(".lc-notice")).to_contain_text("Run this cell again")
    expect(page.locator(".lc-card")).to_have_count(0)

    page.keyboard.press("Shift+Enter")
    expect(page.locator(".lc-passed")).to_be_visible()
    expect(page.get_by_text("Answer C is stored in this notebook")).to_be_visible()
    assert stored_choices(lab, page) == [["None of them", "All ten, three times"]]

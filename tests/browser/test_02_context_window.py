from tests.support.lab import command

WIDGET = "from helpers.widgets.context_window import ContextWindow\nContextWindow()"


def test_the_whole_lesson_runs_and_shows_its_widget(lab, expect):
    page = lab.open("02_context_window.ipynb")
    command(page, "notebook:run-all-cells")
    expect(page.locator(".lc-panel")).to_have_count(1 + 6)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.get_by_text("Not started")).to_have_count(7)


def test_context_window(lab, expect):
    panel = lab.run(WIDGET).locator(".lc-panel")
    fates = panel.locator(".lc-messages b")
    expect(fates.nth(12)).to_have_text("kept")
    memory, question = (panel.locator(f".lc-gauge .lc-{part}").bounding_box() for part in ("memory", "question"))
    assert memory["width"] > 10 * question["width"]
    panel.get_by_label("Stand-ins").check()
    expect(fates.nth(12)).to_have_text("shortened")

    panel.get_by_label("Strategy").select_option("Last N")
    expect(panel.locator(".lc-tally")).to_contain_text(", 2 kept")
    panel.get_by_role("slider").first.press("ArrowRight")
    expect(panel.locator(".lc-tally")).to_contain_text(", 3 kept")
    panel.get_by_label("Strategy").select_option("Keywords")
    expect(panel.locator(".lc-note")).to_contain_text("花生")
    panel.get_by_label("Strategy").select_option("Summary")
    expect(panel).to_contain_text("Summaries recorded from")
    panel.get_by_label("Strategy").select_option("Retrieval")
    panel.get_by_role("button", name="Train", exact=True).click()
    expect(fates.nth(14)).to_have_text("retrieved")

    panel.get_by_label("Question").fill("A question of my own")
    panel.get_by_role("button", name="Run the model").click()
    expect(panel).to_contain_text("is not on this computer yet")
    panel.get_by_role("slider").last.press("End")
    expect(panel).to_contain_text("Over by")


def test_a_learners_own_file(lab, expect):
    good = '{"role": "user", "content": "<img src=x> $a$ 你好"}\n'
    (lab.folder / "good.jsonl").write_text(good, "utf-8")
    (lab.folder / "bad.jsonl").write_text(good + "{oops", "utf-8")
    panel = lab.run(WIDGET).locator(".lc-panel")
    for name, status in (("good.jsonl", "Loaded 1 message"), ("bad.jsonl", "line 2: this is not JSON")):
        panel.get_by_label("Your file").fill(name)
        panel.get_by_role("button", name="Load").click()
        expect(panel).to_contain_text(status)
        expect(panel.locator(".lc-messages span")).to_have_text(["<img src=x> $a$ 你好"])

import json
import re
import threading

import pytest

from helpers.context import Summariser, samples
from helpers.errors import InputError
from helpers.model import origins
from helpers.widgets import context_window
from helpers.widgets.context_window import MAX_RECENT, QUESTIONS, ContextWindow


def fates(widget):
    return re.findall(r"<b>(\w+)</b></li>", widget.conversation.body)


def load(widget, path, messages):
    path.write_text("\n".join(map(json.dumps, messages)), "utf-8")
    widget.file.value = str(path)
    widget._load_file()


@pytest.mark.parametrize("strategy", ["Last N", "Token budget", "Summary", "Retrieval", "Keywords"])
def test_every_setting_works_with_no_model(strategy):
    widget = ContextWindow()
    widget.strategy.value = strategy
    widget.reserve.value = 0  # budget and reserve act only through their difference
    questions = list(QUESTIONS.values())
    for recent in range(MAX_RECENT + 1):
        widget.recent.value, widget.question.value = recent, questions[recent % len(questions)]
        widget.stand_ins.value = bool(recent % 2)
        for budget in [*range(50 + recent % 3 * 10, 600, 30), widget.budget.max]:
            widget.budget.value = budget
            [used] = re.findall(r'lc-used">(\d+)', widget.gauge.body)
            assert int(used) <= budget
            assert fates(widget)[9] == fates(widget)[10]


def test_each_scene_makes_its_point():
    widget, shown = ContextWindow(), {}
    for scene in widget.scenes.children:
        scene.click()
        shown[scene.description] = (fates(widget), widget.gauge.body)
    assert shown["One long message"][0] == ["dropped"] * 13 + ["kept"] * 7
    assert "Over by" in shown["No room"][1]
    assert shown["A lossy summary"][0][14] == "summarised"
    assert "14:35" not in shown["A lossy summary"][1]
    assert shown["A turn retrieved"][0][14] == "retrieved"
    assert "like museums" in shown["A lost “not”"][1]


def test_a_reserve_that_leaves_no_room_shows_by_how_much():
    widget = ContextWindow()
    widget.reserve.value = 500
    assert re.search(r"Over by 1\d\d tokens", widget.gauge.body)
    assert set(fates(widget)) == {"unsent"}


def test_a_bad_file_leaves_the_conversation_in_place(tmp_path):
    widget = ContextWindow()
    load(widget, tmp_path / "a.jsonl", [samples.trip()[0], {"role": "<b>"}])
    assert "a.jsonl, line 2" in widget.status.body
    assert "&lt;b&gt;" in widget.status.body
    assert len(fates(widget)) == 20


def test_a_files_system_prompt_is_used_and_its_text_stays_text(tmp_path):
    widget = ContextWindow()
    said = [{"role": "system", "content": "word " * 50}, {"role": "user", "content": "<img src=x> \ud83d"}]
    load(widget, tmp_path / "a.jsonl", said)
    assert fates(widget) == ["kept"]
    assert re.search(r"system 5\d", widget.gauge.body)
    assert "&lt;img src=x&gt;" in widget.conversation.body


def test_a_long_conversation_is_drawn_in_part_and_a_huge_one_is_refused():
    assert "Showing 100 of 2,000" in ContextWindow(samples.long_chat() * 20).conversation.body
    with pytest.raises(InputError, match="2,100 messages"):
        ContextWindow(samples.long_chat() * 21)


def test_a_new_question_for_retrieval_waits_for_the_button_and_says_what_is_missing():
    widget = ContextWindow()
    widget.strategy.value, widget.question.value = "Retrieval", "A question of my own"
    assert "Press Run the model" in widget.gauge.body
    widget.run.click()
    widget.worker.join()
    assert "has no recording" in widget.status.body
    assert not widget.run.disabled


def test_the_models_work_stays_out_of_the_caption_of_whichever_cell_is_running(monkeypatch):
    monkeypatch.setattr(origins, "_caption", caption := origins._Caption())
    widget = ContextWindow(samples.trip())
    widget.strategy.value = "Retrieval"
    widget.run.click()
    widget.worker.join()
    assert "retrieved" in widget.gauge.body
    assert not caption.answers


def test_sliders_respond_while_the_model_works(monkeypatch):
    started, release = threading.Event(), threading.Event()

    class Slow(Summariser):
        def _ask(self, key, lines):
            assert self.client.chat  # raises outside the worker
            started.set()
            release.wait(30)
            return "A slow summary."

    monkeypatch.setattr(context_window.context, "Summariser", Slow)
    widget = ContextWindow(samples.trip())
    widget.strategy.value = "Summary"
    widget.run.click()
    started.wait(30)
    widget.budget.value = 40
    assert "Over by" in widget.gauge.body
    widget.budget.value = 600
    assert widget.worker.is_alive()
    release.set()
    widget.worker.join()
    assert "A slow summary." in widget.gauge.body


def test_a_learners_strategy_is_drawn_and_so_is_its_error():
    assert fates(ContextWindow(strategy=lambda history, question, room: history[:1]))[:2] == ["kept", "dropped"]
    assert "ZeroDivisionError" in ContextWindow(strategy=lambda *_: 1 / 0).gauge.body

"""The sampling widget and its recordings, with no model installed."""

import html
import re
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import sampling
from helpers.errors import InputError
from helpers.grading import guard
from helpers.model import catalog, distribution, recordings
from helpers.sampling import PRESETS, Settings, coverage, replies, writing
from helpers.sampling.replies import Written
from helpers.widgets import sampling_lab, sampling_replies
from helpers.widgets.background import Newest
from helpers.widgets.sampling_lab import SamplingLab
from helpers.widgets.sampling_text import coloured


@pytest.fixture(autouse=True)
def no_model_and_no_pauses(monkeypatch, isolated):
    monkeypatch.setenv("COURSE_ANSWERS", "auto")
    monkeypatch.setattr(sampling_lab, "PAUSE_SECONDS", 0)


def text(view):
    return html.unescape(re.sub(r"<[^>]+>", "", view.body))


def rows(lab):
    """The chart's cells, as a list for each row."""
    found = re.findall(r'<div class="[^"]*lc-(?:nucleus|cut)">(.*?)</div>', lab.chart.body)
    return [[html.unescape(cell) for _, cell in re.findall(r"<(samp|span|b)\b[^>]*>(.*?)</\1>", row)] for row in found]


def move(lab, **values):
    for name, value in values.items():
        lab.sliders[name].value = value


def press(lab, name):
    (lab.buttons | lab.presets | {"ask": lab.ask})[name].click()
    lab.work.wait()


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=50), st.floats(0.01, 2))
def test_packing_moves_no_probability_by_a_twentieth_of_a_point(logits, temperature):
    unpacked = distribution.unpack(distribution.pack(np.array(logits)))
    expected = sampling.apply_temperature(logits, temperature)
    assert sampling.apply_temperature(unpacked, temperature) == pytest.approx(expected, abs=0.0005)


def test_recorded_distributions_and_replies_take_at_most_5_mb():
    files = [file for kind in ("distribution", "continuation") for file in recordings.FOLDER.glob(f"{kind}-*")]
    assert 0 < sum(file.stat().st_size for file in files) <= 5_000_000


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_recorded_whole(name):
    path = list(writing.likeliest_path(catalog.DEFAULT, PRESETS[name]))
    assert {len(position.logits) for position in path} == {49_152}
    made = {
        point: list(replies.replies(catalog.DEFAULT, PRESETS[name], point)) for point in coverage.grid(PRESETS[name])
    }
    texts = {
        point: [b"".join(token.spelling for token in reply.tokens).decode(errors="replace") for reply in three]
        for point, three in made.items()
    }
    assert {len(three) for three in texts.values()} == {3}
    assert len(set(texts[Settings(0)])) == 1
    assert sampling.diversity(texts[Settings(2)]) > sampling.diversity(texts[Settings(0)])


def test_the_nearest_recorded_settings():
    assert all(coverage.nearest(PRESETS["Story"], point) == point for point in coverage.GRID)
    assert coverage.nearest(PRESETS["Story"], Settings(0.1, 0.9)) == Settings(0)
    assert coverage.nearest(PRESETS["Story"], Settings(1, 0.9, 1.6)) == Settings(1, 0.9, 2)


def test_a_row_shows_each_step_over_the_whole_vocabulary():
    lab = SamplingLab("List")
    move(lab, temperature=2, top_p=0.5, frequency_penalty=0.5, presence_penalty=1)
    prompt = PRESETS["List"]
    counts = np.bincount(prompt.tokens(), minlength=49_152)
    tempered = sampling.apply_temperature(sampling.apply_penalties(sampling.next_logits(prompt), counts, 0.5, 1), 2)
    final = sampling.apply_top_p(tempered, 0.5)
    best = f"{tempered.max():.1%}"
    assert rows(lab)[0] == ["·sheep", "0.0", "4×", "−3.0", "−1.5", best, best, f"{final.max():.1%}", ""]
    assert rows(lab)[-1][1] == f"{np.sort(tempered)[:-8].sum():.1%}"
    assert f"{np.count_nonzero(final):,} of 49,152 tokens" in text(lab.chart)
    assert f"{sampling.entropy(final):.1f} bits" in text(lab.chart)


@pytest.mark.parametrize("temperature", [0, 0.05, 2])
@pytest.mark.parametrize("top_p", [0, 1])
@pytest.mark.parametrize("penalty", [-2, 2])
def test_the_ends_of_the_sliders_draw_a_chart(temperature, top_p, penalty):
    lab = SamplingLab("List")
    move(lab, temperature=temperature, top_p=top_p, frequency_penalty=penalty, presence_penalty=penalty)
    assert len(rows(lab)) == 9
    assert "·sheep" in [row[0] for row in rows(lab)]
    assert not re.search(r"nan|inf|-0", text(lab.chart))
    assert ("49,152 of 49,152" in text(lab.chart)) == bool(top_p and temperature)


def test_draws_add_up_stay_in_the_nucleus_and_are_cleared_by_a_slider():
    lab = SamplingLab()
    move(lab, top_p=0.5)
    press(lab, "Draw 1,000")
    press(lab, "Draw one")
    tallies = [int(row[-1]) for row in rows(lab)]
    assert sum(tallies[:2]) == sum(tallies) == 1001
    move(lab, top_p=0.6)
    assert not lab.draws.body


def test_temperature_zero_writes_the_engines_own_reply_and_can_be_taken_back():
    lab = SamplingLab()
    move(lab, temperature=0)
    start = lab.chart.body
    press(lab, "Keep writing")
    assert text(lab.text).startswith(text(lab.replies.cards).partition("ended")[0])
    assert "finished" in text(lab.status)
    assert lab.buttons["Write a token"].disabled
    press(lab, "Take one back")
    assert rows(lab)[0][0] == "(end of reply)"
    press(lab, "Start again")
    assert lab.chart.body == start


def test_a_draw_that_leaves_the_recordings_says_so_and_can_be_replaced():
    lab = SamplingLab(apply_top_p=lambda probabilities, top_p: [float(i == 5000) for i in range(len(probabilities))])
    press(lab, "Keep writing")
    assert "not recorded" in text(lab.status)
    lab.mine.value = False
    move(lab, temperature=0)
    press(lab, "Write a token")
    assert text(lab.text).startswith("At midnight, the old clock")
    assert not lab.status.body


def test_replies_name_the_settings_that_made_them():
    lab = SamplingLab()
    assert "nearest" not in text(lab.replies.status)
    move(lab, temperature=1.9, top_p=0.55)
    assert "temperature=2, top_p=0.5 recorded from smollm2-1.7b" in text(lab.replies.heading)
    assert "nearest" in text(lab.replies.status)


@pytest.mark.parametrize(
    ("question", "words"),
    [("Why?", "not on this computer"), (" ", "empty"), ("a " * 5000, "takes 1 to 4,095"), ("a" * 10**6, "Shorten")],
    ids=["no model", "empty", "past the window", "huge"],
)
def test_a_prompt_that_cannot_run_is_explained_and_nothing_is_lost(question, words):
    lab = SamplingLab()
    chart, lab.question.value = lab.chart.body, question
    press(lab, "ask")
    assert words in text(lab.status)
    assert (lab.chart.body, lab.question.value) == (chart, question)
    assert not lab.buttons["Write a token"].disabled


def test_a_misspelt_preset_is_explained():
    with pytest.raises(InputError, match="Did you mean 'Story'"):
        SamplingLab("story")


def unwritten(*_):
    raise NotImplementedError


def raises(*_):
    raise ValueError("<think>")


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (sampling.apply_top_p, "agrees on all 49,152"),
        (unwritten, "not written yet"),
        (raises, "ValueError: <think>"),
        (lambda *_: None, "returned None"),
        (lambda probabilities, _: probabilities[:3], "one finite number for each token"),
        (lambda probabilities, _: [-p for p in probabilities], "cannot be negative"),
        ("no function", "not callable"),
    ],
)
def test_a_learners_function_is_reported_and_the_chart_survives(function, words):
    lab = SamplingLab(apply_top_p=function)
    assert words in text(lab.verdicts)
    assert lab.chart.body == SamplingLab().chart.body


def test_a_wrong_function_drives_the_chart_and_is_the_only_one_blamed():
    lab = SamplingLab(
        apply_temperature=lambda logits, t: sampling.apply_temperature(logits, 1 / t), apply_top_p=sampling.apply_top_p
    )
    move(lab, temperature=2)
    logits = sampling.next_logits(PRESETS["Story"])
    yours, right = (sampling.apply_temperature(logits, t).max() for t in (0.5, 2))
    assert rows(lab)[0][5] == f"{yours:.1%} <mark>≠ {right:.1%}</mark>"
    assert re.search("apply_temperature differs .* most on ·clock.*apply_top_p agrees", text(lab.verdicts))


def test_an_endless_function_is_stopped_and_switched_off(monkeypatch):
    def endless(*_):
        while True:
            pass

    monkeypatch.setattr(guard, "SECONDS", 0.05)
    lab = SamplingLab(apply_temperature=endless)
    assert "too slow for 49,152 tokens" in text(lab.verdicts)
    assert "once before the loop" in text(lab.verdicts)
    assert not lab.mine.value


def test_tokens_stay_text_and_characters_stay_whole():
    spans = coloured([Written(b"<b>", 0.6), Written("熊".encode()[:2], 0.2), Written("熊".encode()[2:], 0.2)])
    assert re.findall(r'odds(\d)" title="([\d.]+%)[^>]*>(.*?)<', spans) == [
        ("0", "60.0%", "&lt;b&gt;"),
        ("2", "4.0%", "熊"),
    ]
    assert r"\xe7" in coloured([Written(b"\xe7", 0.5)])


def test_only_the_newest_waiting_job_runs():
    work, started, release, ran = Newest(), threading.Event(), threading.Event(), []
    work.start(lambda cancelled: (started.set(), release.wait(), ran.append(cancelled.is_set())))
    started.wait()
    for number in range(20):
        work.start(lambda _, number=number: ran.append(number))
    release.set()
    work.wait()
    assert ran == [True, 19]


def test_a_slider_redraws_while_the_model_is_busy(monkeypatch):
    lab, started, release = SamplingLab(), threading.Event(), threading.Event()

    def slow_replies(*_):
        started.set()
        release.wait()
        return []

    monkeypatch.setattr(recordings, "can_run_live", lambda model: True)
    monkeypatch.setattr(replies, "replies", slow_replies)
    monkeypatch.setattr(sampling_replies, "REST_SECONDS", 0)
    move(lab, temperature=0.7)
    started.wait()
    move(lab, temperature=0)
    assert rows(lab)[0][5] == "100.0%"
    assert "temperature=1, top_p=0.9" in text(lab.replies.heading)
    release.set()
    lab.replies.work.wait()

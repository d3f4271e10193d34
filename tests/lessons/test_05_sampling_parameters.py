import re

import numpy as np
import pytest

from helpers import sampling
from helpers.sampling import PRESETS, Settings
from helpers.sampling.steps import take_steps


def lines(lesson, cell_id):
    """What a cell printed, without the caption that says where its answers came from."""
    return [line for line in lesson.output(cell_id).splitlines() if not re.match(r"Answer |\d+ answers ", line)]


def percentages(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


def final(preset, settings):
    logits = sampling.next_logits(PRESETS[preset])
    return take_steps(logits, np.bincount(PRESETS[preset].tokens(), minlength=len(logits)), settings).final


def test_temperature_zero_repeats_and_two_does_not(lesson):
    cold, hot = lines(lesson, "cold"), lines(lesson, "hot")
    assert (len(cold), len(set(cold)), len(set(hot))) == (3, 1, 3)


def test_the_model_is_unsure_of_the_fruit(lesson):
    shares = percentages(lesson.output("logprobs"))
    assert shares == sorted(shares, reverse=True)
    assert shares[0] < 60
    assert sum(shares) < 100


@pytest.mark.quoted
def test_apple_leads_with_38_percent(lesson):
    assert (lesson.value("tokens")[0], percentages(lesson.output("logprobs"))[0]) == ("Apple", 38)
    assert "Ban" in lesson.value("tokens")


def test_softmax_ignores_a_shift_and_overflows_without_one(lesson):
    assert len(set(lines(lesson, "softmax"))) == 1
    assert "OverflowError" in lesson.output("overflow")


def test_temperature_sharpens_or_flattens_and_keeps_the_order(lesson):
    cold, plain, hot = lesson.value("by_temperature.T.values.tolist()")
    assert cold[0] > plain[0] > hot[0]
    assert all(row == sorted(row, reverse=True) for row in (cold, plain, hot))


def test_the_tail_wins_most_draws_at_temperature_two(lesson):
    best_fifty = percentages(lesson.output("tail"))[1::2]
    assert best_fifty == sorted(best_fifty, reverse=True)
    assert best_fifty[-1] < 50 < best_fifty[1]


@pytest.mark.quoted
def test_the_favourite_takes_nearly_all_when_cold_and_fifty_tokens_under_a_third_when_hot(lesson):
    assert lesson.value("float(by_temperature[0.25].max())") > 0.85
    assert percentages(lesson.output("tail"))[-1] < 100 / 3


def running_sums(lesson):
    return [float(line.split()[-1]) for line in lines(lesson, "running-sum")]


def test_top_p_keeps_several_tokens_and_cuts_the_last(lesson):
    assert running_sums(lesson)[0] < 0.8 <= running_sums(lesson)[-2]
    assert lesson.output("top-p-tools").endswith("False True")


@pytest.mark.quoted
def test_three_tokens_reach_the_top_p(lesson):
    assert running_sums(lesson)[1] < 0.8 <= running_sums(lesson)[2]


def test_the_labs_suggestions_work():
    assert np.count_nonzero(final("Fact", Settings(1, 0.9))) == 1 < np.count_nonzero(final("Story", Settings(1, 0.9)))
    sheep = final("List", Settings()).argmax()
    assert sampling.text_of([sheep]) == " sheep"
    assert PRESETS["List"].tokens().count(sheep) == 4
    assert final("List", Settings(1, 0.9, presence_penalty=2))[sheep] > 0.8
    assert final("List", Settings(1, 0.9, frequency_penalty=2))[sheep] < 0.4


@pytest.mark.quoted
def test_a_chinese_character_soon_arrives_in_pieces():
    written = []
    for _ in range(4):
        written.append(int(np.argmax(sampling.next_logits(PRESETS["Chinese"], written))))
    assert any("\\x" in sampling.text_of([token]) for token in written)


def test_diversity_rises_with_temperature_and_with_top_p(lesson):
    narrow, whole = np.array(lesson.value("scores.unstack().values.tolist()")).T
    assert whole[0] < whole[-1]
    assert (whole > narrow).all()


@pytest.mark.quoted
def test_each_temperature_adds_diversity_and_a_small_nucleus_gives_the_cold_slogan(lesson):
    narrow, whole = np.array(lesson.value("scores.unstack().values.tolist()")).T
    assert (np.diff(whole) > 0).all()
    assert (whole > 2 * narrow).all()
    assert set(lesson.value("slogans[1.5, 0.1]")) == set(lines(lesson, "cold"))


def test_a_seed_repeats_and_another_differs(lesson):
    first, second, other = (line[2:] for line in lines(lesson, "seed"))
    assert first == second != other


def test_the_cap_cuts_a_reply_off_and_the_prompt_shortens_it(lesson):
    cut, whole = lines(lesson, "cap")
    assert cut.startswith("length")
    assert whole.startswith("stop")


@pytest.mark.quoted
def test_the_capped_reply_ends_in_the_middle_of_a_sentence(lesson):
    assert [line.endswith(".'") for line in lines(lesson, "cap")] == [False, True]


def test_a_stop_sequence_ends_the_reply_and_is_left_out(lesson):
    days, chinese = lines(lesson, "stop")
    assert days.startswith("stop")
    assert "3." in days
    assert "4." not in days
    assert not re.search("[，。]", chinese)


@pytest.mark.quoted
def test_the_stops_leave_three_days_and_one_clause_about_beijing(lesson):
    days, chinese = lines(lesson, "stop")
    assert days.endswith("Wednesday'")
    assert chinese.startswith("stop '北京")


def test_penalties_cut_repetition(lesson):
    plain, presence, frequency = (sampling.diversity([chant]) for chant in lesson.value("chants").values())
    assert plain < min(presence, frequency)


@pytest.mark.quoted
def test_the_chants_go_as_described_and_the_frequency_penalty_cuts_most(lesson):
    chants = lesson.value("chants")
    plain, presence, frequency = (sampling.diversity([chant]) for chant in chants.values())
    assert plain < presence < frequency
    assert chants["no penalty"].lower().count("we're the") >= 5
    assert chants["presence"].lower().count("we're") > 1
    assert chants["frequency"].splitlines()[0] != chants["no penalty"].splitlines()[0]


def test_a_strong_penalty_harms_a_list(lesson):
    whole, harmed = (line.partition(": ")[2] for line in lines(lesson, "list-harm"))
    clean_items = [len(re.findall(r"day\\n\d\. ", text)) for text in (whole, harmed)]
    assert clean_items[0] == 6 > clean_items[1]


@pytest.mark.quoted
def test_the_penalised_week_loses_its_weekend(lesson):
    assert lines(lesson, "list-harm")[1].endswith(" \\n5. Friday'")


def test_the_solutions_agree_with_the_lab_on_the_whole_vocabulary(lesson):
    [output] = lesson.cells["own-lab"].outputs
    assert output["data"]["text/html"].count("agrees on all 49,152 tokens") == 3


def test_the_learners_sampler_matches_the_prediction_and_writes_the_story(lesson):
    shares = percentages(lesson.output("use-sampler"))
    assert len(shares) >= 4
    assert shares[::2] == pytest.approx(shares[1::2], abs=4)
    assert re.fullmatch(r"At midnight, the old \w+.+", lesson.value("story.opening + sampling.text_of(written)"), re.S)
    assert lines(lesson, "use-sampler")[len(shares) // 2].startswith("At midnight, the old ")

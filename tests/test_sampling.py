import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import sampling
from helpers.errors import InputError
from helpers.sampling import Settings

logit_lists = st.lists(st.floats(-1e3, 1e3), min_size=1, max_size=30)
temperatures = st.floats(0, 2)
top_ps = st.floats(0, 1)
# Small whole weights, so that ties and exact boundaries are common.
distributions = (
    st.lists(st.integers(0, 6), min_size=1, max_size=20).filter(any).map(lambda w: [one / sum(w) for one in w])
)


@given(logit_lists, temperatures)
def test_temperature_gives_probabilities_in_the_order_of_the_logits(logits, temperature):
    probabilities = sampling.apply_temperature(logits, temperature)
    assert probabilities.sum() == pytest.approx(1)
    assert probabilities.min() >= 0
    ranked = probabilities[np.argsort(-np.array(logits), kind="stable")]
    assert (np.diff(ranked) <= 0).all()


@given(logit_lists, st.floats(0.01, 2), st.floats(-1e3, 1e3))
def test_only_the_gaps_between_logits_matter(logits, temperature, shift):
    shifted = sampling.apply_temperature(np.array(logits) + shift, temperature)
    assert shifted == pytest.approx(sampling.apply_temperature(logits, temperature), abs=1e-9)


@given(logit_lists, temperatures, temperatures)
def test_entropy_rises_with_temperature(logits, one, other):
    cool, warm = (sampling.entropy(sampling.apply_temperature(logits, t)) for t in sorted([one, other]))
    assert 0 <= cool <= warm + 1e-9 <= math.log2(len(logits)) + 2e-9


def test_temperature_by_hand_and_at_its_edges():
    assert sampling.apply_temperature([math.log(9), 0], 2) == pytest.approx([0.75, 0.25])
    assert list(sampling.apply_temperature([10, 9, 1], 1e-4)) == [1, 0, 0]
    assert list(sampling.apply_temperature([1, 5, 5], 0)) == [0, 1, 0]
    assert list(sampling.apply_temperature([-math.inf, 0], 1)) == [0, 1]


@given(distributions, top_ps | st.sampled_from([0.25, 0.5, 0.8, 1]))
def test_top_p_keeps_the_fewest_likeliest_tokens_that_reach_it(probabilities, top_p):
    result = sampling.apply_top_p(probabilities, top_p)
    ranking = sorted(range(len(probabilities)), key=lambda token: -probabilities[token])
    kept = ranking[: np.count_nonzero(result)]
    mass = sum(probabilities[token] for token in kept)
    assert sorted(kept) == list(np.flatnonzero(result))
    assert mass >= top_p - 1.1e-9
    assert len(kept) == 1 or mass - probabilities[kept[-1]] < top_p - 0.9e-9
    assert result[kept] == pytest.approx(np.array(probabilities)[kept] / mass)


def test_top_p_on_a_boundary():
    assert sampling.apply_top_p([0.5, 0.25, 0.125, 0.125], 0.75) == pytest.approx([2 / 3, 1 / 3, 0, 0])
    assert np.count_nonzero(sampling.apply_top_p([0.7, 0.1, 0.1, 0.1], 0.8)) == 2


@given(st.lists(st.tuples(st.floats(-50, 50), st.integers(0, 9)), min_size=1), st.floats(-2, 2), st.floats(-2, 2))
def test_penalties_touch_only_used_tokens(pairs, frequency, presence):
    logits, counts = zip(*pairs, strict=True)
    expected = [logit - count * frequency - presence if count else logit for logit, count in pairs]
    assert sampling.apply_penalties(logits, counts, frequency, presence) == pytest.approx(expected, abs=1e-12)


def test_no_function_changes_its_input():
    values = np.array([0.2, 0.5, 0.3])
    sampling.apply_top_p(values, 0.6)
    sampling.apply_temperature(values, 0.5)
    sampling.apply_penalties(values, values, 1, 1)
    assert list(values) == [0.2, 0.5, 0.3]


def test_draws_follow_the_probabilities():
    drawn = sampling.draw([0.7, 0, 0.3], 10_000, np.random.default_rng(0))
    assert np.bincount(drawn) == pytest.approx([7000, 0, 3000], rel=0.05)


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (sampling.apply_temperature, ([], 1), "not empty"),
        (sampling.apply_temperature, (["a"], 1), "list of numbers"),
        (sampling.apply_temperature, ([1, math.nan], 1), "list of numbers"),
        (sampling.apply_temperature, ([math.inf, 1], 1), "finite"),
        (sampling.apply_temperature, ([1], -1), "0 or more"),
        (sampling.apply_top_p, ([2, -1], 0.5), "logits"),
        (sampling.apply_top_p, ([1], 90), "from 0 to 1"),
        (sampling.apply_penalties, ([1, 2], [1], 0, 0), "each of the 2 logits"),
        (sampling.diversity, ("one text",), "list of replies"),
        (sampling.settings_for, ("brainstorm",), "Did you mean 'brainstorming'"),
        (Settings, (2.5,), "from 0 to 2"),
        (Settings, ("hot",), "from 0 to 2"),
    ],
)
def test_bad_input_is_explained(function, arguments, words):
    with pytest.raises(InputError, match=words):
        function(*arguments)


def test_each_task_moves_one_setting_and_zero_is_sent():
    assert sampling.settings_for("extraction") == {"temperature": 0}
    assert all(len(sampling.settings_for(task)) == 1 for task in sampling.TASKS)


def test_words_refuses_a_list_of_replies():
    with pytest.raises(InputError, match="one string"):
        sampling.words(["Go team!"])


def test_diversity_counts_words_and_chinese_characters():
    assert sampling.words("Go, TEAM! 加油go") == ["go", "team", "加", "油", "go"]
    assert sampling.diversity(["Go team!", "go home"]) == 3 / 4
    assert sampling.diversity(["", "!"]) == 0

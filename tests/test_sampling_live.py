"""`helpers.sampling` against the engine, on the live 135M model."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from helpers import sampling
from helpers.model import catalog, distribution, engine, generation, tokenizer
from helpers.sampling import Prompt, Settings
from helpers.sampling.steps import take_steps
from helpers.sampling.writing import Position
from helpers.widgets.sampling_lab import SamplingLab

MODEL = catalog.TINY
DRAWS = 500
SIGNIFICANCE = 0.001
PROMPT = Prompt("Name some pets.", "A cat, a dog, a cat, a dog, a")


def engine_draws(settings):
    """The next token under each of many seeds, from the job that the client would send."""
    for seed in range(DRAWS):
        job = generation.engine_job(PROMPT.tokens(), 1, settings.arguments() | {"seed": seed})
        [result] = engine.complete(MODEL, job | {"cache_prompt": True, "return_tokens": True})
        yield result["tokens"][0]


def fit(drawn, predicted):
    """The p-value of a chi-squared test. Neighbours in rank are pooled until each group expects 10 draws."""
    observed, expected = [0], [0.0]
    for token in np.argsort(-predicted):
        if expected[-1] >= 10 and DRAWS - sum(expected) >= 10:
            observed.append(0)
            expected.append(0.0)
        observed[-1] += drawn[token]
        expected[-1] += DRAWS * predicted[token]
    return chisquare(observed, expected).pvalue


@pytest.mark.parametrize(
    "settings",
    [Settings(0.7, 0.9), Settings(1.3, 0.6), Settings(2, 0.8), Settings(1.2, 0.9, 0.6, 0.5)],
    ids=str,
)
def test_the_engines_draws_follow_the_prediction_and_not_a_near_miss(live, settings):
    drawn = Counter(engine_draws(settings))
    position = Position.after(MODEL, PROMPT.tokens())
    steps = take_steps(position.logits, position.counts, settings)
    if settings.frequency_penalty:
        near_miss = take_steps(position.logits, 0 * position.counts, settings).final  # the prompt left uncounted
    else:
        nucleus = sampling.apply_top_p(position.probabilities, settings.top_p) > 0  # top_p before temperature
        near_miss = sampling.apply_temperature(np.where(nucleus, position.logits, -np.inf), settings.temperature)
    print(f"p = {fit(drawn, steps.final):.2g}, near miss p = {fit(drawn, near_miss):.2g}")
    assert fit(drawn, steps.final) > SIGNIFICANCE
    assert fit(drawn, near_miss) < SIGNIFICANCE


def test_packing_keeps_real_probabilities_at_every_temperature(live):
    logprobs = generation.next_token_logprobs(MODEL, PROMPT.tokens(), tokenizer.VOCABULARY_SIZE)
    exact = np.array([logprobs[token] for token in range(tokenizer.VOCABULARY_SIZE)])
    packed = distribution.unpack(distribution.pack(exact))
    for temperature in np.arange(0, 2.01, 0.05):
        errors = sampling.apply_temperature(packed, temperature) - sampling.apply_temperature(exact, temperature)
        assert abs(errors).max() < 0.0005


def test_a_seed_and_temperature_zero_repeat_on_the_live_model(live):
    def texts(**settings):
        messages = [{"role": "user", "content": "Write a slogan for a bakery."}]
        response = live.chat.completions.create(model=MODEL.name, messages=messages, max_tokens=8, **settings)
        return [choice.message.content for choice in response.choices]

    assert len(set(texts(temperature=0, n=3))) == 1
    assert texts(seed=7) == texts(seed=7) != texts(seed=8)


def test_the_lab_takes_any_prompt_and_any_settings_with_a_model(live):
    lab = SamplingLab()
    lab.question.value, lab.opening.value = "Name a <b>colour</b>.", "<i>"
    lab.ask.click()
    lab.work.wait()
    lab.sliders["temperature"].value = 0.35
    for _ in range(2):
        lab.buttons["Write a token"].click()
        lab.work.wait()
    lab.replies.work.wait()
    assert "&lt;i&gt;</q>" in lab.text.body
    assert "Logits live from smollm2-135m" in lab.text.body
    assert not lab.buttons["Take one back"].disabled
    assert "temperature=0.35, top_p=0.9" in lab.replies.heading.body
    assert lab.replies.cards.body.count('class="lc-whole-reply"') == 3

    lab.sliders["temperature"].value = 1.5
    lab.replies.work.wait()
    first = lab.replies.cards.body
    lab.replies.again.click()
    lab.replies.work.wait()
    assert lab.replies.cards.body != first

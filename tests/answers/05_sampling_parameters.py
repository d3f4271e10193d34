"""RIGHT holds other right answers. WRONG holds typical mistakes, each under words from its diagnosis."""

import math
import random
import re
from collections import Counter
from functools import partial

import numpy as np

from helpers import sampling
from helpers.sampling import words


def softmax(scores, shift=True, normalise=True):
    weights = [math.exp(score - (max(scores) if shift else 0)) for score in scores]
    return [weight / sum(weights) for weight in weights] if normalise else weights


def first_largest(logits):
    return [int(i == logits.index(max(logits))) for i in range(len(logits))]


def temperature(logits, t, scale=lambda logit, t: logit / t, at_zero=first_largest, below=0, **options):
    return at_zero(logits) if t <= below else softmax([scale(logit, t) for logit in logits], **options)


def nucleus(probabilities, top_p, enough=lambda total, p: total >= p - 1e-9, rank=None, divide=True, test_first=False):
    order = (
        rank(probabilities) if rank else sorted(range(len(probabilities)), key=probabilities.__getitem__, reverse=True)
    )
    result, total = [0] * len(probabilities), 0
    for i in order:
        if test_first and total + probabilities[i] > top_p:
            break
        result[i] = probabilities[i]
        total += probabilities[i]
        if enough(total, top_p):
            break
    return [p / total for p in result] if divide else result


def nucleus_in_numpy(probabilities, top_p):
    chances = np.array(probabilities)
    order = np.argsort(-chances, kind="stable")
    chances[order[1:][chances[order].cumsum()[:-1] >= top_p - 1e-9]] = 0
    return chances / chances.sum()


def nucleus_that_may_be_empty(probabilities, top_p):
    return nucleus(probabilities, top_p) if top_p else [0] * len(probabilities)


def share(items):
    return len(set(items)) / len(items) if items else 0


def cut_by_scanning(text, stops):
    for i in range(len(text)):
        if text.startswith(tuple(stops), i):
            return text[:i]
    return text


def cut_in_turn(text, stops):
    for stop in stops:
        text = text.split(stop)[0]
    return text


def penalised(formula):
    return lambda logits, counts, f, p: [formula(logit, n, f, p) for logit, n in zip(logits, counts)]


def penalise_in_place(logits, counts, f, p):
    for i, n in enumerate(counts):
        if n:
            logits[i] -= f * n + p
    return logits


DEFAULTS = {"temperature": 1, "top_p": 1, "frequency_penalty": 0, "presence_penalty": 0}


def chances(logits, counts, settings):
    t, top_p, f, p = (DEFAULTS | settings).values()
    return nucleus(temperature(penalise_in_place(list(logits), counts, f, p), t), top_p)


def sampler(change=lambda settings: settings, weigh=chances):
    return lambda logits, counts, settings, k: random.choices(
        range(len(logits)), weigh(logits, counts, change(settings)), k=k
    )


def top_p_first(logits, counts, settings):
    kept = chances(logits, counts, settings | {"temperature": 1})
    return [p if keep else 0 for p, keep in zip(chances(logits, counts, settings | {"top_p": 1}), kept)]


def penalties_last(logits, counts, settings):
    t = settings.get("temperature", 1)
    return (
        chances([logit / t for logit in logits], counts, settings | {"temperature": 1}) if t else first_largest(logits)
    )


RIGHT = {
    "reply_probability": [
        lambda logprobs: math.prod(map(math.exp, logprobs)),
        lambda logprobs: np.exp(logprobs).prod(),
    ],
    "apply_temperature": [temperature, sampling.apply_temperature],
    "apply_top_p": [nucleus, nucleus_in_numpy, sampling.apply_top_p],
    "word_diversity": [
        lambda replies: share(words(" ".join(replies))),
        lambda replies: len(c := Counter(words("\n".join(replies)))) / max(c.total(), 1),
    ],
    "cut_at_stop": [
        cut_by_scanning,
        lambda text, stops: re.split("|".join(map(re.escape, stops)), text)[0] if stops else text,
    ],
    "apply_penalties": [penalise_in_place, sampling.apply_penalties],
    "sample_tokens": [
        sampler(),
        lambda logits, counts, settings, k: np.random.default_rng().choice(
            len(logits), k, p=chances(logits, counts, settings)
        ),
    ],
}

WRONG = {
    "reply_probability": {
        "reply's logprob": lambda logprobs: sum(logprobs),
        "added the probabilities": lambda logprobs: sum(map(math.exp, logprobs)),
        "multiplied the logprobs": lambda logprobs: math.exp(math.prod(logprobs)),
        "average": lambda logprobs: math.exp(sum(logprobs) / len(logprobs)),
        "natural logarithms": lambda logprobs: 10 ** sum(logprobs),
        "takes one number": lambda logprobs: math.exp(logprobs),
        "Do not round": lambda logprobs: round(math.exp(sum(logprobs)), 2),
    },
    "apply_temperature": {
        "still logits": lambda logits, t: [logit / t for logit in logits],
        "do not add up": partial(temperature, normalise=False),
        "no effect": partial(temperature, scale=lambda logit, t: logit),
        "multiplied": partial(temperature, scale=lambda logit, t: logit * t),
        "overflowed": partial(temperature, shift=False),
        "cannot be divided by": partial(temperature, below=-1),
        "tiny temperature": partial(temperature, below=0.005),
        "winner's position": partial(temperature, at_zero=lambda logits: logits.index(max(logits))),
        "treated as 1": lambda logits, t: temperature(logits, t or 1),
        "tie": partial(temperature, at_zero=lambda logits: [float(logit == max(logits)) for logit in logits]),
    },
    "apply_top_p": {
        "every token": lambda probabilities, top_p: [p for p in nucleus(probabilities, top_p) if p],
        "No token was kept": nucleus_that_may_be_empty,
        "add up to 1": partial(nucleus, divide=False),
        "sorted": lambda probabilities, top_p: nucleus(sorted(probabilities, reverse=True), top_p),
        "likelier token": partial(nucleus, rank=np.argsort),
        "tie": partial(nucleus, rank=lambda probabilities: np.argsort(probabilities, kind="stable")[::-1]),
        "one token early": partial(nucleus, test_first=True),
        "`>=`": partial(nucleus, enough=lambda total, top_p: total > top_p),
        "a hair under": partial(nucleus, enough=lambda total, top_p: total >= top_p),
        "more tokens": lambda probabilities, top_p: probabilities,
    },
    "word_diversity": {
        "number of different words": lambda replies: len(set(words(" ".join(replies)))),
        "each reply alone": lambda replies: sum(share(words(reply)) for reply in replies) / len(replies),
        "Split with": lambda replies: share(" ".join(replies).lower().split()),
        "whole replies": share,
        "list of lists": lambda replies: share([words(reply) for reply in replies]),
        "splits one reply": lambda replies: share(words(replies)),
        "glued": lambda replies: share(words("".join(replies))),
        "no words": lambda replies: len(set(words(" ".join(replies)))) / len(words(" ".join(replies))),
    },
    "cut_at_stop": {
        "left out": lambda text, stops: text[: text.find(stops[0]) + len(stops[0])],
        "last match": lambda text, stops: text.rpartition(stops[0])[0],
        "sliced through": cut_in_turn,
        "comes first in the text": lambda text, stops: text.split(stops[0])[0],
        "gives -1": lambda text, stops: text[: min(map(text.find, stops))],
        "may be empty": lambda text, stops: text[: min(map(text.index, stops))],
        "Keep the spaces": lambda text, stops: cut_by_scanning(text, stops).strip(),
        "Position 0": lambda text, stops: cut_by_scanning(text, stops) or text,
    },
    "apply_penalties": {
        "you added": penalised(lambda logit, n, f, p: logit + f * n + p * (n > 0)),
        "swapped": penalised(lambda logit, n, f, p: logit - p * n - f * (n > 0)),
        "however often": penalised(lambda logit, n, f, p: logit - (f + p) * n),
        "Multiply it": penalised(lambda logit, n, f, p: logit - (f + p) * (n > 0)),
        "never used": penalised(lambda logit, n, f, p: logit - f * n - p),
        "One use is enough": penalised(lambda logit, n, f, p: logit - f * n - p * (n > 1)),
        "inside the loop": lambda *arguments: penalise_in_place(*arguments)[:1],
        "Negative penalties": penalised(lambda logit, n, f, p: logit - max(f, 0) * n - max(p, 0) * (n > 0)),
        "missing": penalised(lambda logit, n, f, p: logit - f * n),
        "Return logits": lambda *arguments: softmax(penalise_in_place(*arguments)),
        "do not stop at 0": penalised(lambda logit, n, f, p: max(logit - f * n - p * (n > 0), 0)),
    },
    "sample_tokens": {
        "may be missing": sampler(lambda settings: {name: settings[name] for name in DEFAULTS}),
        "became `None`": sampler(lambda settings: {name: settings.get(name) for name in DEFAULTS}),
        "`how_many` draws": lambda logits, counts, settings, k: sampler()(logits, counts, settings, 1),
        "token ids": lambda logits, counts, settings, k: random.choices(logits, k=k),
        "equally often": sampler(weigh=lambda *_: None),
        "same token": lambda logits, counts, settings, k: sampler()(logits, counts, settings, 1) * k,
        "very same draws": lambda logits, counts, settings, k: random.Random(0).choices(
            range(len(logits)), chances(logits, counts, settings), k=k
        ),
        "missing one": sampler(lambda settings: {name: settings.get(name) or DEFAULTS[name] for name in DEFAULTS}),
        "temperature had no effect": sampler(lambda settings: settings | {"temperature": 1}),
        "`top_p` had no effect": sampler(lambda settings: settings | {"top_p": 1}),
        "penalties had no effect": sampler(weigh=lambda logits, counts, settings: chances(logits, [0] * 5, settings)),
        "before the temperature": sampler(weigh=top_p_first),
        "after the temperature": sampler(weigh=penalties_last),
    },
}

PREFIXES = "Of two beginnings of one text, the shorter also sorts first."
SAME_LENGTH = "The lists have the same length."
EQUIVALENT = {
    "apply_top_p": {
        "if total > top_p - 1e-9:": "It differs only at exactly 1e-9, where rounding makes right answers differ too.",
    },
    "cut_at_stop": {
        "return min((text.partition(stop)[0] for stop in stops), key=None, default=text)": PREFIXES,
        "return min((text.partition(stop)[0] for stop in stops), default=text)": PREFIXES,
    },
    "apply_penalties": {
        f"for logit, count in zip(logits, counts, {strict})": SAME_LENGTH
        for strict in ("strict=None", "strict=False", "")
    },
    "sample_tokens": {
        'probabilities = apply_top_p(probabilities, settings.get("top_p", 2))': "Like 1, it cuts nothing off.",
    },
}

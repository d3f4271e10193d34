"""Reference answers for lesson 05."""

import math
import random

import helpers


# %% reply_probability
# The probability of a reply is the product of its tokens' probabilities. Multiplying numbers
# is adding their logarithms, so one `sum` and one `exp` do it.
#
# Each factor is at most 1, so a longer reply is always less likely than its own beginning.
def reply_probability(logprobs: list[float]) -> float:
    return math.exp(sum(logprobs))


# %% apply_temperature
# Temperature 0 cannot be divided by, so it is a case of its own. `index` finds the first largest.
#
# Subtracting the largest logit changes no probability, since only the gaps matter. It makes every
# exponent 0 or less, so `exp` cannot overflow, and one weight is exactly 1, so the total is never 0.
def apply_temperature(logits: list[float], temperature: float) -> list[float]:
    largest = max(logits)
    if temperature == 0:
        best = logits.index(largest)
        return [1.0 if token == best else 0.0 for token in range(len(logits))]
    weights = [math.exp((logit - largest) / temperature) for logit in logits]
    total = sum(weights)
    return [weight / total for weight in weights]


# %% apply_top_p
# Sort the positions, not the probabilities, so that each result can go back in its place.
# Python's sort keeps equal items in their order, which gives ties to the lower index.
#
# A token is added before the sum is tested. So the one that crosses `top_p` stays, and at
# least one always does.
def apply_top_p(probabilities: list[float], top_p: float) -> list[float]:
    ranking = sorted(range(len(probabilities)), key=lambda token: -probabilities[token])
    kept = [0.0] * len(probabilities)
    total = 0.0
    for token in ranking:
        kept[token] = probabilities[token]
        total += probabilities[token]
        if total >= top_p - 1e-9:
            break
    return [probability / total for probability in kept]


# %% cut_at_stop
# `partition` splits at the first match, and leaves the text whole if there is none. Every cut is
# a beginning of the same text, so the shortest is the one whose stop sequence came first.
#
# Cutting one after another would be wrong: one cut can slice through another stop sequence.
def cut_at_stop(text: str, stops: list[str]) -> str:
    return min((text.partition(stop)[0] for stop in stops), key=len, default=text)


# %% word_diversity
# A set keeps each word once. The words of all the replies go into one list first: scoring each
# reply alone would give four identical replies full marks.
def word_diversity(replies: list[str]) -> float:
    words = [word for reply in replies for word in helpers.sampling.words(reply)]
    return len(set(words)) / len(words) if words else 0.0


# %% apply_penalties
# `min(count, 1)` is 0 for an unused token and 1 for any other, which is the presence rule.
#
# Negative penalties need no special case: subtracting them raises the logit.
def apply_penalties(
    logits: list[float], counts: list[int], frequency_penalty: float, presence_penalty: float
) -> list[float]:
    return [
        logit - frequency_penalty * count - presence_penalty * min(count, 1)
        for logit, count in zip(logits, counts, strict=True)
    ]


# %% sample_tokens
# The order follows from what each step takes: penalties work on logits, temperature turns logits
# into probabilities, and top_p works on probabilities.
#
# `settings.get("temperature", 1)` keeps a 0. `settings.get("temperature") or 1` would turn it into 1.
def sample_tokens(logits: list[float], counts: list[int], settings: dict[str, float], how_many: int) -> list[int]:
    logits = apply_penalties(logits, counts, settings.get("frequency_penalty", 0), settings.get("presence_penalty", 0))
    probabilities = apply_temperature(logits, settings.get("temperature", 1))
    probabilities = apply_top_p(probabilities, settings.get("top_p", 1))
    return random.choices(range(len(probabilities)), weights=probabilities, k=how_many)

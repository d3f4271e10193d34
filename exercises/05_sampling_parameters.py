"""Checks, hints and questions for lesson 05."""

import math
import random
from collections.abc import Callable
from functools import reduce
from numbers import Integral
from typing import Any

import numpy as np

from helpers import sampling
from helpers.errors import InputError
from helpers.grading import Call, Mistake, Question, exercise
from helpers.grading.calls import brief, same
from helpers.sampling import Settings
from helpers.sampling.steps import take_steps

TOLERANCE = 1e-6
DRAWS = 2000


def _random_logits(seed: int, how_many: int) -> list[list[float]]:
    chance = random.Random(seed)
    return [[round(chance.uniform(-6, 6), 1) for _ in range(chance.randint(2, 7))] for _ in range(how_many)]


def _is(wrong: Callable[[], Any]) -> Callable[[Any], bool]:
    """Recognises the result of a mistaken method, which may not even run on every case."""

    def recognise(got: Any) -> bool:
        with np.errstate(all="ignore"):
            return same(got, np.asarray(wrong(), float).tolist(), TOLERANCE)

    return recognise


@exercise(
    "reply_probability",
    "The probability of a whole reply",
    hints=[
        "The reply needs its first token and its second and its third, so their probabilities multiply.",
        "Multiplying probabilities is the same as adding logprobs.",
        "Add the logprobs with `sum`, and undo the logarithm with `math.exp`.",
    ],
)
def reply_probability(answer: Any) -> None:
    cases = [[-0.5, -1.0, -0.25], [-0.96], [0.0, 0.0], []]
    cases += [[-abs(logit) / 2 for logit in logits] for logits in _random_logits(1, 8)]
    for logprobs in cases:
        call = Call(answer, logprobs)
        call.explain_error(IndexError, "An empty list has no first item. Its sum is 0, and its probability is 1.")
        call.explain_error(TypeError, "`math.exp` takes one number, not a list. Add the logprobs up first.", "not list")
        call.expect(
            math.exp(sum(logprobs)),
            {
                "That is the reply's logprob. Turn it into a probability with `math.exp`.": sum(logprobs),
                "You added the probabilities. Every token has to come up, so they multiply.": sum(
                    map(math.exp, logprobs)
                ),
                "You multiplied the logprobs. Multiply probabilities, or add logprobs.": lambda got: (
                    same(got, math.prod(logprobs)) or same(got, math.exp(math.prod(logprobs)))
                ),
                "That is an average for one token. The task asks for the whole reply.": lambda got: (
                    same(got, math.exp(np.mean(logprobs).item())) or same(got, np.exp(logprobs).mean().item())
                ),
                "Logprobs are natural logarithms. Undo them with `math.exp`, not with a power of 10 or 2.": (
                    lambda got: same(got, 10 ** sum(logprobs)) or same(got, 2 ** sum(logprobs))
                ),
                "Do not round the result. A long reply's probability is tiny, and would become 0.": lambda got: any(
                    got == round(math.exp(sum(logprobs)), digits) for digits in range(1, 7)
                ),
            },
            tolerance=TOLERANCE,
        )


@exercise(
    "apply_temperature",
    "Temperature",
    core=True,
    hints=[
        "Deal with temperature 0 first, and return early. `logits.index(max(logits))` is the first largest.",
        "Otherwise it is the softmax from above, with each logit divided by the temperature before `math.exp`.",
        "Make each weight `math.exp((logit - largest) / temperature)`. Then divide each by the total of the weights.",
    ],
)
def apply_temperature(answer: Any) -> None:
    shift = "Subtract the largest logit from each before you divide by the temperature. The gaps stay the same."
    cases: list[tuple[list[float], float]] = [([2.0, 1.0, 0.0], 0.5), ([2.0, 1.0, 0.0], 1), ([-1.0, 3.0, 0.5], 2)]
    cases += [([1.0, 3.0, 2.0], 0), ([1.0, 5.0, 5.0], 0), ([-2.0, -1.0], 0), ([4.0], 0.7), ([3.0, 3.0], 0.3)]
    cases += [([10.0, 9.0, 1.0], 1e-4), ([-20.0, -21.0], 0.01), ([2.001, 2.0], 0.001)]
    cases += [(logits, 0.2 * (1 + index)) for index, logits in enumerate(_random_logits(2, 10))]
    for logits, temperature in cases:
        scores, expected = np.array(logits), sampling.apply_temperature(logits, temperature)
        call = Call(answer, logits, temperature)
        call.explain_error(OverflowError, f"`exp` overflowed on a large number. {shift}")
        if temperature:
            call.explain_error(ZeroDivisionError, f"Every weight rounded to 0, and so did their total. {shift}")
            mistakes = {
                "Those are still logits. Take `math.exp` of each, and divide by the total.": lambda got: (
                    _is(lambda: scores / temperature)(got) or _is(lambda: (scores - scores.max()) / temperature)(got)
                ),
                "Those weights do not add up to 1. Divide each by their total.": lambda got: _is(lambda: expected)(
                    np.array(got) / sum(got)
                ),
                "The temperature had no effect. Divide the logits by it before `exp`, not the weights after.": _is(
                    lambda: sampling.apply_temperature(logits, 1)
                ),
                "You multiplied by the temperature. Divide, so that a low one widens the gaps.": _is(
                    lambda: sampling.apply_temperature(logits, 1 / temperature)
                ),
                f"The weights grew too large or too small, and gave `nan`. {shift}": lambda got: np.isnan(got).any(),
                "Only exactly 0 is a special case. A tiny temperature still follows the formula.": _is(
                    lambda: sampling.apply_temperature(logits, 0)
                ),
            }
        else:
            by_zero = (
                "Temperature 0 cannot be divided by. Treat it separately: 1 for the first largest logit, 0 elsewhere."
            )
            call.explain_error(ZeroDivisionError, by_zero)
            mistakes = {
                by_zero: lambda got: np.isnan(got).any(),
                "That is the winner's position. Return a probability for every token.": lambda got: (
                    got == scores.argmax()
                ),
                "Temperature 0 was treated as 1. Beware of `temperature or 1`, since 0 counts as false.": _is(
                    lambda: sampling.apply_temperature(logits, 1)
                ),
                "Two logits tie for the largest. At temperature 0, only the first of them gets 1.": lambda got: (
                    got[np.flatnonzero(scores == scores.max())[1]] > 0
                ),
            }
        call.expect(expected.tolist(), mistakes, tolerance=TOLERANCE)


@exercise(
    "apply_top_p",
    "The nucleus",
    core=True,
    hints=[
        "Go through the tokens from the likeliest down, with a running sum. Start from a list of zeros, and fill in those that you keep.",
        "To remember where each came from, sort the positions: `sorted(range(len(probabilities)), key=lambda i: -probabilities[i])`.",
        "Keep a token first, and then stop if `total >= top_p - 1e-9`. At the end, divide everything by `total`.",
    ],
)
def apply_top_p(answer: Any) -> None:
    cases: list[tuple[list[float], float]] = [([0.4, 0.3, 0.2, 0.1], 0.55), ([0.15, 0.5, 0.05, 0.3], 0.7)]
    cases += [
        ([0.5, 0.25, 0.125, 0.125], 0.75),
        ([0.7, 0.1, 0.09, 0.06, 0.05], 0.8),
        ([0.2, 0.8], 0),
        ([0.2, 0.8], 0.1),
    ]
    cases += [
        ([0.2, 0.4, 0.2, 0.2], 0.5),
        ([0.1] * 10, 1),
        ([0.0, 1.0, 0.0], 0.9),
        ([1.0], 0.5),
        ([0.6, 0.4], 0.600001),
    ]
    for index, logits in enumerate(_random_logits(3, 10)):
        cases.append((sampling.apply_temperature(logits, 3).tolist(), 0.09 * (index + 1)))
    for probabilities, top_p in cases:
        chances, expected = np.array(probabilities), sampling.apply_top_p(probabilities, top_p)
        size, descending = np.count_nonzero(expected), np.sort(chances)[::-1]
        reached, edge = descending.cumsum()[size - 1], descending[size - 1]
        nothing = "No token was kept. The likeliest one always stays, however small `top_p` is."
        call = Call(answer, probabilities, top_p).explain_error(ZeroDivisionError, nothing)
        call.explain_error(IndexError, "You ran off the end of a list. Rounding can leave the full sum a hair under 1.")
        call.expect(
            expected.tolist(),
            {
                "Return one number for every token, with 0 for those that are cut.": lambda got: (
                    len(got) < len(chances)
                ),
                nothing: lambda got: not np.nansum(got),
                "The right tokens stayed, but they must add up to 1. Divide each by the sum of those kept.": lambda got: (
                    np.array_equal(np.flatnonzero(got), np.flatnonzero(expected)) and not math.isclose(sum(got), 1)
                ),
                "Your result is sorted. Put each probability back at its token's position.": _is(
                    lambda: np.sort(expected)[::-1]
                ),
                "You cut a likelier token than one that you kept. Go from the likeliest down, whatever the list's order.": (
                    lambda got: chances[np.array(got) == 0].max() > chances[np.array(got) > 0].min()
                ),
                "Tokens tie at the edge. Keep just as many as are needed, from the lowest index.": lambda got: (
                    np.array(got)[(chances == edge) & (expected == 0)] > 0
                ).any(),
                "You stopped one token early. The one that takes the sum past `top_p` stays too.": lambda got: (
                    np.count_nonzero(got) == size - 1
                ),
                "The sum was exactly `top_p`, and that is enough. Compare with `>=`.": lambda got: (
                    reached == top_p and np.count_nonzero(got) == size + 1
                ),
                "Rounding left the sum a hair under `top_p`. Compare it with `top_p - 1e-9`.": lambda got: (
                    reached < top_p and np.count_nonzero(got) == size + 1
                ),
                "You kept more tokens than it takes to reach `top_p`. Stop as soon as the sum gets there.": (
                    lambda got: np.count_nonzero(got) > size
                ),
            },
            tolerance=TOLERANCE,
        )


@exercise(
    "word_diversity",
    "Measure diversity",
    hints=[
        "First gather the words of all the replies in one list.",
        "`set(words)` holds each different word once.",
        "Return `len(set(words)) / len(words)`, unless the list is empty.",
    ],
)
def word_diversity(answer: Any) -> None:
    chance, pieces = random.Random(4), ["Bread", "bread,", "fresh", "daily!", "面包", "好吃", "we", "bake"]
    cases = [["very very fresh bread", "fresh rolls"], ["we bake"] * 4, ["Bread, bread!", "BREAD rises."]]
    cases += [["新鲜面包", "面包好吃"], ["ha ha ha"], [], ["", "?!"], ["", "rye"]]
    cases += [[" ".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(3)] for _ in range(8)]
    for replies in cases:
        words = [word for reply in replies for word in sampling.words(reply)]
        split = " ".join(replies).lower().split(), " ".join(replies).split()
        call = Call(answer, replies).explain_error(ZeroDivisionError, "There are no words to divide by. Return 0 then.")
        call.explain_error(TypeError, "You made a list of lists. Pool with `+=`, where `append` nests.", "unhashable")
        call.explain_error(InputError, "`sampling.words` splits one reply. Call it on each, and pool the results.")
        call.expect(
            sampling.diversity(replies),
            {
                "That is the number of different words. Divide it by the number of all words.": len(set(words)),
                "You scored each reply alone. Pool the words first, so that repeats between replies count.": _is(
                    lambda: sum(sampling.diversity([reply]) for reply in replies) / len(replies)
                ),
                "Split with `helpers.sampling.words`, which handles capitals, punctuation and Chinese.": lambda got: (
                    any(same(got, len(set(parts)) / len(parts)) for parts in split)
                ),
                "You compared whole replies. Compare their words.": _is(lambda: len(set(replies)) / len(replies)),
                "Joining the replies glued two words together. Join them with a space.": sampling.diversity(
                    ["".join(replies)]
                ),
            },
        )


@exercise(
    "cut_at_stop",
    "Stop sequences",
    hints=[
        "`text.find(stop)` gives the position of the first match, or -1 if there is none.",
        "Find the position of every stop sequence in the whole text, and cut at the smallest.",
        "Start with `end = len(text)`. Lower it for each stop that is in the text, and return `text[:end]`.",
    ],
)
def cut_at_stop(answer: Any) -> None:
    cases = [("Rye. Spelt. Oats.", ["."]), ("one, two. three", [".", ","]), ("No full stop", ["."]), ("As it is", [])]
    cases += [
        ("你好，世界。", ["。", "，"]),
        ("\nHello", ["\n"]),
        ("Yes \nUser: hi", ["User:"]),
        ("a END b", ["ND", "END"]),
    ]
    cases += [("", ["x"]), ("2 + 2? 4", ["?", "+"])]
    chance = random.Random(5)
    cases += [("".join(chance.choices("ab. ", k=12)), chance.sample(["ab", "b.", ". ", "aa"], 2)) for _ in range(10)]
    for text, stops in cases:
        found = [stop for stop in stops if stop in text]
        expected = text[: min(map(text.find, found), default=len(text))]
        call = Call(answer, text, stops)
        call.explain_error(
            ValueError, "No stop sequence may occur, or `stops` may be empty. Then return the whole text."
        )
        call.expect(
            expected,
            {
                "The stop sequence itself is left out of the reply.": lambda got: got in [expected + s for s in found],
                "You cut at the last match. The model stops at the first.": lambda got: any(
                    text.count(stop) > 1 and got == text[: text.rfind(stop)] for stop in found
                ),
                "One cut sliced through an earlier stop sequence. Look for each of them in the whole text.": lambda got: (
                    got == reduce(lambda left, stop: left.partition(stop)[0], stops, text)
                ),
                "Cut at the stop sequence that comes first in the text, wherever it is in the list.": lambda got: any(
                    got == text.partition(stop)[0] for stop in found
                ),
                "`find` gives -1 when there is no match, and `text[:-1]` drops a character.": text[:-1],
                "Keep the spaces before the stop sequence.": expected.strip(),
                "The text starts with a stop sequence, so nothing is left. Position 0 is a match too.": (
                    lambda got: not expected and got == text
                ),
            },
        )


@exercise(
    "apply_penalties",
    "Penalties",
    core=True,
    hints=[
        "`zip(logits, counts)` gives each logit together with its count.",
        "The frequency penalty is multiplied by the count. The presence penalty is taken once, and only if the count is above 0.",
        "Each new logit is `logit - frequency_penalty * count - presence_penalty * min(count, 1)`.",
    ],
)
def apply_penalties(answer: Any) -> None:
    cases = [([3.0, 1.0, 2.5], [3, 0, 1], 0.5, 0.25), ([2.0, 1.0], [2, 0], 0, 1), ([2.0, 1.0], [2, 0], 1, 0)]
    cases += [([-1.0, 0.0], [4, 1], 2, 2), ([2.0, -1.0], [2, 1], -0.5, -1), ([1.0, 1.0], [0, 0], 2, 2)]
    chance = random.Random(6)
    for logits in _random_logits(6, 10):
        penalties = chance.randint(-20, 20) / 10, chance.randint(-20, 20) / 10
        cases.append((logits, [chance.randint(0, 4) for _ in logits], *penalties))
    for logits, counts, frequency, presence in cases:
        right = sampling.apply_penalties(logits, counts, frequency, presence)

        def given(frequency_penalty: float, presence_penalty: float) -> list[float]:
            return list(sampling.apply_penalties(logits, counts, frequency_penalty, presence_penalty).tolist())

        Call(answer, logits, counts, frequency, presence).expect(
            right.tolist(),
            {
                "A penalty is subtracted, and you added it.": given(-frequency, -presence),
                "The two are swapped. It is the frequency penalty that grows with the count.": given(
                    presence, frequency
                ),
                "The presence penalty is taken once, however often the token was used.": given(frequency + presence, 0),
                "The frequency penalty is taken once for every use. Multiply it by the count.": given(
                    0, frequency + presence
                ),
                "A token that was never used keeps its logit. Check the count before the presence penalty.": [
                    logit - presence for logit in given(frequency, 0)
                ],
                "One use is enough for the presence penalty. Test for a count above 0.": (
                    right + presence * (np.array(counts) == 1)
                ).tolist(),
                "Return a logit for every token, used or not. Is your `return` inside the loop?": lambda got: (
                    len(got) < len(logits)
                ),
                "Negative penalties apply too: they reward repetition.": given(max(frequency, 0), max(presence, 0)),
                "The presence penalty is missing. A used token pays both.": given(frequency, 0),
                "Return logits. Turning them into probabilities is the next step's job.": (
                    sampling.apply_temperature(right, 1).tolist()
                ),
                "Logits may be negative, so do not stop at 0.": np.maximum(right, 0).tolist(),
            },
            tolerance=TOLERANCE,
        )


def _could_give(probabilities: Any, tally: Any) -> bool:
    """Whether each token's tally is within six standard deviations, which a right sampler all but never leaves."""
    expected = tally.sum() * probabilities
    room = 6 * np.sqrt(expected * np.maximum(1 - probabilities, 0)) + 3 * (probabilities > 0)
    return bool((abs(tally - expected) <= room).all())


def _drawn_ids(answer: Any, logits: list[float], counts: list[int], settings: Any, how_many: int) -> tuple[Call, list]:
    call = Call(answer, logits, counts, settings, how_many)
    call.explain_error(KeyError, "A setting may be missing. `settings.get(name, default)` supplies its default.")
    call.explain_error(TypeError, "A missing setting became `None`. Give `settings.get` a default.", "NoneType")
    drawn = call.returned()
    drawn = drawn.tolist() if hasattr(drawn, "tolist") else drawn
    if not isinstance(drawn, (list, tuple)) or len(drawn) != how_many:
        call.fail("Return a list of `how_many` draws. `random.choices` takes that number as `k`.", f"{how_many} ids")
    if not all(isinstance(token, Integral) and 0 <= int(token) < len(logits) for token in drawn):
        call.fail("Return token ids, which are positions in `logits`. Draw from `range(len(logits))`.")
    return call, list(drawn)


@exercise(
    "sample_tokens",
    "A whole sampler",
    core=True,
    hints=[
        "Three calls of your own functions, each on the result of the one before, and then one draw.",
        'Read a setting with its default, as in `settings.get("top_p", 1)`.',
        "End with `random.choices(range(len(probabilities)), weights=probabilities, k=how_many)`.",
    ],
)
def sample_tokens(answer: Any) -> None:
    logits, counts = [1.0, 2.0, 0.0, 1.5, -0.5], [0, 3, 0, 1, 0]
    cases: list[dict[str, float]] = [{}, {"temperature": 0.4}, {"temperature": 0}, {"top_p": 0.6}, {"top_p": 0}]
    cases += [{"frequency_penalty": 0.7}, {"presence_penalty": 1.5}, {"temperature": 0.5, "top_p": 0.8}]
    cases += [{"temperature": 0.3, "top_p": 0.95, "frequency_penalty": 0.4, "presence_penalty": -0.3}]
    scores, uses = np.array(logits), np.array(counts, float)
    for settings in cases:
        call, drawn = _drawn_ids(answer, logits, counts, settings, DRAWS)
        tally, chosen = np.bincount(drawn, minlength=len(logits)), Settings(**settings)

        def predicted(**changes: float) -> Any:
            return take_steps(scores, uses, Settings(**settings | changes)).final

        if _could_give(predicted(), tally):
            continue
        frequency, presence = chosen.frequency_penalty, chosen.presence_penalty
        nucleus_first = np.where(predicted(temperature=1) > 0, predicted(top_p=1), 0)
        late = sampling.apply_penalties(scores, uses, frequency * chosen.temperature, presence * chosen.temperature)
        suspects = {
            "Every token came up equally often. Pass the probabilities as `weights`.": np.full(len(logits), 0.2),
            "A setting of 0 was taken for a missing one. Use `settings.get(name, default)`, not `or`.": predicted(
                **{name: 1 for name, value in settings.items() if value == 0}
            ),
            "The temperature had no effect on your draws.": predicted(temperature=1),
            "`top_p` had no effect on your draws. Draw from what `apply_top_p` returns.": predicted(top_p=1),
            "The penalties had no effect on your draws. Pass on what `apply_penalties` returns.": predicted(
                frequency_penalty=0, presence_penalty=0
            ),
            "The two penalties are swapped.": predicted(frequency_penalty=presence, presence_penalty=frequency),
            "You cut to the nucleus before the temperature. Temperature comes first.": sampling.apply_top_p(
                nucleus_first, 1
            ),
            "You applied the penalties after the temperature. They come first.": take_steps(
                late, uses, Settings(chosen.temperature, chosen.top_p)
            ).final,
        }
        otherwise = "Your draws do not follow the probabilities. Check the defaults, and the order of the three steps."
        if np.count_nonzero(tally) == 1:
            otherwise = "Every draw gave the same token. Each must be a new random draw."
        closest = min(suspects, key=lambda words: abs(DRAWS * suspects[words] - tally).sum().round(3))
        raise Mistake(
            closest if _could_give(suspects[closest], tally) else otherwise,
            call.text,
            f"ids 0 to 4 came up {brief(tally.tolist())} times",
            f"about {brief((DRAWS * predicted()).round().astype(int).tolist())}",
        )
    (call, first), (_, second) = (_drawn_ids(answer, logits, counts, {}, DRAWS) for _ in range(2))
    if first == second:
        call.fail("Two calls gave the very same draws. Leave `random.seed` to whoever calls your function.")
    for how_many in (1, 0):
        _drawn_ids(answer, [0.0, 1.0], [0, 0], {}, how_many)


QUESTIONS = [
    Question(
        "temperature_and_ranking",
        "You raise the temperature from 0.5 to 1.5. What happens to the token with the largest logit?",
        right={
            "It is still the likeliest, but it is drawn less often": "Dividing every logit by the same number narrows the gaps and keeps the order."
        },
        wrong={
            "It drops behind tokens that the model finds more creative": "Temperature knows nothing about meaning, and never changes the order. A penalty can do that.",
            "It is drawn more often, since the model tries harder": "The model does the same work at any temperature. A higher one moves probability away from the top.",
            "Nothing, unless top_p is set to less than 1 at the same time": "Temperature acts by itself. top_p is a separate step that comes after it.",
        },
    ),
    Question(
        "nucleus_size",
        "With `top_p=0.9`, how many tokens can be drawn at each step?",
        right={
            "It depends on how sure the model is at that step": "The nucleus grows until it holds 90% of the probability. That is one token for a plain fact, and can be thousands."
        },
        wrong={
            "90% of the tokens in the vocabulary": "The 0.9 is a share of the probability, not of the vocabulary.",
            "Only those whose own probability comes to at least 0.9": "It is the running sum that has to reach 0.9. Often no single token does.",
            "Always the same number, which the provider has chosen": "That would be top-k, a different method. The nucleus is found again at every step.",
        },
    ),
    Question(
        "reply_cut_short",
        'Replies end in the middle of a sentence, with `finish_reason="length"`. You want short, complete ones. What do you do?',
        right={
            "Ask for brevity in the prompt, and raise the cap": "The prompt decides how long the model means to write. The cap is only a safety limit above that."
        },
        wrong={
            "Lower the cap, so that the model plans a shorter reply": "The model never sees the cap. It writes the same words and is cut off sooner.",
            "Set the temperature to 0, so that the model does not ramble": "That picks the likeliest tokens, and the likeliest reply may well be long.",
            "Add a presence penalty": "That pushes the model towards words that it has not used. It does not ask for an ending.",
        },
    ),
    Question(
        "penalty_on_json",
        "You ask for a JSON list of 50 products with `frequency_penalty=1.5`. It starts well and then breaks. Why?",
        right={
            "Quotes, commas and keys are penalised more with every use": "A penalty cannot tell needed repetition from dull repetition. Leave both at 0 for lists, JSON and code."
        },
        wrong={
            "The penalty raises the temperature as the reply goes on": "The temperature stays as it is. The penalty lowers the logits of tokens that were used.",
            "Any token that was used once is banned from then on": "It is not banned. It loses 1.5 for each use, so a strong favourite survives the first few.",
            "The penalty is too small to keep the products apart": "A larger one would break the syntax sooner.",
        },
    ),
    Question(
        "identical_hosted_replies",
        "A test compares a hosted model's reply at temperature 0 with a saved string, and fails now and then. Why?",
        right={
            "Tiny differences in the server's arithmetic can swap two close logits": "One different token changes all that follows. Test what a reply must contain, not its exact words."
        },
        wrong={
            "At temperature 0, one draw in a hundred is still random": "At 0 nothing is drawn: the largest logit wins. It is the logits themselves that wobble.",
            "The model remembers the earlier runs of the test, and avoids repeating itself": "A model keeps nothing between requests.",
            "Temperature 0 has no effect without a seed": "A seed steers the random draw, and at 0 there is no draw to steer.",
        },
    ),
]

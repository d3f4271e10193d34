"""Byte-pair encoding on a small text, one merge at a time.

It starts from characters, which are easier to read than bytes, and it may merge across spaces.
Real tokenizers start from bytes and split the text into words first.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

Pair = tuple[str, str]


@dataclass
class Step:
    tokens: list[str]
    merged: Pair | None = None  # None before the first merge
    times_seen: int = 0


def count_pairs(tokens: list[str]) -> Counter[Pair]:
    return Counter(pairwise(tokens))


def merge(tokens: list[str], pair: Pair) -> list[str]:
    """Join each occurrence of `pair`, from the left: a a a becomes aa a."""
    merged: list[str] = []
    index = 0
    while index < len(tokens):
        width = 2 if tuple(tokens[index : index + 2]) == pair else 1
        merged.append("".join(tokens[index : index + width]))
        index += width
    return merged


def train(text: str, max_merges: int) -> list[Step]:
    """Merge the commonest pair (the first of them, in a tie) until no pair repeats."""
    steps = [Step(list(text))]
    while len(steps) <= max_merges and (pairs := count_pairs(steps[-1].tokens)):
        [(pair, times_seen)] = pairs.most_common(1)
        if times_seen < 2:
            break
        steps.append(Step(merge(steps[-1].tokens, pair), pair, times_seen))
    return steps

"""Fitting a token budget: `helpers.context.fit` beside langchain-core's `trim_messages`, with the same counter.

pip install -r benchmarks/requirements.txt
python -m benchmarks.context_trimming
"""

import random
import time
import timeit
from collections.abc import Callable
from functools import partial

from langchain_core.messages import BaseMessage, convert_to_messages, trim_messages

from helpers import context, tokens
from helpers.context.history import Message

MODEL, SYSTEM, QUESTION = "gpt-4.1", "Be brief.", "What did I say first?"
SIZES = (100, 1000, 10_000)
SHARES = (0.1, 0.5, 0.9, 1.0)  # of the history's tokens that the budget has room for
REPLY_OPENING = 3


def count_text(text: str) -> int:
    return 4 + tokens.count(text)


def count_ours(message: Message) -> int:
    return count_text(message["content"])


def count_theirs(messages: list[BaseMessage]) -> int:
    return sum(count_text(message.content) for message in messages)


def history_of(size: int) -> list[Message]:
    chance, posts = random.Random(size), tokens.sample_posts()
    texts = [f"{n}. " + " ".join(chance.choices(posts, k=chance.randint(1, 3))) for n in range(size)]
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def milliseconds(work: Callable[[], object], size: int) -> float:
    """The best of five, in processor time."""
    number = max(2000 // size, 1)
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=5)) / number * 1000


def compare(size: int, share: float) -> None:
    history = history_of(size)
    # Converted beforehand, so that `trim_messages` is not charged for it.
    converted = convert_to_messages([("system", SYSTEM), *history, ("user", QUESTION)])
    budget = count_text(SYSTEM) + count_text(QUESTION) + int(share * sum(map(count_ours, history)))
    built_in = partial(context.fit, SYSTEM, history, QUESTION, budget=budget + REPLY_OPENING, reserve=0, model=MODEL)
    ours = partial(built_in, count=count_ours)
    theirs = partial(trim_messages, converted, max_tokens=budget, token_counter=count_theirs, include_system=True)
    if [message["content"] for message in ours().messages] != [message.content for message in theirs()]:
        raise SystemExit(f"The two kept different messages out of {size}.")
    our_time, their_time, default_time = (milliseconds(work, size) for work in (ours, theirs, built_in))
    print(
        f"| {size:,} | {share:.0%} | {our_time:.2f} | {their_time:.2f} | {their_time / our_time:.1f} "
        f"| {our_time / size * 1000:.1f} | {default_time:.2f} |",
        flush=True,
    )


def main() -> None:
    print("| Messages | Room for | fit, ms | trim_messages, ms | Times faster | fit, µs a message ", end="")
    print("| fit with its default counter, ms |\n" + "|---" * 7 + "|")
    for share in SHARES:
        for size in SIZES:
            compare(size, share)


if __name__ == "__main__":
    main()

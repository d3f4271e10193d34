"""What the pipeline's stages cost.

python -m benchmarks.pipeline        its own time for a turn over 200 turns, on a scripted model
python -m benchmarks.pipeline live   each stage's time, and the time to the first sentence beside the bare call's
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd

import helpers
from helpers import pipeline, tokens
from helpers.pipeline import Assistant, Turn
from tests.support.scripted_chat import Scripted

MESSAGES = [
    "Hello, I am planning a trip to Lisbon.",
    "What should I see first?",
    "I am nervous about the steep hills.",
    "Which pastry should I try?",
    "Great, thank you so much!",
    "Which city did I say?",
]


def own_time() -> None:
    model = Scripted("That is good to know. I will keep it in mind.")
    with tempfile.TemporaryDirectory() as folder:
        assistant = Assistant(model.client, log=Path(folder) / "log.sqlite")
        turns = [assistant.ask(f"{MESSAGES[number % 6]} This is day {number}.") for number in range(200)]
    times = pd.DataFrame([{step.stage: 1000 * step.seconds for step in turn.trace} for turn in turns])
    times["all"] = times.sum(axis=1)
    spans = {f"turns {start + 1}-{start + 40}": times[start : start + 40].median() for start in range(0, 200, 40)}
    print(f"Median milliseconds, with no model:\n{pd.DataFrame(spans).round(1).to_string()}")
    largest = max(tokens.count_messages(request["messages"], helpers.MODEL) for request in model.chats)
    print(f"Largest prompt: {largest} tokens of {helpers.CONTEXT_WINDOW}")


def piped(assistant: Assistant, message: str) -> tuple[Turn, float]:
    start, views = time.perf_counter(), []
    turn = assistant.ask(message, lambda turn: views.append((turn.reply, time.perf_counter())))
    if turn.outcome != "answer":
        raise SystemExit(repr(turn))
    return turn, next(moment for reply, moment in views if reply) - start


def bare(assistant: Assistant, history: list[Any], message: str) -> float:
    """Seconds to the first sentence of a plain streamed call with the whole history."""
    config, start = assistant.config, time.perf_counter()
    history.append({"role": "user", "content": message})
    stream = config.client.chat.completions.create(
        model=config.model, messages=history, stream=True, temperature=0, max_completion_tokens=config.reply_cap
    )
    pieces = (chunk.choices[0].delta.content or "" for chunk in stream)
    ended = [(sentence, time.perf_counter()) for sentence in pipeline.sentences(pieces)]
    history.append({"role": "assistant", "content": "".join(sentence for sentence, _ in ended)})
    return ended[0][1] - start


def live() -> None:
    os.environ["COURSE_ANSWERS"] = "live"
    client = helpers.connect(helpers.BUILT_IN_MODEL)
    assistant = Assistant(client, model=helpers.BUILT_IN_MODEL, sampling={"temperature": 0}, reply_cap=60)
    turns, waits = zip(*(piped(assistant, message) for message in MESSAGES), strict=True)
    history = [{"role": "system", "content": assistant.config.system}]
    bare_waits = [bare(assistant, history, message) for message in MESSAGES]
    times = pd.DataFrame([{step.stage: step.seconds for step in turn.trace} for turn in turns])
    print(f"Median seconds, without the first turn, which loads the models:\n{times[1:].median().round(3).to_string()}")
    print(f"First sentence: {statistics.median(waits[1:]):.2f} s, and {statistics.median(bare_waits[1:]):.2f} s bare")
    print("Generations a turn:", sorted({len(turn.responses) for turn in turns}))


if __name__ == "__main__":
    live() if "live" in sys.argv else own_time()

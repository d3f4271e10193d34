"""Live decoding beside `transformers` on the CPU in float32, with the same model and prompt. It needs Linux.

python -m benchmarks.decoding [PYTHON]   PYTHON has torch and transformers; it fetches the 3.4 GB of weights once
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import helpers
from helpers.model import catalog, engine_process, template

ROUNDS, TOKENS = 3, 48
STORY = "Write a long story about a lighthouse."
LOGBOOK = "".join(f"On day {day} the keeper trimmed the lamp and counted the ships. " for day in range(1, 91))
BASELINE = Path(__file__).with_name("transformers_baseline.py")


def ours(messages: list[Any]) -> dict[str, Any]:
    """When each token of each reply arrived, and the engine's memory report."""
    engine_process.stop()
    create, replies = helpers.connect(catalog.DEFAULT.name).chat.completions.create, []
    for _ in range(ROUNDS):
        options: Any = {"temperature": 0, "max_completion_tokens": TOKENS, "stream": True}
        stream = create(model=catalog.DEFAULT.name, messages=messages, **options)
        replies.append([time.perf_counter() for chunk in stream if chunk.choices[0].delta.content])
    engine = engine_process.running()
    assert engine
    status = Path(f"/proc/{engine.pid}/status").read_text()
    engine_process.stop()
    return {"replies": replies, "status": status}


def theirs(messages: list[Any], python: str) -> dict[str, Any]:
    model = catalog.DEFAULT
    job = [model.repository, model.revision, template.prompt_tokens(messages), TOKENS, ROUNDS]
    finished = subprocess.run([python, "-P", BASELINE, json.dumps(job)], stdout=subprocess.PIPE)
    if finished.returncode:
        sys.exit("The baseline failed. Name a Python that has torch and transformers installed.")
    return dict(json.loads(finished.stdout))


def report(name: str, run: dict[str, Any]) -> tuple[float, ...]:
    rates = sorted((len(times) - 1) / (times[-1] - times[0]) for times in run["replies"])
    peak, held = (int(run["status"].split(f"{line}:")[1].split()[0]) * 1024 / 1e9 for line in ("VmHWM", "VmRSS"))
    print(f"{name:14}{rates[ROUNDS // 2]:5.1f} tokens/s   peak {peak:5.2f} GB   held afterwards {held:5.2f} GB")
    return rates[ROUNDS // 2], peak, held


def main(python: str = sys.executable) -> None:
    for prompt in (STORY, LOGBOOK + STORY):
        messages: list[Any] = [{"role": "user", "content": prompt}]
        print(f"After a prompt of {len(template.prompt_tokens(messages)):,} tokens")
        runs = report("connect()", ours(messages)), report("transformers", theirs(messages, python))
        speed, peak, held = (one / other for one, other in zip(*runs, strict=True))
        print(f"{speed:.1f} times as fast, in {peak:.0%} of the peak memory and {held:.0%} of the memory held")


if __name__ == "__main__":
    main(*sys.argv[1:])

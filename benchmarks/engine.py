"""The live model: speed through `connect()` beside the bare engine, and peak memory.

python -m benchmarks.engine              needs `llm-course prepare`, and restarts the engine
python -m benchmarks.engine conversion   downloads the model again, into a scratch folder
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import helpers
from helpers.model import catalog, engine_process, generation, template

ROUNDS, TOKENS = 5, 64
STORY: list[Any] = [{"role": "user", "content": "Write a long story about a lighthouse."}]
OPTIONS = {"model": catalog.DEFAULT.name, "temperature": 0, "max_completion_tokens": TOKENS}


def bare() -> int:
    """One unstreamed HTTP request straight to the engine."""
    engine = engine_process.running()
    assert engine
    job = generation.engine_job(template.prompt_tokens(STORY), TOKENS, OPTIONS)
    response = engine_process.http().post(f"{engine.url}/completion", json=job, headers=engine.headers)
    return int(response.json()["tokens_predicted"])


def speed() -> None:
    create = helpers.connect().chat.completions.create
    streaming = {"stream": True, "stream_options": {"include_usage": True}}
    ways: dict[str, Callable[[], int]] = {
        "bare engine": bare,
        "connect()": lambda: create(messages=STORY, **OPTIONS).usage.completion_tokens,
        "connect(), streamed": lambda: [*create(messages=STORY, **OPTIONS, **streaming)][-1].usage.completion_tokens,
    }
    ways["connect()"]()
    rates: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, way in ways.items():
            started = time.perf_counter()
            rates[name].append(way() / (time.perf_counter() - started))
    for name, measured in rates.items():
        rate = statistics.median(measured)
        print(f"{name:22}{rate:5.1f} tokens/s  {rate / statistics.median(rates['bare engine']):.0%}")


def memory() -> None:
    """Four processes ask at once, with prompts that fill the cache and one that is too big for it."""
    program = "import helpers, json, sys; helpers.connect().chat.completions.create(**json.loads(sys.argv[1]))"
    notebooks = []
    for number, words in enumerate((1500, 600, 600, 200)):
        messages = [{"role": "system", "content": f"{number}" + " word" * words}]
        request = OPTIONS | {"messages": messages, "max_completion_tokens": 4}
        notebooks.append(subprocess.Popen([sys.executable, "-c", program, json.dumps(request)]))
    assert not any(notebook.wait() for notebook in notebooks)
    bare()
    engine = engine_process.running()
    assert engine
    status = Path(f"/proc/{engine.pid}/status").read_text()
    print(f"engine, peak memory   {int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e9:.2f} GB")


def conversion() -> None:
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "helpers.cli", "prepare", catalog.DEFAULT.name]
        subprocess.run(command, env=os.environ | {"COURSE_HOME": home}, check=True)
    print(f"prepare, peak memory  {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9:.2f} GB")


if __name__ == "__main__":
    os.environ |= {"COURSE_MODEL": catalog.DEFAULT.name, "COURSE_ANSWERS": "auto"}
    if sys.argv[1:] == ["conversion"]:
        conversion()
    else:
        engine_process.stop()
        speed()
        memory()

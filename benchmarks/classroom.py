"""What one learner costs a server, and how long a class waits for one engine.

python -m benchmarks.classroom           memory and processor time of each solved lesson, on recordings
python -m benchmarks.classroom live 80   that many learners ask at once; set COURSE_ENGINE_URL for `llm-course serve`
"""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import psutil

import helpers
from helpers import content
from helpers.grading import notebooks
from tests.support.kernel import kernel

TOPICS = ("tides", "bread", "rainbows", "magnets", "sleep", "rust", "echoes", "snow")
REPLY_CAP = 40


def on_recordings() -> None:
    for lesson in content.lessons():
        solved = nbformat.reads(notebooks.dumps(notebooks.solved(lesson)), as_version=4)
        with tempfile.TemporaryDirectory() as folder, kernel(Path(folder), solved, COURSE_ANSWERS="recorded") as run:
            run.run_all()
            process = psutil.Process(run.value("__import__('os').getpid()"))
            seconds, own = sum(process.cpu_times()[:2]), process.memory_full_info().uss
        print(f"{lesson:24}{seconds:5.1f} s of processor time{own / 1e6:6.0f} MB of its own", flush=True)


def live(learners: int) -> None:
    client, started = helpers.connect(), time.perf_counter()

    def wait(learner: int) -> float:
        question = f"I am learner {learner}. Explain {TOPICS[learner % len(TOPICS)]} in one sentence."
        client.chat.completions.create(
            model=helpers.MODEL, messages=[{"role": "user", "content": question}], max_completion_tokens=REPLY_CAP
        )
        return time.perf_counter() - started

    with ThreadPoolExecutor(learners) as pool:
        waits = sorted(pool.map(wait, range(learners)))
    print(f"first {waits[0]:.0f} s, median {statistics.median(waits):.0f} s, last {waits[-1]:.0f} s")
    print(f"{learners / waits[-1] * 60:.0f} answers a minute")


if __name__ == "__main__":
    if sys.argv[1:2] == ["live"]:
        live(int(sys.argv[2]))
    else:
        on_recordings()

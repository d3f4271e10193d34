"""The baseline that benchmarks.decoding runs, in a Python that need not have the course installed."""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM
from transformers.generation import BaseStreamer


class Clock(BaseStreamer):
    def __init__(self) -> None:
        self.times: list[float] = []

    def put(self, value: object) -> None:
        self.times.append(time.perf_counter())

    def end(self) -> None:
        del self.times[0]  # the prompt's


def main(repository: str, revision: str, prompt: list[int], tokens: int, rounds: int) -> None:
    model = AutoModelForCausalLM.from_pretrained(repository, revision=revision, dtype=torch.float32)
    clocks = [Clock() for _ in range(rounds)]
    for clock in clocks:
        model.generate(torch.tensor([prompt]), max_new_tokens=tokens, do_sample=False, streamer=clock)
    print(json.dumps({"replies": [clock.times for clock in clocks], "status": Path("/proc/self/status").read_text()}))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))

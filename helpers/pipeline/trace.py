"""What each stage was given, what it made, and what that cost."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Step:
    stage: str
    summary: str = "not reached"
    given: str = ""
    made: str = ""
    tokens: int = 0  # that the stage handled
    billed: bool = False  # whether the chat model read or wrote those
    seconds: float = 0
    failed: bool = False


@dataclass
class Trace:
    steps: dict[str, Step]
    running: list[Step] = field(default_factory=list)  # a streaming stage waits on the one before it

    def __getitem__(self, stage: str) -> Step:
        return self.steps[stage]

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps.values())

    def __repr__(self) -> str:
        return "\n".join(f"{step.stage:15} {step.summary}" for step in self)

    @contextmanager
    def timing(self, step: Step) -> Iterator[None]:
        """Charge the time inside to `step` alone, and not to a stage that is waiting for it."""
        self.running.append(step)
        start = time.perf_counter()
        try:
            yield
        except Exception:
            step.failed = not any(other.failed for other in self)
            raise
        finally:
            spent = time.perf_counter() - start
            self.running.pop().seconds += spent
            if self.running:
                self.running[-1].seconds -= spent

"""From a key press to the changed page, in Chromium: each widget beside `interact` with a matplotlib redraw.

python -m benchmarks.widget_latency [PART OF A CASE'S NAME]...
"""

import random
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers.tokens import sample_posts
from tests.support import lab as labs

PRESSES = 100
WARM_UP = 4
TEXT_BOX, SLIDER = "textarea", "[role=slider]"
TYPING, SLIDING = ("a", "Backspace"), ("ArrowRight", "ArrowLeft")


@dataclass
class Case:
    name: str
    source: str
    control: str
    keys: tuple[str, str]
    watched: str = ".lc-panel .lc"  # the elements whose change ends the wait


def _prose(characters: int) -> str:
    return " ".join(random.Random(0).choices(" ".join(sample_posts()).split(), k=characters))[:characters]


def _widget(module: str, call: str) -> str:
    return f"from helpers.widgets.{module} import *\n{call}"


BASELINE = Case(
    "interact + matplotlib",
    "import matplotlib.pyplot as plt\nfrom ipywidgets import interact\n\n@interact(power=(1, 9))\n"
    "def draw(power):\n    plt.bar(range(12), [x**power for x in range(12)])\n    plt.show()",
    SLIDER,
    SLIDING,
    ".jp-OutputArea img",
)
CASES = [
    Case("TokenExplorer, one line", _widget("token_explorer", "TokenExplorer()"), TEXT_BOX, TYPING),
    Case(
        "TokenExplorer, 2,000 characters",
        _widget("token_explorer", f"TokenExplorer({_prose(2000)!r})"),
        TEXT_BOX,
        TYPING,
    ),
    Case(
        "TokenExplorer, 20,000 characters",
        _widget("token_explorer", f"TokenExplorer({_prose(20_000)!r})"),
        TEXT_BOX,
        TYPING,
    ),
    Case("ChatFraming", _widget("chat_framing", "ChatFraming()"), TEXT_BOX, TYPING),
    Case("MergeStepper", _widget("merge_stepper", "MergeStepper()"), SLIDER, SLIDING),
    Case("ContextWindow", _widget("context_window", "ContextWindow()"), SLIDER, SLIDING),
    Case("SamplingLab", _widget("sampling_lab", "SamplingLab()"), SLIDER, SLIDING, ".lc-figures"),
    Case("ToolStepper", _widget("tool_stepper", "ToolStepper()"), SLIDER, SLIDING, ".lc-tally"),
    Case("SchemaChecker", _widget("schema_checker", "SchemaChecker()"), TEXT_BOX, TYPING),
    Case("ChatXRay", _widget("chat_xray", "ChatXRay()"), "label:has-text('Open all') input", (" ", " "), ".lc-stage"),
]

# Times from the key's event until new content is in the page and laid out.
_ARM = """watched => {
    const seen = new Set(document.querySelectorAll(watched));
    let pressed;
    document.addEventListener('keydown', event => { pressed = event.timeStamp }, {capture: true, once: true});
    window.latency = new Promise(resolve => {
        const observer = new MutationObserver(() => {
            const fresh = [...document.querySelectorAll(watched)].find(element => !seen.has(element));
            if (!fresh || !pressed) return;
            observer.disconnect();
            fresh.getBoundingClientRect();
            resolve(performance.now() - pressed);
        });
        observer.observe(document.body, {childList: true, subtree: true});
        setTimeout(() => resolve(null), 20000);
    });
}"""


def measure(lab: Any, case: Case) -> tuple[float, float]:
    """The median and the 95th percentile, in milliseconds."""
    page = lab.run(case.source)
    page.locator(case.watched).last.wait_for(state="attached")
    page.locator(f".jp-OutputArea {case.control}:visible").first.focus()
    times = []
    for press in range(WARM_UP + PRESSES):
        page.wait_for_timeout(60)
        page.evaluate(_ARM, case.watched)
        page.keyboard.press(case.keys[press % 2])
        times.append(page.evaluate("window.latency") or sys.exit(f"{case.name} did not redraw."))
    labs.close(page)
    return statistics.median(times[WARM_UP:]), statistics.quantiles(times[WARM_UP:], n=20)[-1]


def main(*only: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, labs.chromium() as browser:  # noqa: SIM117
        with labs.jupyterlab(browser, Path(scratch), COURSE_ANSWERS="recorded") as lab:
            median, baseline = measure(lab, BASELINE)
            print(f"{BASELINE.name:42} median {median:4.0f} ms   p95 {baseline:4.0f} ms")
            for case in CASES:
                if not only or any(part in case.name for part in only):
                    median, slow = measure(lab, case)
                    print(f"{case.name:42} median {median:4.0f} ms   p95 {slow:4.0f} ms   {baseline / slow:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""From a key press to the changed page, in Chromium: each widget beside `interact` with a matplotlib redraw.

python -m benchmarks.widget_latency [PART OF A CASE'S NAME]...
"""

import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.widget_cases import BASELINE, CASES, Case
from tests.support import lab as labs

PRESSES = 100
WARM_UP = 4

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
    control, keys = case.control
    if case.pasted:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.evaluate("text => navigator.clipboard.writeText(text)", case.pasted)
        for key in ("Control+A", "Control+V"):
            page.locator(".jp-OutputArea textarea").first.press(key)
        page.get_by_text(f"{len(case.pasted):,} characters").wait_for()
    page.locator(f".jp-OutputArea {control}:visible").first.focus()
    times = []
    for press in range(WARM_UP + PRESSES):
        *moves, timed = keys[press % 2].split()
        for key in moves:
            page.keyboard.press(key)
        page.wait_for_timeout(60)
        page.evaluate(_ARM, case.watched)
        page.keyboard.press(timed)
        times.append(page.evaluate("window.latency") or sys.exit(f"{case.name} did not redraw."))
    labs.close(page)
    return statistics.median(times[WARM_UP:]), statistics.quantiles(times[WARM_UP:], n=20)[-1]


def main(*only: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, labs.chromium() as browser:  # noqa: SIM117
        with labs.jupyterlab(browser, Path(scratch), COURSE_ANSWERS="recorded") as lab:
            median, baseline = measure(lab, BASELINE)
            print(f"{BASELINE.name:48} median {median:4.0f} ms   p95 {baseline:4.0f} ms")
            for case in CASES:
                if not only or any(part in case.name for part in only):
                    median, slow = measure(lab, case)
                    print(f"{case.name:48} median {median:4.0f} ms   p95 {slow:4.0f} ms   {baseline / slow:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])

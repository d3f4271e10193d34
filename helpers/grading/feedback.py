"""What a result looks like."""

from helpers.grading.results import FAILED, NOT_STARTED, PASSED, Result
from helpers.markup import Card, escape, prose

_HEADINGS = {PASSED: ("✓", "Passed"), FAILED: ("✗", "Not yet"), NOT_STARTED: ("○", "Not started")}


def box(status: str, heading: str, body: str) -> str:
    """A card in the colour of `status`, with its sign. `heading` and `body` are HTML."""
    return f'<div class="lc-card lc-{status.replace(" ", "-")}"><b>{_HEADINGS[status][0]} {heading}</b>{body}</div>'


def card(result: Result, remark: str = "") -> Card:
    heading = _HEADINGS[result.status][1]
    advice = result.diagnosis
    if result.status == NOT_STARTED and not advice:
        advice = "Write your answer in the exercise's cell, run that cell, and then run this check again."
    evidence = {
        "Call": result.call,
        "Yours": result.got,
        "Error": result.error,
        "Expected": result.expected,
        "Printed": result.printed.rstrip(),
    }
    evidence = {label: value for label, value in evidence.items() if value}
    sentences = [text for text in (advice, remark) if text]
    rows = "".join(f"<dt>{label}</dt><dd>{escape(value)}</dd>" for label, value in evidence.items())
    body = "".join(f"<p>{prose(text)}</p>" for text in sentences) + (f"<dl>{rows}</dl>" if rows else "")
    lines = [
        f"{heading}: {result.name}",
        *sentences,
        *(f"{label}: {value}" for label, value in evidence.items()),
    ]
    return Card("\n".join(lines), box(result.status, f"{heading}: <code>{escape(result.name)}</code>", body))

"""A conversation and a stage's trace as HTML."""

import math
from collections.abc import Sequence

from helpers.context.history import Message
from helpers.markup import escape, prose
from helpers.model import template
from helpers.panel import notice
from helpers.pipeline.trace import Step
from helpers.pipeline.turn import Turn

MAX_DRAWN = 60  # messages
_MAX_CHARACTERS = 6000  # of a stage's input or output
_ACTIVITIES = {
    "check_input": "Checking your message…",
    "build_context": "Recalling the chat…",
    "set_attributes": "Reading your tone and mood…",
}
_OUTCOMES = {
    "block": "Prepared reply: the message was blocked",
    "support": "Prepared reply: this is no offence",
    "suspend": "Prepared reply: suspended",
    "replace": "Prepared reply: the model's was withdrawn",
}


def _bubble(text: str, kind: str, remark: str = "") -> str:
    small = f'<span class="lc-soft">{escape(remark)}</span>' if remark else ""
    return f'<div class="lc-bubble lc-{kind}" dir="auto">{escape(text.strip())}{small}</div>'


def _reply(turn: Turn) -> str:
    if turn.outcome == "fail":
        return (_bubble(turn.reply, "assistant") if turn.reply else "") + notice(prose(turn.error))
    if turn.outcome not in ("", "answer", "stop"):
        return _bubble(turn.reply, "prepared", _OUTCOMES.get(turn.outcome, "Prepared reply"))
    if not turn.outcome:
        doing = next((step.stage for step in turn.trace if step.summary == "running"), "")
        waiting = "Writing…" if turn.reply else "The model is reading the prompt and starting its reply…"
        return _bubble(turn.reply, "assistant", _ACTIVITIES.get(doing, waiting))
    remark = "Stopped" if turn.outcome == "stop" else "Cut off at the reply cap" * turn.cut_off
    return _bubble(turn.reply, "assistant", remark or ("" if turn.reply else "No reply"))


def transcript(resumed: Sequence[Message], turns: Sequence[Turn], greeting: str) -> str:
    """Messages from the log, and then the turns taken since."""
    said = [message for message in resumed if message["role"] in ("user", "assistant") and message.get("content")]
    parts = [_bubble(template.text_of(message), message["role"]) for message in said[-MAX_DRAWN:]]
    for turn in turns[-MAX_DRAWN:]:
        parts += [_bubble(turn.message, "user"), _reply(turn)]
    if hidden := max(len(said) + 2 * len(turns) - MAX_DRAWN, 0):
        parts = [f'<p class="lc-soft">{hidden:,} earlier messages are not drawn.</p>', *parts[-MAX_DRAWN:]]
    body = "".join(parts) or f'<p class="lc-soft">{escape(greeting)}</p>'
    return f'<div class="lc-chat" role="log" aria-label="Conversation" tabindex="0"><div>{body}</div></div>'


def _cost(step: Step, timed: bool) -> str:
    parts = [f"{step.tokens:,} token" + "s" * (step.tokens > 1) + " billed" * step.billed] if step.tokens else []
    if timed and step.seconds > 0:
        parts.append(f"{step.seconds:.1f} s" if step.seconds >= 1 else f"{math.ceil(step.seconds * 1000)} ms")
    return " · ".join(parts)


def stage(number: int, step: Step, is_open: bool = False, timed: bool = True, busy: bool = False) -> str:
    look = "broke" if step.failed else "busy" if busy else "done" if step.given or step.made else "idle"
    flows = "".join(
        f'<div class="lc-soft">{title}</div><div class="lc-flow">{escape(_shortened(text))}</div>'
        for title, text in (("Input", step.given), ("Output", step.made))
        if text
    )
    return (
        f'<details class="lc-stage lc-{look}"{" open" * is_open}><summary><b>{number} {step.stage}</b>'
        f'<span class="lc-cost lc-soft">{_cost(step, timed)}</span>'
        f'<span class="lc-gist">{escape(step.summary)}</span></summary>{flows}</details>'
    )


def _shortened(text: str) -> str:
    half, over = _MAX_CHARACTERS // 2, len(text) - _MAX_CHARACTERS
    return f"{text[:half]}\n[{over:,} characters are not drawn]\n{text[-half:]}" if over > 0 else text

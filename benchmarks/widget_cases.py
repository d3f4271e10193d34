"""What benchmarks.widget_latency presses: every widget, on its own input and on a large one."""

import argparse
import json
import random
from dataclasses import dataclass, replace
from pathlib import Path

from helpers.tokens import sample_posts

# What takes the focus, and two runs of keys that are pressed in turn. The last key of a run is timed.
Control = tuple[str, tuple[str, str]]
TYPING: Control = ("textarea", ("a", "Backspace"))
EDITING_REPLY: Control = (":nth-child(2 of .lc-text) textarea", ("Control+End Home ArrowLeft 1", "Backspace"))
EDITING_PAGE: Control = (":nth-child(2 of .lc-text) textarea", ("Control+Home a", "Backspace"))
SLIDING: Control = ("[role=slider]", ("ArrowRight", "ArrowLeft"))
CHOOSING: Control = ("button:has-text('Praise')", ("Tab Enter", "Shift+Tab Enter"))
OPENING: Control = ("label:has-text('Open all') input", ("Space", "Space"))


@dataclass
class Case:
    name: str
    source: str
    control: Control
    watched: str = ".lc-panel .lc"  # the elements whose change ends the wait
    pasted: str = ""  # into the first box, before the timing


def _prose(characters: int) -> str:
    """One paragraph of random words in English, Russian, Chinese and emoji."""
    words = " ".join(sample_posts()).split()
    return " ".join(random.Random(characters).choices(words, k=characters))[:characters]


def _case(module: str, size: str, code: str, control: Control, watched: str = Case.watched) -> Case:
    name = module.replace("_", " ")
    return Case(f"{name}, {size}", f"from helpers.widgets.{module} import *\n{code}", control, watched)


def _pasted(size: str, text: str) -> Case:
    return replace(_case("token_explorer", f"{size}, pasted", "TokenExplorer()", EDITING_PAGE), pasted=text)


_CHAT = [{"role": ("user", "assistant")[turn % 2], "content": _prose(100 + turn % 200)} for turn in range(1000)]
_FIELDS = [f"field_{number}" for number in range(100)]
_SCHEMA = {"type": "object", "properties": {name: {"type": "integer"} for name in _FIELDS}, "required": _FIELDS}
_REPLY = {name: number if number % 10 else "none" for number, name in enumerate(_FIELDS)}
_LONG_CHAT = """from helpers import pipeline
assistant = pipeline.sample_assistant()
for name in ("check_input", "set_attributes", "check_output"):
    assistant.replace(name, None)
assistant.replace("call_model", lambda turn: setattr(turn, "pieces", iter([turn.message])))
for number in range(100):
    assistant.ask(f"{number} " + TEXT)
ChatXRay(assistant)"""

BASELINE = Case(
    "interact + matplotlib",
    "import matplotlib.pyplot as plt\nfrom ipywidgets import interact\n\n@interact(power=(1, 9))\n"
    "def draw(power):\n    plt.bar(range(12), [x**power for x in range(12)])\n    plt.show()",
    SLIDING,
    ".jp-OutputArea img",
)
CASES = [
    _case("token_explorer", "one line", "TokenExplorer()", TYPING),
    _case("token_explorer", "2,000 characters", f"TokenExplorer({_prose(2000)!r})", TYPING),
    _case("token_explorer", "20,000 characters", f"TokenExplorer({_prose(20_000)!r})", EDITING_PAGE),
    _pasted("20,000 characters", _prose(20_000)),
    _pasted("199,000 characters", _prose(199_000)),
    _pasted("Python source", Path(argparse.__file__).read_text("utf-8")),
    _pasted("JSON", json.dumps([{"id": n, "square": n * n} for n in range(3000)], separators=(",", ":"))),
    _case("chat_framing", "one line", "ChatFraming()", TYPING),
    _case("chat_framing", "10,000 characters", f"w = ChatFraming()\nw.user.value = {_prose(10_000)!r}\nw", TYPING),
    _case("merge_stepper", "one line", "MergeStepper()", SLIDING),
    _case("merge_stepper", "1,000 characters", f"MergeStepper({_prose(1000)!r})", SLIDING),
    _case("context_window", "the sample", "ContextWindow()", SLIDING),
    _case("context_window", "1,000 messages", f"ContextWindow({_CHAT!r})", SLIDING),
    _case("tool_stepper", "the sample", "ToolStepper()", SLIDING, ".lc-tally"),
    _case("schema_checker", "the sample", "SchemaChecker()", TYPING),
    _case(
        "schema_checker",
        "100 fields",
        f"w = SchemaChecker()\nw.schema.value = {json.dumps(_SCHEMA, indent=1)!r}\n"
        f"w.reply.value = {json.dumps(_REPLY, indent=1)!r}\nw",
        EDITING_REPLY,
    ),
    _case("four_ways", "a recorded example", "FourWays()", CHOOSING, ".lc-way:last-child .lc-reply-text"),
    _case("sampling_lab", "49,152 tokens", "SamplingLab()", SLIDING, ".lc-figures"),
    _case("chat_xray", "no turns", "ChatXRay()", OPENING, ".lc-stage"),
    _case("chat_xray", "100 turns", _LONG_CHAT.replace("TEXT", repr(_prose(200))), OPENING, ".lc-stage"),
]

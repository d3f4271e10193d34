"""The four ways to ask for JSON, and the three tests that a reply can pass."""

from dataclasses import dataclass, field

from openai.types.chat import ChatCompletion

from helpers.model import schemas
from helpers.model.rules import Json
from helpers.structured.formats import require_usable, schema_format
from helpers.structured.replies import ReplyError, read_reply, written

TESTS = ("valid JSON", "right shape", "right value")


def four_ways(schema: Json, name: str) -> dict[str, Json]:
    """For each way, the arguments that it adds to a request."""
    return {
        "prompt only": {},
        "JSON mode": {"response_format": {"type": "json_object"}},
        "strict schema": {"response_format": schema_format(schema, name)},
        "forced call": {
            "tools": [{"type": "function", "function": {"name": name, "strict": True, "parameters": schema}}],
            "tool_choice": {"type": "function", "function": {"name": name}},
        },
    }


@dataclass
class Verdict:
    text: str  # what the model wrote
    data: Json | None = None
    passed: int = 0  # how many of TESTS, which are taken in order
    reasons: list[str] = field(default_factory=list)  # why it failed the next one

    @property
    def marks(self) -> dict[str, bool]:
        return {test: position < self.passed for position, test in enumerate(TESTS)}


def judge(response: ChatCompletion, schema: Json, expected: Json | None = None) -> Verdict:
    """Whether a reply is a whole JSON object, then whether it fits `schema`, then whether it has `expected` values."""
    require_usable(schema)
    text = written(response) if response.choices else ""
    try:
        data = read_reply(response)
    except ReplyError as error:
        return Verdict(text, reasons=[str(error)])
    if found := schemas.violations(schema, data):
        return Verdict(text, data, 1, [str(problem) for problem in found])
    wrong = [
        f"{key} should be {value!r}."
        for key, value in (expected or {}).items()
        if key not in data or data[key] != value
    ]
    return Verdict(text, data, 2 if wrong else 3, wrong)

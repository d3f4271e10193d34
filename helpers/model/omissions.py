"""Notice when a hosted server accepts a parameter and then ignores it."""

import json
from dataclasses import dataclass, field

from helpers import content
from helpers.errors import CourseError
from helpers.model.rules import Json


class FeatureIgnored(CourseError):
    def __init__(self, evidence: str) -> None:
        super().__init__(
            f"The server accepted the request, but {evidence}. `{content.command()} doctor` lists what it lacks, and "
            "the sections that need it. For those, remove COURSE_MODEL from .env and restart the kernel."
        )


@dataclass
class _Choice:
    text: str = ""
    calls: bool = False
    refused: bool = False
    scored: bool = False
    finish_reason: str | None = None


@dataclass
class Reply:
    """What a chat reply turned out to hold, whether it came whole or in chunks."""

    choices: dict[int, _Choice] = field(default_factory=dict)

    def add(self, part: Json) -> "Reply":
        for sent in part.get("choices") or []:
            choice = self.choices.setdefault(sent.get("index") or 0, _Choice())
            message = sent.get("message") or sent.get("delta") or {}
            choice.text += str(message.get("content") or "")
            choice.calls |= bool(message.get("tool_calls"))
            choice.refused |= bool(message.get("refusal"))
            choice.scored |= bool((sent.get("logprobs") or {}).get("content"))
            choice.finish_reason = sent.get("finish_reason") or choice.finish_reason
        return self

    def has_calls(self) -> bool:
        return any(choice.calls for choice in self.choices.values())

    def verify(self, request: Json) -> None:
        """Raise if the reply lacks something that `request` was promised."""
        if 0 < len(self.choices) < (request.get("n") or 1):
            raise FeatureIgnored(f"ignored n={request['n']} and sent {len(self.choices)}")
        tool_choice = request.get("tool_choice")
        forced = tool_choice == "required" or (isinstance(tool_choice, dict) and "function" in tool_choice)
        wants_json = (request.get("response_format") or {}).get("type") in ("json_object", "json_schema")
        for choice in self.choices.values():
            if choice.calls or choice.refused:
                continue
            if request.get("logprobs") and choice.text and not choice.scored:
                raise FeatureIgnored("sent no logprobs")
            if forced and choice.finish_reason == "stop":
                raise FeatureIgnored("ignored tool_choice and made no call")
            if wants_json and choice.finish_reason == "stop" and not _is_json(choice.text):
                raise FeatureIgnored(f"ignored response_format and sent text that is not JSON: {choice.text!r:.200}")


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True

"""Find out which features of the API a server has, with one tiny request each."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import openai

from helpers.model.omissions import FeatureIgnored

_HELLO = "Say hello."
_COLOUR = {
    "type": "object",
    "properties": {"colour": {"type": "string", "enum": ["red", "blue"]}},
    "required": ["colour"],
    "additionalProperties": False,
}
_TOOL = {"type": "function", "function": {"name": "paint", "description": "Paint the wall.", "parameters": _COLOUR}}


@dataclass
class Feature:
    name: str
    used_by: str  # a pattern that finds the cells which need it
    works: Callable[[], object]


def features(client: openai.OpenAI, model: str) -> list[Feature]:
    def send(text: str = _HELLO, cap: int = 8, **options: Any) -> Any:
        messages: Any = [{"role": "user", "content": text}]
        return client.chat.completions.create(model=model, messages=messages, max_completion_tokens=cap, **options)

    def choice(*arguments: Any, **options: Any) -> Any:
        return send(*arguments, **options).choices[0]

    def calls(**options: Any) -> object:
        return choice("Paint the wall red.", 60, tools=[_TOOL], **options).message.tool_calls

    def forced_call() -> object:
        return choice(
            _HELLO, 60, tools=[_TOOL], tool_choice={"type": "function", "function": {"name": "paint"}}
        ).message.tool_calls

    def data(text: str, response_format: dict[str, Any]) -> Any:
        return json.loads(choice(text, 80, response_format=response_format).message.content)

    def opens_an_object(text: str) -> object:
        return choice(text, 80, response_format={"type": "json_object"}).message.content.lstrip().startswith("{")

    def same_for_a_seed() -> bool:
        return len({choice("Invent a name.", temperature=1, seed=1).message.content for _ in range(2)}) == 1

    schema = {"type": "json_schema", "json_schema": {"name": "paint", "strict": True, "schema": _COLOUR}}
    return [
        Feature("chat", r"completions\.", lambda: send().usage.prompt_tokens),
        Feature("streaming", r"stream=True", lambda: [chunk for chunk in send(stream=True) if chunk.choices]),
        Feature("temperature and top_p", r"temperature=|top_p=", partial(choice, temperature=0, top_p=0.5)),
        Feature("penalties", r"_penalty[=\"]", partial(choice, frequency_penalty=1, presence_penalty=1)),
        Feature("stop", r"\bstop=", partial(choice, stop=["."])),
        Feature("a seed that repeats", r"\bseed=", same_for_a_seed),
        Feature("several choices", r"\bn=", lambda: len(send(n=2).choices) == 2),
        Feature(
            "logprobs", r"logprobs", lambda: choice(logprobs=True, top_logprobs=2).logprobs.content[0].top_logprobs
        ),
        Feature("tools", r"\btools\b", calls),
        Feature("a forced tool call", r"tool_choice", forced_call),
        Feature("JSON mode", r"json_object", lambda: opens_an_object("Name one colour, in JSON.")),
        Feature("strict schemas", r"json_schema|\.parse\(", lambda: data(_HELLO, schema)["colour"]),
        Feature(
            "the Responses API",
            r"\.responses\.",
            lambda: client.responses.create(model=model, input=_HELLO, max_output_tokens=16).output,
        ),
    ]


def lack(feature: Feature) -> str:
    """Why the server lacks `feature`, or nothing if it has it. A wrong key or no network is raised."""
    try:
        worked = feature.works()
    except (openai.AuthenticationError, openai.RateLimitError):
        raise
    except openai.APIStatusError as error:
        said = error.body.get("message") if isinstance(error.body, dict) else error.message
        return f"refused with {error.status_code}: {str(said)[:160]}"
    except (FeatureIgnored, AttributeError, TypeError, LookupError, ValueError):
        worked = False  # the reply is not in the feature's shape
    return "" if worked else "accepted, but the reply does not show it"

"""How many tokens a whole chat request takes, framing included."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from helpers.errors import InputError
from helpers.model import schemas, template
from helpers.model.template import Message
from helpers.tokens import definitions, encoding
from helpers.tokens.encoding import Count

MESSAGE_MARKERS = 3  # OpenAI: start, separator and end
NAME_MARKER = 1
_SHORT_OPENING = ("gpt-5", "gpt-6", "o3", "o4")  # these open the reply with one token less
# What surrounds the definitions, fitted to reported counts. Before gpt-5 it is about 5 tokens, or 14
# when tool_choice names a tool, which a count is not told. Later models add a long preamble.
_AROUND_TOOLS, _AROUND_TOOLS_LATER = 7, 86


def reply_opening_tokens(model: str) -> int:
    return 2 if model.startswith(_SHORT_OPENING) else 3


def count_messages(messages: Sequence[Any], model: str, tools: Sequence[Mapping[str, Any]] | None = None) -> Count:
    """The `usage.prompt_tokens` of a request. Where that cannot be known, the result says it is an estimate."""
    plain = as_dicts(messages)
    _check_tools(tools or [])
    known = encoding.encoding_name_for(model)
    if known == encoding.BUILT_IN:
        return Count(
            sum(_built_in_turn(*turn) for turn in template.turns(plain, tools)) + len(template.reply_opening())
        )
    name = known or "o200k_base"
    total = sum(_openai_message(message, name) for message in plain) + reply_opening_tokens(model)
    if tools:
        total += _openai_tools(tools, plain, model, name)
    if not known:
        return Count(total, f"the vocabulary of {model} is unknown, so {name} stood in")
    if tools or any(message.get("tool_calls") or message["role"] == "tool" for message in plain):
        return Count(total, "the provider does not publish how it writes tools into the prompt")
    return Count(total)


def counter_for(model: str) -> Callable[[Any], int]:
    """A function that gives the tokens which one message adds to a request for `model`."""
    name = encoding.encoding_name_for(model) or "o200k_base"

    def count(message: Any) -> int:
        [plain] = as_dicts([message])
        return _built_in_turn(*template.turn(plain)) if name == encoding.BUILT_IN else _openai_message(plain, name)

    return count


def dumped(message: Any) -> Any:
    """One of the SDK's own message objects as a dictionary. Anything else comes back as it is."""
    return message.model_dump(exclude_none=True, exclude={"parsed"}) if hasattr(message, "model_dump") else message


def as_dicts(messages: Sequence[Any]) -> list[Message]:
    """Checked messages, with the SDK's own message objects turned into dictionaries."""
    if not isinstance(messages, (list, tuple)):
        raise InputError(f"The messages must be a list, not {type(messages).__name__}. For plain text, use count.")
    plain = list(map(dumped, messages))
    for index, message in enumerate(plain):
        if not (isinstance(message, Mapping) and isinstance(message.get("role"), str)):
            raise InputError(f'Message {index} must look like {{"role": "user", "content": "Hello"}}.')
        try:
            template.turn(message)
        except (TypeError, KeyError):
            raise InputError(
                f"Message {index} cannot be counted. Its content must be a string, None or a list of text parts, "
                "and each tool call needs a function with a name and arguments."
            ) from None
    return plain


def _check_tools(tools: Any) -> None:
    if not isinstance(tools, (list, tuple)):
        raise InputError(f"The tools must be a list, not {type(tools).__name__}. Put a single tool in brackets.")
    for index, tool in enumerate(tools):
        function = tool.get("function") if isinstance(tool, Mapping) else None
        if not (isinstance(function, Mapping) and isinstance(function.get("name"), str)):
            raise InputError(f'Tool {index} must look like {{"type": "function", "function": {{"name": ...}}}}.')
        if function.get("parameters") and (problems := schemas.problems(function["parameters"])):
            raise InputError(f"The parameters of {function['name']} cannot be counted. {problems[0]}")


def _openai_tools(tools: Sequence[Mapping[str, Any]], messages: list[Message], model: str, encoding_name: str) -> int:
    around = _AROUND_TOOLS_LATER if model.startswith(("gpt-5", "gpt-6")) else _AROUND_TOOLS
    joins_system = bool(messages) and messages[0]["role"] in ("system", "developer")
    own_message = 0 if joins_system else _openai_message({"role": "system"}, encoding_name)
    return encoding.count(definitions.as_typescript(tools), encoding_name) + around + own_message


def _built_in_turn(role: str, text: str) -> int:
    return encoding.count(f"{role}\n{text}", encoding.BUILT_IN) + template.TURN_MARKERS


def _openai_message(message: Message, encoding_name: str) -> int:
    total = _openai_framing(message["role"], encoding_name) + encoding.count(template.text_of(message), encoding_name)
    if name := message.get("name"):
        total += NAME_MARKER + encoding.count(name, encoding_name)
    for call in message.get("tool_calls") or []:
        parts = call["function"]["name"], call["function"]["arguments"]
        total += MESSAGE_MARKERS + sum(encoding.count(part, encoding_name) for part in parts)
    return total


@lru_cache
def _openai_framing(role: str, encoding_name: str) -> int:
    return MESSAGE_MARKERS + encoding.count(role, encoding_name)

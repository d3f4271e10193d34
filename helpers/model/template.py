"""How a list of messages becomes the one sequence of tokens that the built-in model reads."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from helpers.model import tokenizer

Message = Mapping[str, Any]
Turn = tuple[str, str]  # a role that the model knows, and its text

# The model was trained with this line in place of a missing system message.
DEFAULT_SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
TURN_MARKERS = 3  # the start marker, the end marker and a new line


def text_of(message: Message) -> str:
    """A message's content, whether it is a string, None or a list of text parts."""
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content)


def turn(message: Message) -> Turn:
    role, text = message["role"], text_of(message)
    if role == "tool":
        return "user", f"<tool_response>{text}</tool_response>"
    if calls := message.get("tool_calls"):
        spelled = ", ".join(
            f'{{"name": {json.dumps(call["function"]["name"])}, "arguments": {call["function"]["arguments"]}}}'
            for call in calls
        )
        text += f"<tool_call>[{spelled}]</tool_call>"
    if name := message.get("name"):
        text = f"{name}: {text}"
    return "system" if role == "developer" else role, text


def turns(messages: Sequence[Message]) -> list[Turn]:
    spoken = [turn(message) for message in messages]
    return spoken if spoken and spoken[0][0] == "system" else [("system", DEFAULT_SYSTEM), *spoken]


def turn_tokens(role: str, text: str) -> list[int]:
    body = tokenizer.encode(f"{role}\n{text}")
    return [tokenizer.MESSAGE_START, *body, tokenizer.MESSAGE_END, *tokenizer.encode("\n")]


def reply_opening() -> list[int]:
    return [tokenizer.MESSAGE_START, *tokenizer.encode("assistant\n")]


def prompt_tokens(messages: Sequence[Message]) -> list[int]:
    return [token for role, text in turns(messages) for token in turn_tokens(role, text)] + reply_opening()

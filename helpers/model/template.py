"""How a list of messages becomes the one sequence of tokens that the built-in model reads."""

import copy
import json
from collections.abc import Mapping, Sequence
from typing import Any

from helpers.model import schemas, tokenizer

Message = Mapping[str, Any]
Turn = tuple[str, str]  # a role that the model knows, and its text

# The model was trained with this line in place of a missing system message.
DEFAULT_SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
TURN_MARKERS = 3  # the start marker, the end marker and a new line

# The wording that the model was trained to call tools with, from its model card (Apache-2.0).
# The spaces at the ends of lines are part of it.
_TOOLS_BEFORE = (
    "You are an expert in composing functions. You are given a question and a set of possible functions. \n"
    "Based on the question, you will need to make one or more function/tool calls to achieve the purpose. \n"
    "If none of the functions can be used, point it out and refuse to answer. \n"
    "If the given question lacks the parameters required by the function, also point it out.\n\n"
    "You have access to the following tools:\n"
)
_TOOLS_AFTER = (
    "\n\nThe output MUST strictly adhere to the following format, and NO other text MUST be included.\n"
    "The example format is as follows. Please make sure the parameter type is correct. "
    "If no function call is needed, please make the tool calls an empty list '[]'.\n"
    "<tool_call>[\n"
    '{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}},\n'
    "... (more tool calls as required)\n"
    "]</tool_call>"
)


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


def _shown(schema: Mapping[str, Any]) -> dict[str, Any]:
    """A schema without what tells the model nothing: closed objects, and titles that repeat a name."""
    shown = copy.deepcopy(dict(schema))
    for path, node in schemas.walk(shown):
        if node.get("additionalProperties") is False:
            del node["additionalProperties"]
        if path and node.get("title", "").lower() == str(path[-1]).replace("_", " ").lower():
            node.pop("title", None)
    return shown


def tools_turn(tools: Sequence[Message]) -> Turn:
    listed = []
    for tool in tools:
        function = tool["function"]
        parameters = _shown(function.get("parameters") or {"type": "object", "properties": {}})
        shown = {"name": function["name"], "description": function.get("description") or "", "parameters": parameters}
        listed.append({"type": "function", "function": shown})
    return "system", f"{_TOOLS_BEFORE}<tools>{json.dumps(listed, ensure_ascii=False)}</tools>{_TOOLS_AFTER}"


def schema_turn(described: Message) -> Turn:
    schema = json.dumps(_shown(described["schema"]), ensure_ascii=False)
    lines = [described.get("description"), "Reply with one JSON object that follows this JSON Schema:", schema]
    return "system", "\n".join(filter(None, lines))


def turns(
    messages: Sequence[Message], tools: Sequence[Message] | None = None, response_format: Message | None = None
) -> list[Turn]:
    """One turn for each message, one for a schema and one for the tools."""
    spoken = [turn(message) for message in messages]
    if described := (response_format or {}).get("json_schema"):
        opening = next((index for index, (role, _) in enumerate(spoken) if role != "system"), len(spoken))
        spoken.insert(opening, schema_turn(described))
    if tools:
        # Just before the newest question. With a chat in between, the model goes on chatting.
        questions = [index for index, (role, _) in enumerate(spoken) if role == "user"]
        spoken.insert(questions[-1] if questions else len(spoken), tools_turn(tools))
    elif not (spoken and spoken[0][0] == "system"):
        spoken.insert(0, ("system", DEFAULT_SYSTEM))
    return spoken


def turn_tokens(role: str, text: str) -> list[int]:
    body = tokenizer.encode(f"{role}\n{text}")
    return [tokenizer.MESSAGE_START, *body, tokenizer.MESSAGE_END, *tokenizer.encode("\n")]


def reply_opening() -> list[int]:
    return [tokenizer.MESSAGE_START, *tokenizer.encode("assistant\n")]


def prompt_tokens(
    messages: Sequence[Message], tools: Sequence[Message] | None = None, response_format: Message | None = None
) -> list[int]:
    spoken = turns(messages, tools, response_format)
    return [token for role, text in spoken for token in turn_tokens(role, text)] + reply_opening()

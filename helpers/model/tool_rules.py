"""What a request may say about tools and about the format of its reply."""

import re
from typing import Any

from helpers.model import grammars, rules, schemas, template
from helpers.model.rules import Json, Refusal

_text = rules.of_type(str)


def identifier(param: str, value: Any) -> None:
    _text(param, value)
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", value):
        message = f"'{param}' is {value!r:.80}, but must be 1 to 64 letters (a to z), digits, underscores or dashes."
        raise Refusal(message, param, "invalid_value")


def _with_schema(key: str, kind: str, code: str | None) -> rules.Rule:
    """The rule for a function or a response format: a name, and a schema under `key`."""
    shape = rules.fields(
        {"name": identifier, "description": _text, key: rules.of_type(dict), "strict": rules.of_type(bool)},
        required=("name",) if key == "parameters" else ("name", key),
    )

    def rule(param: str, value: Any) -> None:
        shape(param, value)
        if (value.get(key) or key == "schema") and (fault := _schema_fault(value[key], bool(value.get("strict")))):
            where = f"{param}.{key}" if code else param.removesuffix(".json_schema")
            raise Refusal(f"Invalid schema for {kind} '{value['name']}'. {fault}", where, code)

    return rule


def _schema_fault(schema: Json, strict: bool) -> str:
    if found := (schemas.strict_problems if strict else schemas.problems)(schema):
        return " ".join(map(str, found[:3]))
    if schema.get("type", "object") != "object":
        return "At the top level: 'type' must be 'object'. Wrap anything else in an object."
    if strict and (reason := grammars.why_unenforceable(schema)):
        return f"The built-in model cannot be held to it: {reason}"
    return ""


def _holding(function: rules.Rule, required: tuple[str, ...] = (), **others: rules.Rule) -> rules.Rule:
    """The rule for `{"type": "function", "function": ...}`: a tool, a choice of one, or a call."""
    shape = rules.fields(
        {"type": rules.one_of("function"), "function": function, **others}, (*required, "type", "function")
    )

    def rule(param: str, value: Any) -> None:
        if isinstance(value, dict) and value.get("type") == "custom":
            functions_only(f"{param}.type", "custom")
        shape(param, value)

    return rule


functions_only = rules.only("function", reason="It has no other kind of tool.")
json_schema = _with_schema("schema", "response_format", None)
function = _with_schema("parameters", "function", "invalid_function_parameters")
tools = rules.array(_holding(function), 128)

_named_tool = _holding(rules.fields({"name": _text}, ("name",)))
_allowed_tools = rules.fields(
    {"mode": rules.one_of("auto", "required"), "tools": rules.array(_named_tool, 128)}, ("mode", "tools")
)


def tool_choice(param: str, value: Any) -> None:
    rules.of_type(str, dict)(param, value)
    if isinstance(value, str):
        rules.one_of("none", "auto", "required")(param, value)
    elif value.get("type") == "allowed_tools":
        rules.fields({"type": _text, "allowed_tools": _allowed_tools}, ("allowed_tools",))(param, value)
    else:
        _named_tool(param, value)


def chosen_names(choice: Any) -> list[str]:
    """The tools that a `tool_choice` names, if it names any."""
    if not isinstance(choice, dict):
        return []
    named = choice["allowed_tools"]["tools"] if choice["type"] == "allowed_tools" else [choice]
    return [tool["function"]["name"] for tool in named]


def response_format(param: str, value: Any) -> None:
    rules.of_type(dict)(param, value)
    shape = {"type": rules.one_of("text", "json_object", "json_schema")}
    if value.get("type") == "json_schema":
        shape["json_schema"] = json_schema
    rules.fields(shape, required=shape)(param, value)


# `parsed_arguments` and `index` are present when a parsed or streamed reply is appended to the history.
_called = rules.fields(
    {"name": identifier, "arguments": _text, "parsed_arguments": rules.anything}, ("name", "arguments")
)
tool_calls = rules.array(_holding(_called, required=("id",), id=_text, index=rules.integer(0)), 128)


def validate_together(request: Json) -> None:
    """The rules that span several parameters, each of which is already well formed."""
    names = [tool["function"]["name"] for tool in request.get("tools") or []]
    for param in ("tool_choice", "parallel_tool_calls"):
        if request.get(param) is not None and not names:
            raise Refusal(f"'{param}' is only allowed when 'tools' are given.", param)
    for index, name in enumerate(names):
        if name in names[:index]:
            message = f"Two tools are named '{name}'. Give each its own name."
            raise Refusal(message, f"tools[{index}].function.name", "invalid_value")
    for name in chosen_names(request.get("tool_choice")):
        if name not in names:
            raise Refusal(f"'tool_choice' names {name!r:.80}, but the tools are {', '.join(names)}.", "tool_choice")
    _every_call_has_its_result(request["messages"])
    kind = (request.get("response_format") or {}).get("type", "text")
    if kind == "json_object" and not any("json" in template.text_of(m).lower() for m in request["messages"]):
        message = "'messages' must contain the word 'JSON' to use a 'response_format' of type 'json_object'."
        raise Refusal(f"{message} Ask for JSON in the prompt, and say which keys you want.", "messages")
    if kind != "text" and request.get("stop"):
        raise rules.unsupported("stop", "With 'response_format' it would cut the JSON short. Leave one of them out.")


def _every_call_has_its_result(messages: list[Json]) -> None:
    waiting: list[str] = []
    asked_at = 0
    for index, message in enumerate([*messages, {"role": "end"}]):
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                raise Refusal(
                    f"A message with role 'tool' must answer a preceding message with 'tool_calls', but no call with "
                    f"the id {message['tool_call_id']!r:.60} is waiting. Append the assistant's message first, "
                    "then one result for each of its calls.",
                    f"messages[{index}].{'tool_call_id' if waiting else 'role'}",
                )
            waiting.remove(message["tool_call_id"])
        elif waiting:
            raise Refusal(
                "An assistant message with 'tool_calls' must be followed by a tool message for each 'tool_call_id'. "
                f"These have none: {', '.join(waiting):.300}.",
                f"messages[{asked_at}].role",
            )
        else:
            waiting, asked_at = [call["id"] for call in message.get("tool_calls") or []], index
            if len(set(waiting)) < len(waiting):
                raise Refusal("Two tool calls have the same id. Give each its own.", f"messages[{index}].tool_calls")

"""What a Responses request may hold, and the Chat Completions request that means the same."""

from typing import Any

from openai.types.responses.response_create_params import ResponseCreateParamsBase

from helpers.model import chat_rules, rules, service_rules, tool_rules
from helpers.model.rules import Json, Refusal

_text = rules.of_type(str)
_ECHOED = dict.fromkeys(("type", "id", "status"), _text)  # present when an output item is sent back
_NOT_TEXT = ("input_image", "input_audio", "input_file", "input_video_reference", "refusal")


def _part(param: str, part: Any) -> None:
    if isinstance(part, dict) and part.get("type") in _NOT_TEXT:
        raise rules.unsupported(param, "It reads text only.")
    echoed = dict.fromkeys(("annotations", "logprobs", "parsed"), rules.anything)
    shape = {"type": rules.one_of("input_text", "output_text"), "text": _text}
    rules.fields(shape | echoed, required=shape, not_here=("prompt_cache_breakpoint",))(param, part)


_content = rules.string_or(rules.array(_part, 16_384))
_ITEMS: dict[str, dict[str, rules.Rule]] = {
    "message": {"role": rules.one_of("system", "developer", "user", "assistant"), "content": _content},
    "function_call": {"call_id": _text, "name": tool_rules.identifier, "arguments": _text},
    "function_call_output": {"call_id": _text, "output": _content},
}


_OPTIONAL: dict[str, dict[str, rules.Rule]] = {
    "message": {"phase": rules.only("final_answer", reason="It writes no commentary.")},
    "function_call": {"parsed_arguments": rules.anything},
    "function_call_output": {"name": _text},
}


def _item(param: str, item: Any) -> None:
    rules.of_type(dict)(param, item)
    kind = item.get("type") or "message"
    rules.only(*_ITEMS, reason="Leave other items out.")(f"{param}.type", kind)
    shape = _ECHOED | _ITEMS[kind] | _OPTIONAL[kind]
    rules.fields(shape, required=_ITEMS[kind], not_here=("async", "caller", "namespace"))(param, item)


def _untyped(value: Json) -> Json:
    return {key: item for key, item in value.items() if key != "type" and item is not None}


def _tool(param: str, tool: Any) -> None:
    rules.of_type(dict)(param, tool)
    tool_rules.functions_only(f"{param}.type", tool.get("type"))
    if "function" in tool:
        message = f"'{param}.name' is missing. In this API, name and parameters sit beside 'type', not in 'function'."
        raise Refusal(message, f"{param}.name", "missing_required_parameter")
    for name in ("allowed_callers", "async", "defer_loading", "output_schema"):
        if tool.get(name) is not None:
            raise rules.unsupported(f"{param}.{name}")
    tool_rules.function(param, _untyped(tool))


_named = rules.fields({"type": rules.one_of("function"), "name": _text}, required=("type", "name"))


def _tool_choice(param: str, value: Any) -> None:
    if not isinstance(value, dict):
        tool_rules.tool_choice(param, value)
    elif value.get("type") == "allowed_tools":
        shape = {"type": _text, "mode": rules.one_of("auto", "required"), "tools": rules.array(_named, 128)}
        rules.fields(shape, required=shape)(param, value)
    else:
        tool_rules.functions_only(f"{param}.type", value.get("type"))
        _named(param, value)


def _format(param: str, value: Any) -> None:
    rules.of_type(dict)(param, value)
    if value.get("type") == "json_schema":
        tool_rules.json_schema(param, _untyped(value))
    else:
        tool_rules.response_format(param, value)


def _tools(param: str, value: Any) -> None:
    if value != []:
        rules.array(_tool, 128)(param, value)


_request = rules.fields(
    service_rules.RESPONSES
    | {
        "model": chat_rules.model,
        "input": rules.string_or(rules.array(_item, 16_384)),
        "instructions": _text,
        "tools": _tools,
        "tool_choice": _tool_choice,
        "parallel_tool_calls": rules.of_type(bool),
        "text": rules.fields({"format": _format, "verbosity": service_rules.verbosity}),
        "temperature": rules.decimal(0, 2),
        "top_p": rules.decimal(0, 1),
        "max_output_tokens": rules.integer(16),
        "stream": rules.of_type(bool),
    },
    required=("model", "input"),
    not_here=ResponseCreateParamsBase.__annotations__,
)


def as_chat(body: Json) -> Json:
    """Refuse `body`, or return it as a Chat Completions request."""
    _request("", body)
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    opening = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
    request = {name: body.get(name) for name in ("model", "temperature", "top_p")}
    request |= {"messages": opening + _messages(items), "max_completion_tokens": body.get("max_output_tokens")}
    choice = body.get("tool_choice")
    if body.get("tools") or choice not in (None, "auto", "none"):
        request["tools"] = [_nested(tool) for tool in body.get("tools") or []] or None
        request |= {"tool_choice": _chat_choice(choice), "parallel_tool_calls": body.get("parallel_tool_calls")}
    if wanted := (body.get("text") or {}).get("format"):
        request["response_format"] = _nested(wanted) if wanted["type"] == "json_schema" else wanted
    return request


def _nested(flat: Json) -> Json:
    inner = _untyped(flat)
    if not inner.get("strict"):
        inner.pop("strict", None)  # false is the default there, and both spellings share a recording
    return {"type": flat["type"], flat["type"]: inner}


def _chat_choice(choice: Any) -> Any:
    if isinstance(choice, dict) and "tools" in choice:
        choice = choice | {"tools": [_nested(tool) for tool in choice["tools"]]}
    return _nested(choice) if isinstance(choice, dict) else choice


def _joined(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content)


def _messages(items: list[Json]) -> list[Json]:
    outputs = {item["call_id"]: item for item in items if item.get("type") == "function_call_output"}
    calls = {item["call_id"] for item in items if item.get("type") == "function_call"}
    for call_id in sorted(calls ^ outputs.keys()):
        lacking = "function_call_output" if call_id in calls else "function_call"
        raise Refusal(
            f"No '{lacking}' has the call_id {call_id!r:.60}. Add `response.output` to the input, "
            "and then one 'function_call_output' for each call.",
            "input",
        )
    messages: list[Json] = []
    for item in items:
        if item.get("type") == "function_call":
            if not (messages and "tool_calls" in messages[-1]):
                messages.append({"role": "assistant", "tool_calls": []})
            function = {"name": item["name"], "arguments": item["arguments"]}
            messages[-1]["tool_calls"].append({"id": item["call_id"], "type": "function", "function": function})
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": _joined(item["output"])})
        else:
            messages.append({"role": item["role"], "content": _joined(item["content"])})
    return messages

"""The Responses endpoint, answered by Chat Completions, so that both share their recordings."""

import copy
from collections import deque
from collections.abc import Iterator

from helpers.model import chat, responses_rules
from helpers.model.rules import Json, Refusal

_PARAMETERS = {"messages": "input", "max_completion_tokens": "max_output_tokens", "response_format": "text.format"}
_ECHOED = ("instructions", "temperature", "top_p", "max_output_tokens", "text", "tool_choice")


def create(body: Json) -> Json | Iterator[Json]:
    request = responses_rules.as_chat(body) | {"stream": True, "stream_options": {"include_usage": True}}
    try:
        chunks = chat.create(request)
    except Refusal as refusal:
        raise _in_these_terms(refusal) from None
    assert not isinstance(chunks, dict)
    events: Iterator[Json] = (
        copy.deepcopy(event) | {"sequence_number": n} for n, event in enumerate(_events(body, chunks))
    )
    return events if body.get("stream") else deque(events, maxlen=1)[0]["response"]


def _in_these_terms(refusal: Refusal) -> Refusal:
    error = refusal.body["error"]
    message, param = str(error["message"]), error["param"]
    for theirs, ours in _PARAMETERS.items():
        message = message.replace(f"'{theirs}'", f"'{ours}'").replace(f"lower {theirs}", f"lower {ours}")
        param = ours if param and param.startswith(theirs) else param
    return Refusal(message, param, error["code"], refusal.status)


def _events(body: Json, chunks: Iterator[Json]) -> Iterator[Json]:
    first = next(chunks)
    key = first["id"].removeprefix("chatcmpl-")
    output: list[Json] = []
    response = {"id": f"resp_{key}", "object": "response", "created_at": first["created"], "model": first["model"]}
    response |= {
        # OpenAI tightens a schema whose `strict` is left out, and shows false where it did not.
        "tools": [tool | {"strict": bool(tool.get("strict"))} for tool in body.get("tools") or []],
        "tool_choice": "auto",
        "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
    }
    response |= {name: body[name] for name in _ECHOED if body.get(name) is not None}
    response |= {"status": "in_progress", "output": output, "system_fingerprint": first["system_fingerprint"]}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.in_progress", "response": response}
    for chunk in chunks:
        if not chunk["choices"]:
            response["usage"] = _usage(chunk["usage"])
        elif reason := chunk["choices"][0]["finish_reason"]:
            response["status"] = "incomplete" if reason == "length" else "completed"
            response["incomplete_details"] = {"reason": "max_output_tokens"} if reason == "length" else None
            yield from _close(output, response["status"])
        elif calls := chunk["choices"][0]["delta"].get("tool_calls"):
            yield from _extend_call(output, calls[0])
        else:
            yield from _extend_text(output, chunk["choices"][0]["delta"]["content"], key)
    yield {"type": f"response.{response['status']}", "response": response}


def _event(kind: str, output: list[Json], **fields: object) -> Json:
    """An event about the newest item of `output`."""
    place: Json = {"item": output[-1]} if kind.startswith("output_item") else {"item_id": output[-1]["id"]}
    if kind.startswith(("content_part", "output_text")):
        place["content_index"] = 0
    return {"type": f"response.{kind}", "output_index": len(output) - 1} | place | fields


def _extend_call(output: list[Json], fragment: Json) -> Iterator[Json]:
    if "id" in fragment:
        yield from _close(output, "completed")
        ids = {"id": fragment["id"].replace("call_", "fc_"), "call_id": fragment["id"]}
        output.append({"type": "function_call", "status": "in_progress"} | ids | fragment["function"])
        yield _event("output_item.added", output)
    else:
        output[-1]["arguments"] += fragment["function"]["arguments"]
        yield _event("function_call_arguments.delta", output, delta=fragment["function"]["arguments"])


def _extend_text(output: list[Json], text: str, key: str) -> Iterator[Json]:
    if not output:
        output.append(
            {"type": "message", "id": f"msg_{key}", "role": "assistant", "status": "in_progress", "content": []}
        )
        yield _event("output_item.added", output)
        output[-1]["content"].append({"type": "output_text", "text": "", "annotations": []})
        yield _event("content_part.added", output, part=output[-1]["content"][0])
    output[-1]["content"][0]["text"] += text
    yield _event("output_text.delta", output, delta=text, logprobs=[])


def _close(output: list[Json], status: str) -> Iterator[Json]:
    if not output:
        return
    item = output[-1]
    item["status"] = status
    if item["type"] == "function_call":
        yield _event("function_call_arguments.done", output, name=item["name"], arguments=item["arguments"])
    else:
        yield _event("output_text.done", output, text=item["content"][0]["text"], logprobs=[])
        yield _event("content_part.done", output, part=item["content"][0])
    yield _event("output_item.done", output)


def _usage(usage: Json) -> Json:
    return {
        "input_tokens": usage["prompt_tokens"],
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": usage["completion_tokens"],
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage["total_tokens"],
    }

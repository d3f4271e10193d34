"""A live reply to a request that may hold tools or a response format.

To the events of `generation` it adds `{"call": {"name": name, "arguments": text}}`.
"""

import json
import math
import re
from collections.abc import Generator, Iterator
from contextlib import closing

from helpers.errors import CourseError
from helpers.model import catalog, generation, grammars, schemas, template, tokenizer, tool_rules
from helpers.model.catalog import ChatModel
from helpers.model.rules import Json

# The model opens a call with "<" and a refusal with a word. It leans towards calling, so the bar is high.
CALL_THRESHOLD = 0.97
_CALL_OPENING = re.compile(r'\{"name": "([\w-]+)", "arguments": ')


def replies(model: ChatModel, prompt: list[int], room: int, request: Json) -> Iterator[Json]:
    for index in range(request.get("n", 1)):
        if request.get("tools") and request.get("tool_choice") != "none":
            called = yield from _calls(model, generation.engine_job(prompt, room, request, index), request)
            if called:
                continue
        yield from _words(model, room, request, index)


def _words(model: ChatModel, room: int, request: Json, index: int) -> Iterator[Json]:
    """A reply with no calls. The tools are left out, or the model would only say that none of them fits."""
    response_format = request.get("response_format")
    prompt = template.prompt_tokens(request["messages"], response_format=response_format)
    job = generation.engine_job(prompt, min(room, catalog.CONTEXT_WINDOW - len(prompt)), request, index)
    if response_format:
        job["grammar"] = grammars.for_format(response_format)
    text = ""
    for event in generation.reply(model, job, request):
        text += event.get("content", "")
        if response_format and event.get("finish_reason") == "stop":
            described = response_format.get("json_schema", {})
            _verify(text, described["schema"] if described.get("strict") else grammars.ANY_OBJECT)
        yield event


def _verify(text: str, schema: Json) -> None:
    """The engine drops a grammar that it finds too hard, without a word. Never pass such a reply on."""
    try:
        broken = [str(problem) for problem in schemas.violations(schema, json.loads(text))]
    except (ValueError, RecursionError):
        broken = ["It is not JSON."]
    if broken:
        raise CourseError(f"The built-in model could not be held to this schema, so simplify it. {broken[0]}")


def _calls(model: ChatModel, job: Json, request: Json) -> Generator[Json, None, bool]:
    """Yield the calls that the model makes and the end of the reply. Returns False if it makes none."""
    choice = request.get("tool_choice", "auto")
    mode = choice if isinstance(choice, str) else choice.get("allowed_tools", {}).get("mode", "named")
    offered = {tool["function"]["name"]: tool["function"] for tool in request["tools"]}
    allowed = [offered[name] for name in tool_rules.chosen_names(choice) or offered]
    single = mode == "named" or request.get("parallel_tool_calls") is False
    grammar = grammars.for_calls(allowed, 1 if single else grammars.MAX_CALLS, may_be_empty=mode == "auto")
    text = ""
    with closing(generation.stream(model, job | {"grammar": grammar, "stop": [], "n_probs": 5})) as results:
        for result in results:
            if mode == "auto" and not text and call_probability(result) < CALL_THRESHOLD:
                return False
            text += result["content"]
    finish = generation.finish(result)
    calls = read_calls(text)
    cut_off = finish["finish_reason"] == "length"
    if not cut_off and not calls and mode == "auto":
        return False
    for call in calls:
        if not cut_off:
            function = offered[call["name"]]
            promised = function.get("parameters") if function.get("strict") else None
            _verify(call["arguments"], promised or grammars.ANY_OBJECT)
        yield {"call": call}
    # OpenAI reports "stop" for a call that was forced by name.
    yield finish if cut_off or mode == "named" else finish | {"finish_reason": "tool_calls"}
    return True


def call_probability(first_result: Json) -> float:
    """How likely the model was to open a call, before the grammar left it no choice."""
    [opening] = tokenizer.encode(grammars.CALLS_OPEN[0])
    [first, *_] = first_result.get("completion_probabilities") or [{"top_logprobs": []}]
    return sum(math.exp(token["logprob"]) for token in first["top_logprobs"] if token["id"] == opening)


def read_calls(text: str) -> list[Json]:
    """The calls in what the model wrote. If it was cut off, the last one's arguments are left unfinished."""
    calls, position = [], len(grammars.CALLS_OPEN)
    while opening := _CALL_OPENING.match(text, position):
        try:
            end = json.JSONDecoder().raw_decode(text, opening.end())[1]
        except (ValueError, RecursionError):
            end = len(text)
        calls.append({"name": opening[1], "arguments": text[opening.end() : end]})
        position = end + len("}, ")
    return calls

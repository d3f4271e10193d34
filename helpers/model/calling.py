"""A live reply to a request that may hold tools or a response format.

To the events of `generation` it adds `{"call": {"name": name, "arguments": text}}`.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import closing

from helpers.errors import CourseError
from helpers.model import catalog, generation, grammars, rounds, schemas, template, tokenizer, tool_rules
from helpers.model.catalog import ChatModel
from helpers.model.rules import Json

# The model opens a call with "<" and a refusal with a word. It leans towards calling, so these bars are high.
SURE_CALL = 0.98
DOUBTFUL_CALL = 0.85  # such a call stands only if none of its values is a guess
SURE_VALUE = 0.5
# After results it is never that sure. There it is enough that it leans towards a call that it has not made yet.
NEXT_CALL = 0.5
SECOND_CHOICE = 0.25  # if it only repeats itself, an unused tool that was this likely gets the call
_TRANSLATION_OPENING = 'In English, your question is: "'
_STRING = re.compile(r'"(?:\\.|[^"\\])*"(:?)')
_CALL_OPENING = re.compile(r'\{"name": "([\w-]+)", "arguments": ')


def replies(model: ChatModel, room: int, request: Json) -> Iterator[Json]:
    for index in range(request.get("n", 1)):
        may_call = request.get("tools") and request.get("tool_choice") != "none"
        yield from (may_call and _calls(model, room, request, index)) or _words(model, room, request, index)


def _job(prompt: list[int], room: int, request: Json, index: int) -> Json:
    # Retelling calls and results can make a prompt a little longer than the one that was counted.
    left = catalog.CONTEXT_WINDOW - len(prompt)
    if left < 1:
        raise CourseError("The tools' results fill the model's context window. Return less, or trim the history.")
    return generation.engine_job(prompt, min(room, left), request, index)


def _words(model: ChatModel, room: int, request: Json, index: int) -> Iterator[Json]:
    """A reply with no calls. The tools are left out, or the model would only say that none of them fits."""
    response_format = request.get("response_format")
    prompt = template.prompt_tokens(rounds.for_answering(request["messages"]), response_format=response_format)
    job = _job(prompt, room, request, index)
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


def _calls(model: ChatModel, room: int, request: Json, index: int) -> list[Json]:
    """The events of a reply that holds calls, or none if the model would rather answer."""
    choice = request.get("tool_choice", "auto")
    mode = choice if isinstance(choice, str) else choice.get("allowed_tools", {}).get("mode", "named")
    offered = {tool["function"]["name"]: tool["function"] for tool in request["tools"]}
    allowed = [offered[name] for name in tool_rules.chosen_names(choice) or offered]
    at_most = 1 if mode == "named" or request.get("parallel_tool_calls") is False else grammars.MAX_CALLS
    made = rounds.calls_so_far(request["messages"]) if mode == "auto" else []
    lowest, sure = (0, 0) if mode != "auto" else (NEXT_CALL, NEXT_CALL) if made else (DOUBTFUL_CALL, SURE_CALL)

    def attempt(messages: list[Json], functions: list[Json] = allowed) -> list[Json]:
        most = min(len(made) + at_most, grammars.MAX_CALLS)
        grammar = grammars.for_calls(functions, most, may_be_empty=mode == "auto")
        job = _job(template.prompt_tokens(messages, request["tools"]), room, request, index)
        results = _written(model, job | {"grammar": grammar, "stop": [], "n_probs": 5}, lowest)
        return [] if results and call_probability(results[0]) < sure and guesses_a_value(results) else results

    *earlier, last = rounds.for_calling(request["messages"])
    if not (results := attempt([*earlier, last])):
        return []
    if call_probability(results[0]) < sure and not made and has_foreign_letters(template.text_of(last)):
        # In other languages it leans as far towards a call for a greeting as for a request. So ask again in English.
        english = _in_english(model, [*earlier, last], request["tools"])
        if has_foreign_letters(english) or not attempt([*earlier, last | {"content": english}]):
            return []
    wanted = read_calls(_text(results))
    if made and wanted and all(_repeats(call, made, offered[call["name"]]) for call in wanted):
        unused = [function for function in allowed if all(call["name"] != function["name"] for call in made)]
        if likely := [function for function in unused if name_probability(results, function["name"]) >= SECOND_CHOICE]:
            results = attempt([*earlier, last], likely) or results
    text, finish = _text(results), generation.finish(results[-1])
    calls: list[Json] = []
    for call in read_calls(text):
        if len(calls) < at_most and not (made and _repeats(call, made + calls, offered[call["name"]])):
            calls.append(call)
    if finish["finish_reason"] == "length":
        return [*({"call": call} for call in calls), finish] if calls or not made else []
    if not text.endswith(grammars.CALLS_CLOSE):
        raise CourseError("The built-in model could not be held to these tools' schemas, so simplify them.")
    for call in calls:
        function = offered[call["name"]]
        _verify(call["arguments"], (function.get("strict") and function.get("parameters")) or grammars.ANY_OBJECT)
    reason = "stop" if mode == "named" else "tool_calls"  # as OpenAI reports them
    return [*({"call": call} for call in calls), finish | {"finish_reason": reason}] if calls else []


def _written(model: ChatModel, job: Json, lowest: float) -> list[Json]:
    """The engine's results, a token in each. It stops at once, with none, if a call is less likely than `lowest`."""
    with closing(generation.stream(model, job)) as results:
        first = next(results)
        return [first, *results] if call_probability(first) >= lowest else []


def _text(results: list[Json]) -> str:
    return "".join(result["content"] for result in results)


def has_foreign_letters(text: str) -> bool:
    return any(character.isalpha() and not character.isascii() for character in text)


def _in_english(model: ChatModel, messages: list[Json], tools: list[Json]) -> str:
    """The model's translation of the last message, written after the prompt that the engine has just read."""
    prompt = template.prompt_tokens(messages, tools) + tokenizer.encode(_TRANSLATION_OPENING)
    room = len(tokenizer.encode(template.text_of(messages[-1])))  # so that it fits in the original's place
    job = _job(prompt, room, {"temperature": 0, "stop": ['"', "\n"]}, 0)
    return "".join(event.get("content", "") for event in generation.reply(model, job, {}))


def guesses_a_value(results: list[Json]) -> bool:
    """Whether the model had no clear favourite for some word or number. Keys and punctuation do not count."""
    text = _text(results)
    in_keys = {place for string in _STRING.finditer(text) if string[1] for place in range(*string.span())}
    start = 0
    for result in results:
        in_value = any(c.isalnum() and place not in in_keys for place, c in enumerate(result["content"], start))
        start += len(result["content"])
        for token in result.get("completion_probabilities", []) if in_value else []:
            if math.exp(token["top_logprobs"][0]["logprob"]) < SURE_VALUE:
                return True
    return False


def _repeats(call: Json, made: list[Json], function: Json) -> bool:
    """Whether `call` differs from an earlier one in nothing but case and optional arguments."""
    required = (function.get("parameters") or {}).get("required")

    def gist(arguments: str) -> str:
        try:
            values = json.loads(arguments or "{}")
            return json.dumps([values[name] for name in required] if required else values, sort_keys=True).lower()
        except (ValueError, LookupError, TypeError, RecursionError):
            return arguments

    return any(one["name"] == call["name"] and gist(one["arguments"]) == gist(call["arguments"]) for one in made)


def _candidates(result: Json) -> dict[int, float]:
    """The likeliest tokens in the place of a result's first, with their probabilities."""
    [first, *_] = result.get("completion_probabilities") or [{"top_logprobs": []}]
    return {token: math.exp(logprob) for token, logprob in generation.logprobs_by_id(first).items()}


def call_probability(first_result: Json) -> float:
    """How likely the model was to open a call, before the grammar left it no choice."""
    [opening] = tokenizer.encode(grammars.CALLS_OPEN[0])
    return _candidates(first_result).get(opening, 0)


def name_probability(results: list[Json], name: str) -> float:
    """How likely the first call was to turn towards the tool `name`, at the token where it turned away."""
    rest = f'{grammars.CALLS_OPEN}{{"name": "{name}"'
    for result in results:
        if not rest.startswith(result["content"]):
            chances = _candidates(result)
            return sum(chances[token] for token in chances if rest.encode().startswith(tokenizer.token_bytes(token)))
        rest = rest.removeprefix(result["content"])
    return 0


def read_calls(text: str) -> list[Json]:
    """The calls in what the model wrote. If it was cut off, the last one's arguments are left unfinished."""
    calls, position = [], len(grammars.CALLS_OPEN)
    while opening := _CALL_OPENING.search(text, position):
        try:
            end = json.JSONDecoder().raw_decode(text, opening.end())[1]
        except (ValueError, RecursionError):
            end = len(text)
        calls.append({"name": opening[1], "arguments": text[opening.end() : end]})
        position = end
    return calls

"""Reference answers for lesson 03."""

import inspect
import json
from collections.abc import Callable

import openai

from helpers.tools.samples import WEATHER


# %% result_message
# The id is how the model's side knows which call this answers, so copy it from the call.
#
# `content` must be a string. A string goes as it is: `json.dumps` would wrap it in quotes.
# For the rest, `str` would write Python's `'single quotes'`, `True` and `None`, which are not JSON.
# `ensure_ascii=False` keeps 北京 readable, where the default writes `\u5317\u4eac`.
def result_message(call_id: str, result: object) -> dict:
    content = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    return {"role": "tool", "tool_call_id": call_id, "content": content}


# %% describe_function
# A parameter's `annotation` is the type itself, such as `int`, so it can be a dictionary's key.
#
# A parameter with no default has the marker `inspect.Parameter.empty` there. Test for that marker:
# `not parameter.default` would take the defaults 0, "" and False for missing.
def describe_function(function: "Callable") -> dict:
    json_types = {str: "string", int: "integer", float: "number", bool: "boolean"}
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        properties[name] = {"type": json_types[parameter.annotation]}
        if parameter.default is inspect.Parameter.empty:
            required.append(name)
    parameters = {"type": "object", "properties": properties, "required": required}
    return {
        "type": "function",
        "function": {"name": function.__name__, "description": inspect.getdoc(function), "parameters": parameters},
    }


# %% answer_call
# Each check comes before the tool runs, and each failure is returned, so the model can read it.
#
# Looking the name up in `functions` is the allow-list: nothing else can ever be run.
# `json.loads` accepts `[]` and `null` as well, so the type needs a check of its own.
# A wrong or missing argument raises `TypeError` at the call, which the same `except` catches.
def answer_call(name: str, arguments: str, functions: dict) -> str:
    if name not in functions:
        return f"Error: there is no tool called {name}. The tools are: {', '.join(functions)}."
    try:
        parsed = json.loads(arguments or "{}")
        if not isinstance(parsed, dict):
            return "Error: the arguments must be a JSON object."
        result = functions[name](**parsed)
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    except Exception as error:
        return f"Error: {error}"


# %% run_tool_loop
# `list(messages)` is a copy, so the caller's list stays as it was.
#
# The assistant's message goes in once, before its results, and then every call gets one result.
# `answer_call`, from the exercise before, never raises, so one bad call cannot cost another its result.
# A `for` loop over `range(max_rounds)` cannot run for ever. Reaching its end means no answer came.
def run_tool_loop(
    client: openai.OpenAI, model: str, messages: list, tools: list, functions: dict, max_rounds: int
) -> str:
    history = list(messages)
    for _ in range(max_rounds):
        reply = client.chat.completions.create(model=model, messages=history, tools=tools).choices[0].message
        if not reply.tool_calls:
            return reply.content or ""
        history.append(reply)
        for call in reply.tool_calls:
            content = answer_call(call.function.name, call.function.arguments, functions)
            history.append({"role": "tool", "tool_call_id": call.id, "content": content})
    raise RuntimeError(f"No answer after {max_rounds} requests.")


# %% join_fragments
# `index` says which call a fragment belongs to. The id and the name come only with the first one.
#
# Looping over `chunk.choices` handles the last chunk, whose list is empty, with no special case.
# The arguments are parsed at the end, since half of a JSON object is not JSON.
def join_fragments(chunks: list) -> list[dict]:
    calls: dict[int, dict] = {}
    for chunk in chunks:
        for choice in chunk.choices:
            for fragment in choice.delta.tool_calls or []:
                if fragment.index not in calls:
                    calls[fragment.index] = {"id": fragment.id, "name": fragment.function.name, "arguments": ""}
                calls[fragment.index]["arguments"] += fragment.function.arguments or ""
    return [call | {"arguments": json.loads(call["arguments"] or "{}")} for _, call in sorted(calls.items())]


# %% with_approval
# The inner function remembers `function` and `approve`, and stands in for the tool.
#
# It asks at every call, with that call's arguments, and before anything has happened.
# A refusal is returned as an ordinary result, so that the model can tell the user.
def with_approval(function: "Callable", approve: "Callable") -> "Callable":
    def guarded(**arguments: object) -> object:
        if not approve(function.__name__, arguments):
            return "Error: the user declined."
        return function(**arguments)

    return guarded


# %% get_weather
# A model writes the city as the user did, so compare without case or spaces, and try both names.
#
# The error is a result too: the model reads it. Naming the known cities gives it something to offer.
def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    wanted = city.strip().lower()
    for row in WEATHER:
        if wanted in (row["city"].lower(), row["chinese"]):
            return f"{row['celsius']}°C, {row['sky']}"
    raise ValueError(f"No weather for {city}. Known cities: {', '.join(row['city'] for row in WEATHER)}.")

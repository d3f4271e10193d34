"""RIGHT holds other right answers. WRONG holds typical mistakes, each under words from its diagnosis."""

import functools
import inspect
import json
from functools import partial

import helpers
from helpers import tools
from helpers.tools.samples import WEATHER

JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def text(result):
    return result if isinstance(result, str) else json.dumps(result)


def message(call_id, result, spell=text, role="tool", key="tool_call_id"):
    return {"role": role, key: call_id, "content": spell(result)}


def describe(function, kind=JSON_TYPES.get, needed=lambda default: default is inspect.Parameter.empty):
    parameters = inspect.signature(function).parameters
    schema = {
        "type": "object",
        "properties": {name: {"type": kind(one.annotation)} for name, one in parameters.items()},
        "required": [name for name, one in parameters.items() if needed(one.default)],
    }
    described = {"name": function.__name__, "description": function.__doc__, "parameters": schema}
    return {"type": "function", "function": described}


def answer(name, arguments, functions, parse=lambda a: json.loads(a or "{}"), catch=Exception, spell=text, say=str):
    if name not in functions:
        return f"Error: choose from {list(functions)}"
    try:
        return spell(functions[name](**parse(arguments)))
    except catch as error:
        return f"Error: {say(error)}"


def loop(client, model, messages, tools, functions, max_rounds, fault="", run=answer):
    history = messages if fault == "in place" else messages[:]
    for number in range(max_rounds + {"one more": 1, "one fewer": -1}.get(fault, 0)):
        if fault == "own client":
            client = helpers.connect()
        offered = None if number and fault == "tools once" else tools
        reply = client.chat.completions.create(model=model, messages=history, tools=offered).choices[0].message
        if not reply.tool_calls or (fault == "stops at words" and reply.content):
            return reply if fault == "whole message" else reply.content
        if fault not in ("no assistant", "assistant each"):
            history.append(reply.model_dump())
        for call in reply.tool_calls[:1] if fault == "first only" else reply.tool_calls:
            if fault == "assistant each":
                history.append(reply)
            result = run(
                call["function"] if fault == "brackets" else call.function.name, call.function.arguments, functions
            )
            history.append({"role": "tool", "tool_call_id": call.id, "content": result})
        if fault == "returns result":
            return result
    if fault != "silent":
        raise RuntimeError("no answer")


def recursive_loop(client, model, messages, tools, functions, max_rounds):
    if max_rounds == 0:
        raise RuntimeError
    choice = client.chat.completions.create(model=model, messages=messages, tools=tools, temperature=0).choices[0]
    if choice.finish_reason != "tool_calls":
        return choice.message.content
    results = [
        message(c.id, answer(c.function.name, c.function.arguments, functions)) | {"name": c.function.name}
        for c in reversed(choice.message.tool_calls)
    ]
    return recursive_loop(client, model, [*messages, choice.message, *results], tools, functions, max_rounds - 1)


def join(chunks, fault=""):
    calls, newest = {}, None
    for chunk in chunks:
        if not chunk.choices and fault != "choices":
            continue
        fragments = chunk.choices[0].delta.tool_calls
        for part in fragments if fault == "none" else (fragments or [])[: 1 if fault == "first" else None]:
            if part.id or fault == "overwrite":
                newest = calls.setdefault(part.index, {"arguments": ""})
                newest.update(id=part.id, name=part.function.name)
            (newest if fault == "newest" else calls[part.index])["arguments"] += part.function.arguments
    parse = str if fault == "text" else lambda arguments: json.loads(arguments or "{}")
    order = list if fault == "unsorted" else sorted
    return [calls[index] | {"arguments": parse(calls[index]["arguments"])} for index in order(calls)]


def approval(function, approve, fault=""):
    @functools.wraps(function)
    def guarded(**arguments):
        if fault == "late":
            function(**arguments)
        agreed = approve(function if fault == "no name" else function.__name__, arguments)
        return function(**arguments) if agreed or fault == "ignored" else "Error: the user declined."

    return guarded() if fault == "called" else guarded


def weather(clean=lambda city: city.strip().casefold(), keys=("city", "chinese"), doc="Weather.", form="{}°C, {}"):
    table = {clean(row[key]): form.format(row["celsius"], row["sky"]) for row in WEATHER for key in keys}

    def get_weather(city: str):
        if clean(city) not in table:
            raise ValueError(f"unknown: {clean(city)}")
        return table[clean(city)]

    get_weather.__doc__ = doc
    return get_weather


def weather_or_excuse(city: str):
    """Weather."""
    try:
        return weather()(city)
    except ValueError:
        return "unknown"


def weather_with_no_type(city):
    """Weather."""
    return weather()(city)


RIGHT = {
    "result_message": [message, partial(message, spell=lambda r: r if type(r) is str else json.dumps(r, indent=2))],
    "describe_function": [describe, tools.describe],
    "answer_call": [
        answer,
        lambda name, arguments, functions: (
            tools.run_call({"id": "c", "function": {"name": name, "arguments": arguments}}, functions).content
        ),
    ],
    "run_tool_loop": [loop, recursive_loop, tools.run_tool_loop],
    "join_fragments": [join],
    "with_approval": [approval],
    "get_weather": [weather(), weather(clean=lambda city: city.upper().strip())],
}

WRONG = {
    "result_message": {
        "extra quotes": partial(message, spell=json.dumps),
        "single quotes": partial(message, spell=str),
        "as a string": partial(message, spell=lambda result: result),
        "Even 0": partial(message, spell=lambda result: text(result or "")),
        "neither the user": partial(message, role="user"),
        "exactly the keys": partial(message, key="id"),
    },
    "describe_function": {
        "outer layer": lambda function: describe(function)["function"],
        "JSON's name": partial(describe, kind=lambda annotation: annotation.__name__),
        "have no default": partial(describe, needed=lambda default: True),
        "defaults too": partial(describe, needed=lambda default: default is inspect.Parameter.empty or not default),
    },
    "answer_call": {
        "Empty arguments": partial(answer, parse=json.loads),
        "Do not guess": partial(answer, parse=lambda arguments: json.loads(arguments or "{}") or {}),
        "Bad arguments raised": partial(answer, catch=ValueError),
        "own error got out": partial(answer, catch=(ValueError, TypeError)),
        "exception's message": partial(answer, say=lambda error: "failed"),
        "extra quotes": partial(answer, spell=json.dumps),
        "before you look it up": lambda name, arguments, functions: (
            functions[name] and answer(name, arguments, functions)
        ),
        "name all the valid": lambda name, arguments, functions: answer(name, arguments, functions).split(" from")[0],
    },
    "run_tool_loop": {
        "not with `ask`": partial(loop, fault="own client"),
        "text is empty": lambda *arguments: loop(*arguments) or "No answer.",
        "with a dot": partial(loop, fault="brackets"),
        "caller's `messages`": partial(loop, fault="in place"),
        "more than `max_rounds`": partial(loop, fault="one more"),
        "too early": partial(loop, fault="one fewer"),
        "with every request": partial(loop, fault="tools once"),
        "both words and calls": partial(loop, fault="stops at words"),
        "not the whole message": partial(loop, fault="whole message"),
        "before the results": partial(loop, fault="no assistant"),
        "appended twice": partial(loop, fault="assistant each"),
        "Every call needs": partial(loop, fault="first only"),
        "stopped before": partial(loop, fault="returns result"),
        "never stops calling": partial(loop, fault="silent"),
        "ended your loop": partial(loop, run=partial(answer, catch=ValueError)),
        "single quotes": partial(loop, run=partial(answer, spell=str)),
        "never run a tool": partial(loop, run=partial(answer, parse=lambda arguments: json.loads(arguments) or {})),
    },
    "join_fragments": {
        "empty `choices`": partial(join, fault="choices"),
        "is `None` in a chunk": partial(join, fault="none"),
        "alternate": partial(join, fault="newest"),
        "loop over them all": partial(join, fault="first"),
        "sort by": partial(join, fault="unsorted"),
        "still text": partial(join, fault="text"),
        "Keep those of the first": partial(join, fault="overwrite"),
    },
    "with_approval": {
        "too late": partial(approval, fault="late"),
        "function's name": partial(approval, fault="no name"),
        "ran anyway": partial(approval, fault="ignored"),
        "without `**`": lambda function, approve: approval(function, lambda name, given: approve(name, **given)),
        "Unpack it": lambda function, approve: lambda **given: approve("send_money", given) and function(given),
        "result was lost": lambda function, approve: lambda **given: approval(function, approve)(**given) and None,
        "call nothing yet": partial(approval, fault="called"),
    },
    "get_weather": {
        "any case": weather(clean=str.strip),
        "`strip`": weather(clean=str.lower),
        "in Chinese": weather(keys=["city"]),
        "form exactly": weather(form="{} C {}"),
        "no docstring": weather(doc=None),
        "must raise": weather_or_excuse,
        "`city: str`": weather_with_no_type,
    },
}

SAME_JSON = "Escaped or not, the JSON holds the same value."
ANY_WORDS = "The task leaves this part of the error's wording free."
EQUIVALENT = {
    "result_message": {
        f"content = result if isinstance(result, str) else json.dumps(result, {option})": SAME_JSON
        for option in ("", "ensure_ascii=None", "ensure_ascii=True")
    },
    "answer_call": {
        """return f"Error: there is no tool called {name}. The tools are: {'XX, XX'.join(functions)}.\"""": ANY_WORDS,
        **{
            f"return result if isinstance(result, str) else json.dumps(result, {option})": SAME_JSON
            for option in ("", "ensure_ascii=None", "ensure_ascii=True")
        },
    },
    "run_tool_loop": {"raise RuntimeError(None)": ANY_WORDS},
    "get_weather": {
        'raise ValueError(f"No weather for {city}. Known cities: '
        "{'XX, XX'.join(row['city'] for row in WEATHER)}.\")": ANY_WORDS
    },
}

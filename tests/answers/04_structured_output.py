"""RIGHT holds other right answers. WRONG holds typical mistakes, each under words from its diagnosis."""

import ast
import copy
import enum
import json
import re
from functools import partial
from typing import Literal

import pandas as pd
from pydantic import Field, PositiveInt, ValidationError, create_model

import helpers
from helpers import structured


def as_object(text, error=ValueError):
    data = json.loads(text)
    if not isinstance(data, dict):
        raise error("not an object")
    return data


def unfence(text, pattern=r"```(?:json)?\n(.*)\n```", flags=re.S, find=re.fullmatch, strip=str.strip):
    found = find(pattern, strip(text), flags)
    return found[1] if found else text


def parse_by_lines(text):
    lines = text.strip().split("\n")
    if lines[0] in ("```", "```json") and lines[-1] == "```":
        lines = lines[1:-1]
    return as_object("\n".join(lines))


def falling_back(rescue):
    def parse(text):
        try:
            return parse_by_lines(text)
        except ValueError as error:
            try:
                return rescue(text)
            except Exception:
                raise error from None

    return parse


def strict_in_place(node, arrays=True, inner=True, null=lambda kind: ["null", kind], every=False, required=None):
    again = partial(strict_in_place, arrays=arrays, inner=inner, null=null, every=every, required=required)
    if "items" in node and arrays:
        again(node["items"])
    if "properties" in node:
        for name, child in node["properties"].items():
            if inner:
                again(child)
            if every or name not in (required(node) if required else node.get("required", [])):
                child["type"] = null(child["type"])
        node.update(required=sorted(node["properties"]), additionalProperties=False)
    return node


def strict(schema, **options):
    return strict_in_place(copy.deepcopy(schema), **options)


def mask(probabilities, written, choices, fits=lambda w, t, c: c[: len(w + t)] == w + t, scale=True):
    kept = {t: p for t, p in probabilities.items() if [c for c in choices if fits(written, t, c)]}
    return {t: p / (sum(kept.values()) if scale else 1) for t, p in kept.items()}


def mask_by_multiplying(*arguments):
    kept = mask(*arguments, scale=False)
    factor = 1 / sum(kept.values())
    return {token: p * factor for token, p in kept.items()}


def order(**changes):
    fields = {
        "size": Literal["large", "medium", "small"],
        "quantity": PositiveInt,
        "toppings": list[str],
        "pickup_day": (str | None, None),
    }
    return create_model("CakeOrder", **fields | changes)


def ask(client, model, messages, shape, max_attempts, slip=""):
    history = messages if slip == "in place" else list(messages)
    settings = {"temperature": 0} | ({} if slip == "no mode" else {"response_format": {"type": "json_object"}})
    client = helpers.connect() if slip == "own client" else client
    left = max_attempts + (slip == "one more")
    while left or slip == "for ever":
        left -= 1
        [choice] = client.chat.completions.create(model=model, messages=history, **settings).choices
        if (choice.message if slip == "wrong ending" else choice).finish_reason != "stop" and slip != "length":
            raise RuntimeError("cut off")
        if (choice if slip == "wrong refusal" else choice.message).refusal and slip != "refusal":
            raise RuntimeError("refused")
        try:
            if slip == "loads":
                return shape(**json.loads(choice.message.content))
            result = shape.model_validate_json(choice.message.content)
            return result.model_dump() if slip == "dict" else result
        except ValidationError as error:
            if slip == "uncaught":
                raise
            told = {"vague": "Again.", "exception": error}.get(slip, error.json())
            added = [choice.message, {"role": "user", "content": told}]
            if slip == "forgets":
                history.clear()
            history += {"same": [], "no reply": added[1:]}.get(slip, added)
    if slip != "silent":
        raise RuntimeError("gave up")


def accuracy(extracted, truth, right=lambda a, b, f: a.get(f, ...) == b[f], finish=lambda hits, n: hits / n):
    return {f: finish(sum(right(a, b, f) for a, b in zip(extracted, truth)), len(truth)) for f in truth[0]}


def accuracy_with_pandas(extracted, truth):
    marks = [{f: f in a and a[f] == b[f] for f in b} for a, b in zip(extracted, truth)]
    return pd.DataFrame(marks).mean().to_dict()


RIGHT = {
    "is_complaint": [lambda reply: json.loads(reply).get("sentiment") in ["negative"]],
    "parse_json_reply": [parse_by_lines, lambda text: as_object(unfence(text)), structured.parse_json_reply],
    "make_strict": [strict, structured.make_strict],
    "mask_tokens": [mask, structured.mask_tokens],
    "CakeOrder": [order(), order(size=enum.StrEnum("Size", "small medium large"), quantity=(int, Field(gt=0)))],
    "ask_until_valid": [ask],
    "field_accuracy": [accuracy, accuracy_with_pandas, structured.field_accuracy],
}
WRONG = {
    "is_complaint": {
        "has no keys": lambda reply: reply["sentiment"] == "negative",
        "reads a file": lambda reply: json.load(reply)["sentiment"] == "negative",
        "Never `eval`": lambda reply: eval(reply)["sentiment"] == "negative",
        "sentiment itself": lambda reply: json.loads(reply)["sentiment"],
        "in the summary": lambda reply: "negative" in reply,
        "neutral message": lambda reply: json.loads(reply)["sentiment"] != "positive",
        "another one": lambda reply: {"sentiment": "negative"}["sentiment"] == "negative",
        "spaced in many ways": lambda reply: '"sentiment": "negative"' in reply,
    },
    "parse_json_reply": {
        "still text": unfence,
        "Take off the fence": as_object,
        "need not say": lambda text: as_object(unfence(text, r"```json\n(.*)\n```")),
        "Strip the text": lambda text: as_object(unfence(text, strip=str)),
        "several lines": lambda text: as_object(unfence(text, flags=0)),
        "two ends": lambda text: as_object(text.replace("```json", "").replace("```", "")),
        "not an object": lambda text: json.loads(unfence(text)),
        "not `TypeError`": lambda text: as_object(unfence(text), TypeError),
        "prose outside": lambda text: as_object(unfence(text, find=re.search)),
        "made-up result": falling_back(lambda text: {}),
        "Never repair": falling_back(lambda text: as_object(text + "]}")),
        "never closed": falling_back(lambda text: as_object(text.removeprefix("```json"))),
        "only one end": lambda text: as_object(
            text.strip()[3:-3].removeprefix("json") if text.strip().startswith("```") else text
        ),
        "not a character more": lambda text: as_object(unfence(text, r"```(?:json)?\n(.*).```")),
        "Single quotes": falling_back(lambda text: {**ast.literal_eval(text)}),
    },
    "make_strict": {
        "Return the new schema": lambda schema: None,
        "Every object needs": lambda schema: schema,
        "names every property": lambda schema: schema | {"additionalProperties": False},
        "You changed": strict_in_place,
        "inner object": partial(strict, inner=False),
        "inside an array": partial(strict, arrays=False),
        "was optional, so": partial(strict, null=lambda kind: [kind, None]),
        "keeps its type": partial(strict, every=True),
        "no `required` list": partial(strict, required=lambda node: node["required"]),
        "add none": lambda schema: strict(schema) | {"strict": True},
    },
    "mask_tokens": {
        "add up to 1": partial(mask, scale=False),
        "set them to 0": lambda p, w, c: dict.fromkeys(p, 0) | mask(p, w, c),
        "just the start": partial(mask, fits=lambda w, t, c: w + t == c),
        "begun already": partial(mask, fits=lambda w, t, c: c.startswith(t)),
        "not anywhere": partial(mask, fits=lambda w, t, c: w + t in c),
        "own probability": lambda p, w, c: mask(dict.fromkeys(p, 1), w, c),
        "nothing to divide": mask_by_multiplying,
    },
    "CakeOrder": {
        "builds on": type("CakeOrder", (), {}),
        "these names": order(day=str),
        "three words": order(size=str),
        "at least 1": order(quantity=int),
        "One cake": order(quantity=(int, Field(gt=1))),
        "whole number": order(quantity=(float, Field(ge=1))),
        "list of strings": order(toppings=list),
        "type of `toppings`": order(toppings=str),
        "invent one": order(pickup_day=(str, None)),
        "`toppings` may not": order(toppings=list[str] | None),
    },
    "ask_until_valid": {
        words: partial(ask, slip=slip)
        for words, slip in {
            "not with `ask`": "own client",
            "belongs to the choice": "wrong ending",
            "belongs to the message": "wrong refusal",
            "Send `str(error)`": "exception",
            "Return the object": "dict",
            "Catch `ValidationError`": "uncaught",
            "not JSON": "loads",
            "original messages": "forgets",
            "same request again": "same",
            "cannot see": "no reply",
            "what was wrong": "vague",
            "caller's `messages`": "in place",
            "JSON mode with every": "no mode",
            "first one included": "one more",
            "keeps on asking": "for ever",
            "run out": "silent",
            "cut off again": "length",
            "refused": "refusal",
        }.items()
    },
    "field_accuracy": {
        "counts": partial(accuracy, finish=lambda hits, n: hits),
        "percentages": partial(accuracy, finish=lambda hits, n: 100 * hits / n),
        "Do not round": partial(accuracy, finish=lambda hits, n: round(hits / n, 2)),
        "on its own": partial(accuracy, right=lambda a, b, f: a == b),
        "marked it right": partial(accuracy, right=lambda a, b, f: a.get(f) == b[f]),
        "can lack a field": partial(accuracy, right=lambda a, b, f: a[f] == b[f]),
        "is a right answer": partial(accuracy, right=lambda a, b, f: a.get(f) is not None and a[f] == b[f]),
        "not from what the model wrote": lambda e, t: {
            f: sum(a[f] == b[f] for a, b in zip(e, t)) / len(t) for f in e[0]
        },
    },
}

FREE_WORDING = "The task names the kind of error, and leaves its wording free."
EQUIVALENT = {
    "parse_json_reply": dict.fromkeys(
        [
            "raise ValueError(None)",
            'raise ValueError("XXThe reply is JSON, but not an object.XX")',
            'raise ValueError("the reply is json, but not an object.")',
            'raise ValueError("THE REPLY IS JSON, BUT NOT AN OBJECT.")',
        ],
        FREE_WORDING,
    ),
    "ask_until_valid": dict.fromkeys(
        [
            "raise RuntimeError(None)",
            "raise RuntimeError(None) (again)",
            'raise RuntimeError(choice.message.refusal and "The reply was cut off.")',
            'raise RuntimeError(choice.message.refusal or "XXThe reply was cut off.XX")',
            'raise RuntimeError(choice.message.refusal or "the reply was cut off.")',
            'raise RuntimeError(choice.message.refusal or "THE REPLY WAS CUT OFF.")',
        ],
        FREE_WORDING,
    )
    | {'return shape.model_validate_json(choice.message.content or "XXXX")': "Neither is JSON: both get a retry."},
    "field_accuracy": {
        f"for record, right in zip(extracted, truth, {option}):": "The task says that the lists are equally long."
        for option in ("", "strict=None", "strict=False")
    },
}

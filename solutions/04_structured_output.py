"""Reference answers for lesson 04."""

import json
from typing import Literal

import openai
from pydantic import BaseModel, Field, ValidationError


# %% is_complaint
# `json.loads` turns the text into a dictionary, and then one key holds the answer.
#
# Searching the text for "negative" would be wrong: the word can also turn up in the summary.
def is_complaint(reply: str) -> bool:
    return json.loads(reply)["sentiment"] == "negative"


# %% parse_json_reply
# Only the two ends of the text are touched, so backticks inside a string survive. Whatever is
# left must be JSON from start to finish, which rules out prose, a second fence and half an object.
#
# `json.loads` raises `JSONDecodeError`, which is a kind of `ValueError`, so it needs no `try`.
# It does accept a list or a number, though, and those need a check of our own.
def parse_json_reply(text: str) -> dict:
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        text = text[3:-3].removeprefix("json")
    data = json.loads(text)
    if not isinstance(data, dict):
        raise ValueError("The reply is JSON, but not an object.")
    return data


# %% make_strict
# A schema holds schemas, so the function calls itself for an array's items and for each property.
#
# `dict(schema)` copies one level only. That is enough, because every part that changes is
# replaced by a new one, and nothing is altered in place.
def make_strict(schema: dict) -> dict:
    strict = dict(schema)
    if schema["type"] == "array":
        strict["items"] = make_strict(schema["items"])
    if schema["type"] == "object":
        properties = {name: make_strict(inner) for name, inner in schema["properties"].items()}
        for name, inner in properties.items():
            if name not in schema.get("required", []):
                inner["type"] = [inner["type"], "null"]
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return strict


# %% mask_tokens
# The test is on `written + token`, since a token is often just a part of a word.
#
# Dividing by the total keeps the odds between the remaining tokens as they were. The mask takes
# choices away from the model, and never tells it which of the rest is true.
def mask_tokens(probabilities: dict[str, float], written: str, choices: list[str]) -> dict[str, float]:
    kept = {}
    for token, probability in probabilities.items():
        if any(choice.startswith(written + token) for choice in choices):
            kept[token] = probability
    total = sum(kept.values())
    return {token: probability / total for token, probability in kept.items()}


# %% CakeOrder
# `Literal` becomes an `enum` in the schema, `ge=1` a `minimum`, and `| None` allows `null`.
#
# `pickup_day` has no default. Strict mode makes the model write every key, so it has to decide
# each time between a day and "the customer did not say".
class CakeOrder(BaseModel):
    size: Literal["small", "medium", "large"]
    quantity: int = Field(ge=1)
    toppings: list[str]
    pickup_day: str | None


# %% ask_until_valid
# The model remembers nothing, so the retry has to carry its own reply and what was wrong with it.
# `[*messages, ...]` makes a new list, which leaves the caller's alone.
#
# `finish_reason` and `refusal` come first. Neither is a slip that the model could correct, and
# another request would only cost money.
def ask_until_valid(
    client: openai.OpenAI, model: str, messages: list, shape: type[BaseModel], max_attempts: int
) -> BaseModel:
    for _ in range(max_attempts):
        response = client.chat.completions.create(
            model=model, messages=messages, temperature=0, response_format={"type": "json_object"}
        )
        choice = response.choices[0]
        if choice.finish_reason == "length" or choice.message.refusal:
            raise RuntimeError(choice.message.refusal or "The reply was cut off.")
        try:
            return shape.model_validate_json(choice.message.content or "")
        except ValidationError as error:
            reply = {"role": "assistant", "content": choice.message.content}
            messages = [*messages, reply, {"role": "user", "content": f"{error}\nCorrect your JSON."}]
    raise RuntimeError(f"No valid reply in {max_attempts} attempts.")


# %% field_accuracy
# The fields come from `truth`, so a key that the model made up is never scored.
#
# `record.get(field)` would be too kind: it gives `None` for a missing key, and so passes a reply
# that could not be read at all wherever the right answer is `None`.
def field_accuracy(extracted: list[dict], truth: list[dict]) -> dict[str, float]:
    accuracy = {}
    for field in truth[0]:
        hits = 0
        for record, right in zip(extracted, truth, strict=True):
            if field in record and record[field] == right[field]:
                hits += 1
        accuracy[field] = hits / len(truth)
    return accuracy

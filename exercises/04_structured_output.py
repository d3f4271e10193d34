"""Checks, hints and questions for lesson 04."""

import json
import random
from collections.abc import Iterator
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from helpers import structured
from helpers.errors import CourseError
from helpers.grading import Call, Mistake, Question, exercise
from helpers.grading.calls import brief, same
from helpers.model import schemas

TEXT, WHOLE_NUMBER = {"type": "string"}, {"type": "integer"}


@exercise(
    "is_complaint",
    "Branch on a reply",
    core=True,
    hints=[
        "`reply` is still a string. Turn it into a dictionary first.",
        '`json.loads(reply)` gives the dictionary. Compare its `"sentiment"` with `==`, and return the result.',
    ],
)
def is_complaint(answer: Any) -> None:
    cases = [("negative", "Late cake", 0), ("positive", "很好吃", 0), ("neutral", "Order collected", 0)]
    cases += [("positive", "Nothing negative to say", 0), ("negative", "Not a positive visit", 2)]
    for sentiment, summary, indent in cases:
        data = {"sentiment": sentiment, "summary": summary, "urgent": False, "order": None}
        separators = (",", ":") if indent else None
        reply = json.dumps(data, ensure_ascii=False, indent=indent or None, separators=separators)
        call = Call(answer, reply)
        call.explain_error(
            TypeError, "`reply` is a string, which has no keys. Parse it with `json.loads`.", "string indices"
        )
        call.explain_error(AttributeError, "`json.load` reads a file. For a string, use `json.loads`.", "'read'")
        call.explain_error(NameError, "Never `eval` a model's text: it could be any code. Use `json.loads`.", "'false'")
        call.expect(
            sentiment == "negative",
            {
                'That is the sentiment itself. Return whether it equals `"negative"`.': sentiment,
                "The word is in the summary here. Parse the reply, and look at `sentiment` alone.": (
                    lambda got: got is True and "negative" in summary
                ),
                "A neutral message is no complaint. Only a negative one is.": (
                    lambda got: got is True and sentiment == "neutral"
                ),
                "This reply is positive. Parse the `reply` that is passed in: `data` above is another one.": (
                    lambda got: got is True and sentiment == "positive"
                ),
                "JSON can be spaced in many ways, so parse it instead of searching it.": (
                    lambda got: got is False and indent
                ),
            },
            'Return `True` when `sentiment` is `"negative"`, and `False` otherwise.',
        )


def _random_objects(seed: int, how_many: int) -> list[dict]:
    chance = random.Random(seed)
    values: list[Any] = [1, 0.5, None, True, "熊猫", "}{", 'a "b"', "two\nlines", [], ["tea"], {"inner": {}}]
    return [
        {key: chance.choice(values) for key in chance.sample("abcdef", chance.randint(0, 3))} for _ in range(how_many)
    ]


def _readable_replies() -> Iterator[tuple[str, dict, str]]:
    """Each reply, the object in it, and what a failure on it means."""
    data = {"sentiment": "positive", "summary": "很好吃"}
    text, lines = json.dumps(data, ensure_ascii=False), json.dumps(data, indent=2)
    yield text, data, "This is a bare JSON object, so `json.loads` can take it as it is."
    yield f"```json\n{text}\n```", data, "Take off the fence, and the word `json` after it, before you parse."
    yield f"```\n{text}\n```", data, "A fence need not say `json`. Accept three backticks alone too."
    yield f"\n ```json\n{text}\n```\n", data, "Blank space around the fence is allowed. Strip the text first."
    yield f"```json\n{lines}\n```", data, "The JSON inside a fence can run over several lines."
    tricky = {"format": "json", "tip": "Start with ```json and end with ```"}
    for wrapping in ("{}", "```json\n{}\n```"):
        advice = "A string in the data can hold backticks or the word json. Touch only the two ends of the text."
        yield wrapping.format(json.dumps(tricky)), tricky, advice
    for position, value in enumerate(_random_objects(1, 12)):
        wrapping = ("{}", " {}\n", "```json\n{}\n```", "```\n{}\n```")[position % 4]
        yield wrapping.format(json.dumps(value)), value, "Any JSON object is fine, even an empty or a nested one."


NO_PROSE = "There is prose outside the JSON, and it may change the meaning. Do not search for JSON inside a text."
NO_OBJECT = "This is JSON, but not an object. Check the result with `isinstance(data, dict)`."
HALF_A_FENCE = "This fence has only one end. Take a fence off only if the text both starts and ends with it."
NO_REPAIR = "This reply was cut off, and nobody knows what is missing. Never repair it."
UNREADABLE_REPLIES = {
    "I cannot help with that.": "This is not JSON. Let the caller know with an error, not with a made-up result.",
    "": "An empty reply holds no object.",
    '["tea", "rice"]': NO_OBJECT,
    "```json\nnull\n```": NO_OBJECT,
    '"tea"': NO_OBJECT,
    'Not this one:\n```json\n{"a": 1}\n```': NO_PROSE,
    '```json\n{"a": 1}\n```\nOr maybe not.': NO_PROSE,
    'Sure! {"a": 1}': NO_PROSE,
    '```json\n{"a": 1}\n```\n```json\n{"a": 2}\n```': "There are two fences, and no telling which one is meant.",
    '{"items":["tea","rice"': NO_REPAIR,
    '```json\n{"a": 1}': "This fence is never closed. Take a fence off only if it is at both ends.",
    '```json\n{"a": 1}\nOK?': HALF_A_FENCE,
    'Or:\n{"a": 1}\n```': HALF_A_FENCE,
    '```json\n{"a": 1}}```': "A stray brace follows this object. Cut off the fence, and not a character more.",
    "{'a': 1}": "Single quotes are Python, not JSON. Parse with `json.loads` alone.",
}


@exercise(
    "parse_json_reply",
    "Read a JSON reply",
    core=True,
    hints=[
        "Strip the text. If it both starts and ends with three backticks, cut those off. Then parse what is left.",
        '`text[3:-3]` cuts the backticks, and `.removeprefix("json")` drops that word only if it is there.',
        "The error from `json.loads` is already a `ValueError`. Raise your own only when the result is not a `dict`.",
    ],
)
def parse_json_reply(answer: Any) -> None:
    for text, data, advice in _readable_replies():
        call = Call(answer, text).explain_error(ValueError, advice)
        call.expect(
            data,
            {"That is still text. Return what `json.loads` makes of it.": lambda got: isinstance(got, str)},
            advice,
        )
    for text, advice in UNREADABLE_REPLIES.items():
        call = Call(answer, text)
        if call.error:
            advice = (
                f"Raise `ValueError` here, not `{type(call.error).__name__}`, so that callers have one error to catch."
            )
        call.expect_error(ValueError, advice)


def _object(properties: dict, *required: str) -> dict:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _random_schema(chance: random.Random, depth: int) -> dict:
    properties = {}
    for name in chance.sample(["name", "type", "items", "city", "电话"], chance.randint(1, 3)):
        inner = _random_schema(chance, depth - 1) if depth and chance.random() < 0.5 else TEXT
        properties[name] = {"type": "array", "items": inner} if chance.random() < 0.3 else inner
    return _object(properties, *list(properties)[: chance.randint(0, 3)])


def _strict_fault(path: schemas.Path, got: Any, expected: dict) -> str:
    """What is wrong with one level of the learner's schema, if anything."""

    def unordered(value: Any) -> Any:
        return sorted(map(str, value)) if isinstance(value, (list, tuple)) else value

    if not isinstance(got, dict):
        return "A part of the schema is missing. Does every call of your function return its result?"
    if got.get("additionalProperties") is not expected.get("additionalProperties"):
        if "additionalProperties" not in expected:
            return "Only an object takes `additionalProperties`."
        if not path:
            return 'Every object needs `"additionalProperties": False`.'
        if path[-1] == "items" and path[-2:-1] != ("properties",):
            return "An object inside an array is still open. Call your function on an array's `items` too."
        return "An inner object is still open. Call your function on each property's schema, whether it is optional or not."
    if unordered(got.get("required")) != unordered(expected.get("required")):
        return "`required` must be a list that names every property of its object, once."
    if unordered(got.get("type")) != unordered(expected["type"]):
        if isinstance(expected["type"], str):
            return 'Only a property that was optional gains `"null"`. This one keeps its type.'
        return 'This property was optional, so its type becomes a list of the old type and the string `"null"`.'
    if got.keys() != expected.keys() or got.get("description") != expected.get("description"):
        return "Keep every other keyword as it is, and add none."
    if got.get("properties", {}).keys() != expected.get("properties", {}).keys():
        return "Keep the same properties."
    return ""


@exercise(
    "make_strict",
    "Make a schema strict",
    hints=[
        "Start with `strict = dict(schema)`. Then there are three cases: an array, an object, and anything else, which is done.",
        "For an array, replace `items` with `make_strict` of it. For an object, do so for each property, into a new dictionary.",
        'Decide which properties were optional from `schema.get("required", [])`, before you replace that list.',
    ],
)
def make_strict(answer: Any) -> None:
    address = _object({"city": TEXT | {"description": "In full"}}, "city")
    cases = [
        _object({"name": TEXT, "age": WHOLE_NUMBER}, "name", "age"),
        _object({"name": TEXT, "phone": TEXT}, "name"),
        _object({"address": address}, "address") | {"additionalProperties": True},
        _object({"stops": {"type": "array", "items": address}}, "stops"),
        _object({"address": address}),
        *(_random_schema(random.Random(seed), 2) for seed in range(3)),
    ]
    for schema in cases:
        call = Call(answer, schema)
        call.explain_error(
            KeyError, 'An object may have no `required` list. Use `schema.get("required", [])`.', "required"
        )
        call.explain_error(KeyError, "Only an object has `properties`. Look at `type` first.", "properties")
        if not isinstance(call.returned(), dict):
            call.fail("Return the new schema, a dictionary.")
        call.expect_unchanged(0, "You changed the schema that you were given. Build new dictionaries, inner ones too.")
        for path, expected in schemas.walk(structured.make_strict(schema)):
            got = call.result
            for step in path:
                got = got.get(step)
            if fault := _strict_fault(path, got, expected):
                where = schemas.Problem(path, "").where
                raise Mistake(fault, call.text, f"at {where}: {got!r:.400}", f"at {where}: {expected!r:.400}")


@exercise(
    "mask_tokens",
    "Mask the next token",
    hints=[
        "Work in two passes: first keep the tokens that fit, and then divide each probability by their total.",
        "A token fits if `choice.startswith(written + token)` for any one of the choices.",
    ],
)
def mask_tokens(answer: Any) -> None:
    moods = ["Positive", "Negative", "Neutral"]
    cases = [
        ({"The": 0.6, "Positive": 0.3, "Negative": 0.1}, "", moods),
        ({"The": 0.5, "Ne": 0.3, "Positive": 0.2}, "", moods),
        ({"utral": 0.4, "ver": 0.3, "gative": 0.2, "Positive": 0.1}, "Ne", moods),
        ({"tive": 0.5, "Pos": 0.25, "Neutrality": 0.125, "N": 0.125}, "", moods),
        ({"The": 0.7, "I": 0.3}, "", moods),
        ({"评": 0.2, "好": 0.5, "吃": 0.1}, "好", ["好评", "差评"]),
    ]
    chance = random.Random(4)
    for written in ("", "", "N", "Ne", "Ne", "Neg"):
        tokens = chance.sample(["N", "Ne", "e", "eg", "g", "ut", "ative", "Pos", " "], 6)
        cases.append(({token: chance.randint(1, 16) / 100 for token in tokens}, written, moods))
    for probabilities, written, choices in cases:
        expected = structured.mask_tokens(probabilities, written, choices)

        def keeping(fits: Any) -> Any:
            return lambda got: (
                set(expected) != set(got) == {t for t in probabilities if any(fits(t, c) for c in choices)}
            )

        call = Call(answer, probabilities, written, choices)
        call.explain_error(ZeroDivisionError, "No token fits here, so there is nothing to divide. Return `{}`.")
        call.explain_error(
            RuntimeError, "Do not delete from a dictionary while you loop over it. Build a new one.", "changed size"
        )
        call.expect(
            expected,
            {
                "The right tokens are left. Now divide by their total, so that they add up to 1.": {
                    token: probabilities[token] for token in expected
                },
                "Leave out the tokens that do not fit, and do not just set them to 0.": (
                    lambda got: got.keys() == probabilities.keys() and 0 in got.values()
                ),
                "A token can be just the start of a choice. Test with `startswith`, not for a whole choice.": keeping(
                    lambda token, choice: written + token == choice
                ),
                "The reply has begun already. Test `written + token`, not the token alone.": keeping(
                    lambda token, choice: choice.startswith(token)
                ),
                "The text must be at the start of a choice, not anywhere in it.": keeping(
                    lambda token, choice: written + token in choice
                ),
                "The right tokens are left. Divide each one's own probability by the total of those that are left.": (
                    lambda got: got.keys() == expected.keys()
                ),
            },
            "Keep a token only if some choice starts with `written + token`.",
        ).expect_unchanged(0, "You changed `probabilities`. Build a new dictionary.")


GOOD_ORDER = {"size": "small", "quantity": 2, "toppings": ["草莓", "cream"], "pickup_day": "Friday"}
ANY_SIZE = '`size` takes exactly three words: `Literal["small", "medium", "large"]`.'
TOPPINGS = "`toppings` is a list of strings, which may be empty: `list[str]`."
# A field, a value for it, whether the class should accept that, and the advice if it does otherwise.
ORDER_CASES = [
    ("size", "medium", True, ANY_SIZE),
    ("size", "large", True, ANY_SIZE),
    ("size", "huge", False, ANY_SIZE),
    ("quantity", 1, True, "One cake is allowed. `ge` means greater than or equal, and `gt` just greater."),
    ("quantity", 5000, True, "There is no upper limit on `quantity`."),
    ("quantity", 0, False, "`quantity` is at least 1. Give it `Field(ge=1)`."),
    ("quantity", 1.5, False, "`quantity` is a whole number: `int`."),
    ("toppings", [], True, TOPPINGS),
    ("toppings", [{"name": "cream"}], False, TOPPINGS),
    ("toppings", "cream", False, TOPPINGS),
    ("pickup_day", None, True, "A customer may name no day, and the model would have to invent one. Use `str | None`."),
    ("pickup_day", "明天", True, "`pickup_day` can be any string."),
    ("pickup_day", ["Friday"], False, "`pickup_day` is a string or `None`, and nothing else."),
    *(
        (field, None, False, f"Only `pickup_day` may be `None`, and `{field}` may not.")
        for field in list(GOOD_ORDER)[:3]
    ),
]


@exercise(
    "CakeOrder",
    "Describe an order",
    core=True,
    hints=[
        "Follow `Feedback`: one line for each field, with its name, a colon and its type.",
        "You need `Literal[...]` for the size, `Field(ge=...)` for the quantity, `list[...]`, and `| None` for the day.",
    ],
)
def cake_order(answer: Any) -> None:
    if not (isinstance(answer, type) and issubclass(answer, BaseModel)):
        raise Mistake(
            "The check needs a class that builds on `BaseModel`. Keep the line `class CakeOrder(BaseModel):`."
        )
    if not answer.model_fields:
        raise NotImplementedError
    if answer.model_fields.keys() != GOOD_ORDER.keys():
        raise Mistake(
            "The fields need exactly these names.", "", brief(list(answer.model_fields)), brief(list(GOOD_ORDER))
        )
    for field, value, allowed, advice in [("size", "small", True, ""), *ORDER_CASES]:
        reply = json.dumps(GOOD_ORDER | {field: value}, ensure_ascii=False)
        call, expected = f"CakeOrder.model_validate_json({reply!r})", "accepted" if allowed else "a ValidationError"
        try:
            answer.model_validate_json(reply)
        except ValidationError as error:
            if allowed:
                [first, *_] = error.errors()
                refused = schemas.Problem(first["loc"], first["msg"])
                advice = advice or f"This is a good order. Compare the type of `{refused.where}` with the task."
                raise Mistake(advice, call, str(refused), expected) from None
        else:
            if not allowed:
                raise Mistake(advice, call, "accepted", expected)


class Loaves(BaseModel):
    bread: str
    quantity: int = Field(ge=1)


class Day(BaseModel):
    day: str


ASKED = [{"role": "system", "content": "Reply in JSON."}, {"role": "user", "content": "Two rye loaves."}]
VALID, NONE_ORDERED = '{"bread": "rye", "quantity": 2}', '{"bread": "rye", "quantity": 0}'


def _asking(answer: Any, attempts: int, *replies: str | None, shape: type = Loaves, **ending: str) -> tuple[Call, list]:
    """A call on a client that gives these replies and then repeats the last, and the requests that it got."""
    requests: list[dict] = []

    def respond(request: httpx2.Request) -> httpx2.Response:
        requests.append(json.loads(request.read()))
        if len(requests) > attempts + 2:
            raise Mistake("Your function keeps on asking. Stop after `max_attempts` requests.")
        message = {"role": "assistant", "content": replies[: len(requests)][-1], "refusal": ending.get("refusal")}
        choice = {"finish_reason": ending.get("finish_reason", "stop"), "message": message}
        return httpx2.Response(200, json={"choices": [choice]})

    http_client = httpx2.Client(transport=httpx2.MockTransport(respond))
    client = openai.OpenAI(api_key="-", base_url="http://scripted/v1", http_client=http_client, max_retries=0)
    call = Call(answer, client, "the-model", ASKED, shape, attempts)
    said = ", then ".join(map(repr, replies)) + "".join(f" with {key}={value!r}" for key, value in ending.items())
    call.text = (
        f"ask_until_valid(client, model, messages, {shape.__name__}, {attempts})\nThe scripted model says {said}"
    )
    return call, requests


def _expect_requests(call: Call, requests: list, count: int, advice: str) -> None:
    if len(requests) != count:
        raise Mistake(advice, call.text, f"{len(requests)} request(s)", f"{count} request(s)")


def _expect_instance(call: Call, expected: BaseModel) -> None:
    call.explain_error(
        TypeError, "A message's content must be a string. Send `str(error)`.", "Error is not JSON serial"
    )
    call.explain_error(
        AttributeError, "`finish_reason` belongs to the choice: `response.choices[0].finish_reason`.", "'finish_reason'"
    )
    call.explain_error(AttributeError, "`refusal` belongs to the message: `choice.message.refusal`.", "'refusal'")
    call.explain_error(ValidationError, "A bad reply must lead to another attempt. Catch `ValidationError`.")
    call.explain_error(
        json.JSONDecodeError,
        "A reply that is not JSON gets another attempt too. `model_validate_json` reports it as a `ValidationError`.",
    )
    call.explain_error(RuntimeError, "You gave up, but a valid reply was within `max_attempts` requests.")
    if call.returned(repr(expected)) != expected:
        call.fail("Return the object that `shape.model_validate_json` makes from the valid reply.", repr(expected))


def _expect_correction(call: Call, sent: list[dict], bad_reply: str) -> None:
    def fail(advice: str) -> None:
        shown = "\n".join(f"{message.get('role')}: {message.get('content')!r:.120}" for message in sent)
        raise Mistake(advice, call.text, f"the second request holds\n{shown}")

    if not same(sent[: len(ASKED)], ASKED):
        fail("The model remembers nothing. Start the retry with the original messages.")
    added = [(message.get("role"), message.get("content")) for message in sent[len(ASKED) :]]
    if not added:
        fail(
            "You sent the same request again, and at temperature 0 it gets the same reply. Add the reply and its error."
        )
    if added[0] != ("assistant", bad_reply):
        fail("The model cannot correct what it cannot see. Add its reply as an `assistant` message, before the error.")
    role, told = added[-1]
    if role != "user" or not any(words in str(told) for words in ("quantity", "greater than")):
        fail("Tell the model what was wrong: end with a `user` message that holds the error's text.")


@exercise(
    "ask_until_valid",
    "Retry with the error",
    hints=[
        "Loop with `for _ in range(max_attempts)`. Return from inside the loop, and raise after it.",
        "In each pass: send, test `finish_reason` and `refusal`, then try `shape.model_validate_json(content)`.",
        "Under `except ValidationError as error`, make a new list: `messages = [*messages, reply, correction]`.",
    ],
)
def ask_until_valid(answer: Any) -> None:
    two_loaves = Loaves.model_validate_json(VALID)
    call, requests = _asking(answer, 3, VALID)
    if not requests and isinstance(call.error, (CourseError, RuntimeError, openai.APIError)):
        call.fail("No request reached the `client` that was passed in. Send with that one, and not with `ask`.")
    _expect_instance(call, two_loaves)
    _expect_requests(call, requests, 1, "The first reply is valid, so one request is enough.")
    _expect_instance(_asking(answer, 1, '{"day": "周五"}', shape=Day)[0], Day(day="周五"))

    call, requests = _asking(answer, 2, NONE_ORDERED, VALID)
    _expect_instance(call, two_loaves)
    _expect_correction(call, requests[1]["messages"], NONE_ORDERED)
    call.expect_unchanged(2, "You changed the caller's `messages`. Add to a copy, or make a new list.")
    for request in requests:
        for name, value in {"model": "the-model", "temperature": 0, "response_format": {"type": "json_object"}}.items():
            if request.get(name) != value:
                advice = "Send `model`, `temperature=0` and JSON mode with every request."
                raise Mistake(advice, call.text, f"{name}={request.get(name)!r}", f"{name}={value!r}")
    _expect_instance(_asking(answer, 3, "Sure!", NONE_ORDERED, VALID)[0], two_loaves)

    for attempts in (1, 3):
        call, requests = _asking(answer, attempts, NONE_ORDERED)
        _expect_requests(call, requests, attempts, "`max_attempts` counts every request, the first one included.")
        call.expect_error(RuntimeError, "When the attempts run out, raise `RuntimeError`.")

    cut_off = 'A reply whose `finish_reason` is `"length"` would be cut off again. Raise `RuntimeError` at once.'
    refused = (
        "The model refused, so there is no content to check. Raise `RuntimeError` at once if `message.refusal` is set."
    )
    for advice, (call, requests) in [
        (cut_off, _asking(answer, 3, VALID[:-4], finish_reason="length")),
        (refused, _asking(answer, 3, None, refusal="I cannot help with that.")),
    ]:
        _expect_requests(call, requests, 1, advice)
        call.expect_error(RuntimeError, advice)


def _accuracy(extracted: list[dict], truth: list[dict], is_right: Any) -> dict[str, float]:
    pairs = list(zip(extracted, truth, strict=True))
    return {field: sum(is_right(got, right, field) for got, right in pairs) / len(truth) for field in truth[0]}


@exercise(
    "field_accuracy",
    "Accuracy for each field",
    core=True,
    hints=[
        "Use two loops. The outer one goes over the fields, `for field in truth[0]`, and the inner one over the records.",
        "`zip(extracted, truth)` gives each record together with its right answer.",
        "A record scores when `field in record and record[field] == right[field]`. Divide the score by `len(truth)`.",
    ],
)
def field_accuracy(answer: Any) -> None:
    ann, wang = {"name": "Ann", "phone": "555-0101"}, {"name": "王明", "phone": None}
    bo = {"name": "Bo", "phone": "555-0102"}
    cases: list[tuple[list[dict], list[dict]]] = [
        ([ann, bo | {"phone": "555"}], [ann, bo]),
        ([ann, wang, bo | {"name": "Al"}], [ann, wang, bo]),
        ([ann | {"age": 30}, bo], [ann, bo]),
        ([{}, {"name": "王明"}], [ann, wang]),
        ([wang | {"phone": ""}, wang | {"phone": "None"}, wang], [wang] * 3),
        ([bo, ann], [ann, bo]),
    ]
    chance = random.Random(7)
    for size in (1, 4, 5):
        records = [{field: chance.choice(["a", "A", None]) for field in ("city", "zip")} for _ in range(2 * size)]
        cases.append((records[:size], records[size:]))
    for extracted, truth in cases:
        expected = structured.field_accuracy(extracted, truth)
        call = Call(answer, extracted, truth)
        call.explain_error(KeyError, "Take the fields from `truth`, not from what the model wrote.", "age")
        call.explain_error(
            KeyError, "A record can lack a field. Test `field in record` first, and count that as wrong."
        )
        call.expect(
            expected,
            {
                "Those are counts. Divide by the number of records.": {f: s * len(truth) for f, s in expected.items()},
                "Those are percentages. Return shares from 0 to 1.": {f: s * 100 for f, s in expected.items()},
                "Score just the fields of `truth`, all of them.": lambda got: got.keys() != expected.keys(),
                "`.get` gives `None` for a missing key, so you marked it right. A missing key is wrong.": _accuracy(
                    extracted, truth, lambda got, right, field: got.get(field) == right[field]
                ),
                "`None` is a right answer when the text does not have that fact.": _accuracy(
                    extracted, truth, lambda got, right, field: bool(right[field]) and got.get(field) == right[field]
                ),
                "Score each field on its own. One wrong field does not spoil the others.": _accuracy(
                    extracted, truth, lambda got, right, _: got == right
                ),
                "Do not round the shares.": lambda got: same(got, expected, tolerance=0.05),
            },
            "Compare each record with the right answer at the same position, using `==`.",
        )


QUESTIONS = [
    Question(
        "json_mode_promise",
        "You use JSON mode, and the model finishes its reply. What can your code rely on?",
        right={
            "The reply parses as JSON": "That is the whole promise. Keys and types are up to the model, so validate them."
        },
        wrong={
            "The reply has the keys that the prompt named": "JSON mode knows nothing of your keys. Only a strict schema holds the model to them.",
            "The values in the reply are true": "No format can promise that. It limits how the model writes, not what it believes.",
            "Nothing at all": "JSON mode does promise syntax, as long as the reply was not cut off.",
        },
    ),
    Question(
        "schema_or_tool",
        "Your app should look up an order only when the customer asks about one, and chat otherwise. What fits?",
        right={
            "A tool that the model may call": "The model has a decision to make, and your code something to run. That is what tools are for."
        },
        wrong={
            "A forced call to the look-up tool": "Then every message becomes a look-up, even a greeting, with an invented order number.",
            "A strict schema with an order number": "Every reply would have to hold an order number. A schema suits a reply that is always data.",
            "JSON mode": "It makes every reply JSON, and gives the model no way to ask for a look-up.",
        },
    ),
    Question(
        "how_strict_works",
        "How does strict mode keep a reply within the schema?",
        right={
            "At each step it rules out every token that would break the schema": "The model picks among the tokens that are left, so a wrong shape cannot be written."
        },
        wrong={
            "It asks again until a reply happens to fit": "There is one pass. Retrying is what your own code does, for rules that a schema cannot express.",
            "When the reply is finished, it corrects every part that breaks the schema": "Nothing is corrected. That is why a reply that reaches the cap stays unfinished.",
            "It trains the model on your schema": "A request never changes the model. The schema acts only while this reply is written.",
        },
    ),
    Question(
        "required_but_absent",
        "A strict schema requires `email` as a string. The text has no email address. What comes back?",
        right={
            "Some string, perhaps an invented address": "The mask allows only a string there. Allow `null`, and say in the prompt when to use it."
        },
        wrong={
            "An object without that key": "Strict mode makes the model write every key.",
            "`null` for that key": "Only if the schema allows `null`. This one does not.",
            "An error from the API, since the fact is missing": "The API checks that the schema is allowed. It never checks whether the text can fill it.",
        },
    ),
    Question(
        "stated_confidence",
        'A reply says `"confidence": 0.9`. How often are such replies right?',
        right={
            "You must measure it on labelled texts": "The number is text that the model wrote, like any other. Only a comparison with right answers shows what it is worth."
        },
        wrong={
            "Nine times in ten": "Nothing ties the number to how often the model is right.",
            "Nine times in ten, if the schema is strict": "The schema keeps the number between 0 and 1, and does no more.",
            "You must ask again at temperature 0 to know": "Temperature 0 makes the answer repeatable, whether it is right or wrong.",
        },
    ),
    Question(
        "cut_off_list",
        'A reply ends at `{"items": ["tea", "rice"` and `finish_reason` is `"length"`. What should your code do?',
        right={
            "Treat it as a failure, and raise the cap": "Only a whole reply says how many items there were. You can also ask for less."
        },
        wrong={
            "Add the missing brackets and carry on": "It would parse, and any further items would be lost without a trace.",
            "Send the same request again": "It would stop at the same cap, and you would pay twice.",
            "Switch to a strict schema, which is never cut off": "The cap stops a strict reply just the same.",
        },
    ),
]

"""Edit a schema and a reply, and see each violation at its place in the reply."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from helpers.errors import InputError
from helpers.markup import escape
from helpers.model import schemas
from helpers.model.json_text import load_json
from helpers.model.rules import Json
from helpers.panel import Panel, View, button, row, text_box
from helpers.structured import formats, replies
from helpers.structured.samples import FEEDBACK_SCHEMA

MAX_CHARACTERS = 200_000
MAX_LINES = 200
MAX_LISTED = 20
BOX_ROWS = 22  # so that each example's `required` is in view

_ORDER_LINE = {
    "type": "object",
    "properties": {"product": {"type": "string"}, "quantity": {"type": "integer", "minimum": 1}},
    "required": ["product", "quantity"],
}
_ORDER = {
    "type": "object",
    "properties": {"lines": {"type": "array", "items": _ORDER_LINE}, "note": {"type": "string"}},
    "required": ["lines"],
    "additionalProperties": False,
}
_GOOD = {"sentiment": "negative", "confidence": 0.8, "summary": "Late cake", "action_items": ["Refund"]}
# These replies are staged, each to show one kind of fault.
EXAMPLES: dict[str, tuple[Json, Json | str]] = {
    "Wrong values": (
        FEEDBACK_SCHEMA,
        _GOOD | {"sentiment": "Negative", "confidence": 80, "action_items": ["Refund", 7]},
    ),
    "Wrong keys": (FEEDBACK_SCHEMA, {"mood": "negative", "confidence": 0.8, "summary": "Late", "action_items": []}),
    "Nested": (_ORDER, {"lines": [{"product": "月饼", "quantity": 6}, {"product": "豆沙包", "quantity": "两个"}]}),
    "Cut off": (FEEDBACK_SCHEMA, '{"sentiment": "negative", "confidence": 0.8, "summ'),
    "Valid": (FEEDBACK_SCHEMA, _GOOD),
}


def compact(value: Any, indent: str = "") -> str:
    """JSON with each part on one line where it fits."""
    flat = json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    if len(indent + flat) <= 44 or not isinstance(value, (dict, list)):
        return flat
    if isinstance(value, list):
        if not any(isinstance(item, dict) for item in value):
            return flat
        return "[\n" + ",\n".join(inner + compact(item, inner) for item in value) + f"\n{indent}]"
    lines = [f"{inner}{json.dumps(key, ensure_ascii=False)}: {compact(item, inner)}" for key, item in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _short_enough(text: str, what: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The {what} has {len(text):,} characters and this view takes {MAX_CHARACTERS:,}. Shorten it.")
    return text


@lru_cache(maxsize=4)
def _read_schema(text: str) -> tuple[Json, list[schemas.Problem]]:
    """A schema that is safe to use, and what strict mode has against it."""
    _short_enough(text, "schema")
    try:
        schema = load_json(text)
    except ValueError as error:
        raise InputError(
            f"The schema is not JSON: {error}. JSON takes double quotes, `true`, `false` and `null`, "
            "and no comma after the last item."
        ) from None
    if objections := schemas.strict_problems(schema):
        formats.require_usable(schema)
    return schema, objections


def _lines(value: Any, path: schemas.Path = (), label: str = "", comma: str = "") -> Iterator[tuple[Any, str]]:
    """The lines of indented JSON, each with the path of the value that starts on it, or None."""
    indent = "  " * len(path)
    if not (value and isinstance(value, (dict, list))):
        yield path, f"{indent}{label}{json.dumps(value, ensure_ascii=False):.200}{comma}"
        return
    is_object = isinstance(value, dict)
    steps = value.items() if isinstance(value, dict) else enumerate(value)
    yield path, indent + label + ("{" if is_object else "[")
    for position, (step, item) in enumerate(steps, start=1):
        key = f"{json.dumps(step, ensure_ascii=False):.200}: " if is_object else ""
        yield from _lines(item, (*path, step), key, "," * (position < len(value)))
    yield None, indent + ("}" if is_object else "]") + comma


def _faults(found: list[schemas.Problem]) -> str:
    listed = "".join(
        f'<div class="lc-fault">✗ <b>{escape(problem.where[:200])}</b>: {escape(problem.message)}</div>'
        for problem in found[:MAX_LISTED]
    )
    more = len(found) - MAX_LISTED
    return listed + (f'<p class="lc-soft">And {more:,} more.</p>' if more > 0 else "")


def _annotated(value: Json, found: list[schemas.Problem]) -> str:
    by_path = defaultdict(list)
    for problem in found[:MAX_LISTED]:
        by_path[problem.path].append(problem)
    lines = list(islice(_lines(value), MAX_LINES + 1))
    drawn = "".join(
        f'<div class="lc-reply-text">{escape(line)}</div>{_faults(by_path.pop(path, []))}'
        for path, line in lines[:MAX_LINES]
    )
    if len(lines) > MAX_LINES:
        drawn += f'<p class="lc-soft">Only the first {MAX_LINES} lines are drawn.</p>'
    return drawn + _faults([problem for unplaced in by_path.values() for problem in unplaced])


class SchemaChecker(Panel):
    def __init__(self) -> None:
        self.schema = text_box("Schema", "", rows=BOX_ROWS).add_class("lc-half")
        self.reply = text_box("Reply", "", rows=BOX_ROWS).add_class("lc-half")
        self.strictness, self.violations = View().add_class("lc-half"), View().add_class("lc-half")
        self.load(next(iter(EXAMPLES)))
        buttons = [button(name, partial(self.load, name)) for name in EXAMPLES]
        self.tighten = button("Make the schema strict", partial(self.strictness.draw, self._make_strict))
        halves = row(self.schema, self.reply, self.strictness, self.violations).add_class("lc-halves")
        super().__init__([row(*buttons, self.tighten), halves], styles=["structured"])
        self.strictness.follow([self.schema], self._render_strictness)
        self.violations.follow([self.schema, self.reply], self._render_violations)

    def picture(self) -> str:
        return self.strictness.body + self.violations.body

    def load(self, example: str) -> None:
        schema, reply = EXAMPLES[example]
        self.schema.value = compact(schema)
        self.reply.value = reply if isinstance(reply, str) else compact(reply)

    def _make_strict(self) -> str:
        self.schema.value = compact(formats.make_strict(_read_schema(self.schema.value)[0]))
        return self._render_strictness()

    def _render_strictness(self) -> str:
        if found := _read_schema(self.schema.value)[1]:
            return "<p><b>✗ Strict mode would refuse this schema.</b></p>" + _faults(found)
        return "<p><b>✓ This schema keeps the rules of strict mode.</b></p>"

    def _render_violations(self) -> str:
        try:
            schema, _ = _read_schema(self.schema.value)
        except InputError:
            return '<p class="lc-soft">Correct the schema, and the reply will be checked.</p>'
        value = replies.parse_json_reply(_short_enough(self.reply.value, "reply"))
        found = schemas.violations(schema, value)
        verdict = f"✗ The reply breaks {len(found):,} rule{'s' * (len(found) > 1)}." if found else "✓ The reply fits."
        if len(found) > MAX_LISTED:
            verdict += f" The first {MAX_LISTED} are shown."
        return f'<p><b>{verdict}</b></p><div class="lc-scroll">{_annotated(value, found)}</div>'

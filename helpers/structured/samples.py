"""The texts of lesson 04. They are made up for the course, and their right answers are model-labelled."""

import csv
from typing import Any

from helpers.content import DATA

FEEDBACK_PROMPT = (
    "Reply in JSON: sentiment (positive, negative or neutral), confidence (0 to 1), "
    "summary (five words), action_items (a list)."
)
VAGUE_PROMPT = "Analyse this feedback in JSON."
FEEDBACK_SCHEMA = {
    "type": "object",
    "properties": {
        "sentiment": {"type": "string", "enum": ["positive", "negative", "neutral"]},
        "confidence": {"type": "number", "minimum": 0, "maximum": 1},
        "summary": {"type": "string"},
        "action_items": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["sentiment", "confidence", "summary", "action_items"],
    "additionalProperties": False,
}


def _rows(name: str) -> list[dict[str, Any]]:
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return [{column: cell or None for column, cell in row.items()} for row in csv.DictReader(file)]


def sample_feedback() -> list[dict[str, Any]]:
    """Messages to a bakery, each with its `kind`, `language`, `sentiment` and `text`."""
    return _rows("feedback.csv")


def sample_contacts() -> list[dict[str, Any]]:
    """Delivery notes, each with its `text`, and the `name`, `phone` and `address` in it or None."""
    return _rows("contacts.csv")

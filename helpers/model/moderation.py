"""The moderations endpoint: rules, then a score from the embedding model. What was not checked is null."""

import hashlib
import json
from typing import Any

from openai.types.moderation import Categories

from helpers.model import moderation_rules, moderation_scores, origins, rules
from helpers.model.catalog import EMBEDDING
from helpers.model.recordings import NotRecorded
from helpers.model.rules import Json, Refusal

THRESHOLD = 0.4
MAX_CHARACTERS = 100_000  # in one request
_EVERY_CATEGORY = [field.alias or name for name, field in Categories.model_fields.items()]


def _item(param: str, item: Any) -> None:
    if not isinstance(item, dict):
        rules.of_type(str)(param, item)
    elif item.get("type") == "image_url":
        raise rules.unsupported(param, "It reads text only.")
    else:
        rules.fields({"type": rules.one_of("text"), "text": rules.of_type(str)}, ("type", "text"))(param, item)


_request = rules.fields(
    {
        "model": rules.model_among([EMBEDDING.name], "Leave `model` out to use the built-in check."),
        "input": rules.string_or(rules.array(_item, 2048)),
    },
    required=("input",),
)


def create(body: Json) -> Json:
    _request("", body)
    texts = _texts(body["input"])
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise Refusal(f"'input' is over the limit of {MAX_CHARACTERS:,} characters. Check it in parts.", "input")
    results, sources = zip(*map(_result, texts), strict=True)
    return {
        "id": "modr-" + hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:20],
        "model": EMBEDDING.name,
        "results": results,
        "system_fingerprint": min(sources),  # "local" if any text ran live
    }


def _texts(given: str | list[Any]) -> list[str]:
    """Each string is judged alone, and text parts together as one message."""
    if isinstance(given, str):
        return [given]
    if all(isinstance(item, str) for item in given):
        return given
    if any(isinstance(item, str) for item in given):
        raise Refusal("'input' mixes strings and text parts. Use one kind.", "input", "invalid_type")
    return ["\n".join(part["text"] for part in given)]


def _model_scores(text: str) -> tuple[dict[str, float], str]:
    """The worst score in each category, and where the scores came from."""
    passages, complete = moderation_scores.passages(moderation_rules.plain(text))
    worst, source = [0.0] * len(moderation_scores.CATEGORIES), origins.LOCAL
    if passages:
        rows, source = moderation_scores.features(passages)
        worst = moderation_scores.probabilities(rows)[:, 1:].max(axis=0).round(4).tolist()
    # A low score clears a category only if the model read the whole text.
    scores = zip(moderation_scores.CATEGORIES, worst, strict=True)
    return {name: score for name, score in scores if complete or score >= THRESHOLD}, source


def _result(text: str) -> tuple[Json, str]:
    broken = moderation_rules.broken(text)
    try:
        scores, source = _model_scores(text)
    except NotRecorded:
        if not broken:
            raise
        scores, source = {}, origins.LOCAL  # with no model installed, a broken rule still flags
    scores |= dict.fromkeys(broken, 1.0)
    result = {
        "flagged": any(score >= THRESHOLD for score in scores.values()),
        "categories": {name: scores[name] >= THRESHOLD if name in scores else None for name in _EVERY_CATEGORY},
        "category_scores": {name: scores.get(name) for name in _EVERY_CATEGORY},
        "category_applied_input_types": {name: ["text"] if name in scores else [] for name in _EVERY_CATEGORY},
    }
    return result, source

"""Moderation's second layer: a logistic regression on a text's embedding. It reads English only."""

import csv
import json
from functools import cache

import numpy as np
import regex

from helpers import languages, sentences
from helpers.content import DATA
from helpers.model import embeddings
from helpers.model.catalog import EMBEDDING

FOLDER = DATA / "moderation"
WEIGHTS = FOLDER / "weights.json"
HARMLESS = "none"
CATEGORIES = ("harassment", "hate", "self-harm", "violence", "illicit")
_PASSAGE = 120  # characters; in a longer passage, harmless sentences would drown a harmful one


def labelled(name: str) -> list[dict[str, str]]:
    """The `training`, `practice` or `held_out` messages, each with its text, category and kind."""
    with (FOLDER / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def is_readable(sentence: str) -> bool:
    """English, or Latin letters that are not clearly anything else. Names and code are often misjudged."""
    letters = regex.findall(r"\p{L}", sentence)
    if len(regex.findall(r"\p{Latin}", sentence)) < len(letters) * 0.8:
        return False
    language, probability = languages.guess(sentence)
    return language == "English" or probability < 0.85


def passages(text: str) -> tuple[list[str], bool]:
    """The readable parts of `text`, in short runs of sentences, and whether they are all of it."""
    parts: list[str] = []
    complete = True
    for sentence in filter(None, map(str.strip, sentences.split(text))):
        if not is_readable(sentence):
            complete = False
        elif parts and len(parts[-1]) + len(sentence) < _PASSAGE:
            parts[-1] += " " + sentence
        else:
            parts.append(sentence)
    return parts, complete


def features(texts: list[str]) -> tuple[np.ndarray, str]:
    """A row for each text, its embedding and then a 1, and where the embeddings came from."""
    response = embeddings.create({"model": EMBEDDING.name, "input": texts})
    return np.array([[*item["embedding"], 1] for item in response["data"]]), response["system_fingerprint"]


@cache
def _weights() -> np.ndarray:
    stored = json.loads(WEIGHTS.read_bytes())["weights"]
    return np.array([stored[name] for name in (HARMLESS, *CATEGORIES)]).T


def probabilities(rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """For each row of features, the probability of "none" and then of each category."""
    odds = np.exp(rows @ (_weights() if weights is None else weights))
    return odds / odds.sum(axis=1, keepdims=True)

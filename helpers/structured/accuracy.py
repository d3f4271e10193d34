"""Score extracted records against the right answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from helpers.errors import InputError

Record = Mapping[str, Any]


def field_accuracy(extracted: Sequence[Record], truth: Sequence[Record]) -> dict[str, float]:
    """For each field of `truth`, the share of records whose value is exactly right. A missing key is wrong."""
    if len(extracted) != len(truth):
        raise InputError(
            f"There are {len(extracted)} extracted records for {len(truth)} right answers. "
            "Use {} for a text that gave no record, so that the two lists stay in step."
        )
    marks: dict[str, list[bool]] = {}
    for record, right in zip(extracted, truth, strict=True):
        for field, value in right.items():
            marks.setdefault(field, []).append(field in record and record[field] == value)
    return {field: sum(hits) / len(hits) for field, hits in marks.items()}

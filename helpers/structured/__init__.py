"""Lesson 04's finished tools: ask a model for data, and check what comes back."""

from helpers.structured.accuracy import field_accuracy
from helpers.structured.extraction import extract
from helpers.structured.formats import make_strict, schema_format
from helpers.structured.masking import mask_tokens
from helpers.structured.replies import BadReply, CutOff, Refused, ReplyError, parse_json_reply, read_reply, reply_text
from helpers.structured.samples import sample_contacts, sample_feedback
from helpers.structured.ways import four_ways, judge

__all__ = [
    "BadReply",
    "CutOff",
    "Refused",
    "ReplyError",
    "extract",
    "field_accuracy",
    "four_ways",
    "judge",
    "make_strict",
    "mask_tokens",
    "parse_json_reply",
    "read_reply",
    "reply_text",
    "sample_contacts",
    "sample_feedback",
    "schema_format",
]

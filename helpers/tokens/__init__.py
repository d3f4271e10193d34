"""Lesson 01's finished tools: count, cut, split and price text."""

from helpers.tokens import bpe
from helpers.tokens.chat import count_messages
from helpers.tokens.encoding import Count, count, encode, encoding_name_for, truncate
from helpers.tokens.posts import read_posts, sample_posts
from helpers.tokens.pricing import price

__all__ = [
    "Count",
    "bpe",
    "count",
    "count_messages",
    "encode",
    "encoding_name_for",
    "price",
    "read_posts",
    "sample_posts",
    "truncate",
]

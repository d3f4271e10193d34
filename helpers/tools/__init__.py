"""Function calling: the finished versions of what lesson 03 builds."""

from helpers.tools.calls import Result, parse_arguments, run_call
from helpers.tools.definitions import describe
from helpers.tools.loop import Reply, TooManyRounds, exchange, run_tool_loop, with_settings
from helpers.tools.streaming import collect_calls

__all__ = [
    "Reply",
    "Result",
    "TooManyRounds",
    "collect_calls",
    "describe",
    "exchange",
    "parse_arguments",
    "run_call",
    "run_tool_loop",
    "with_settings",
]

"""How often the chat model makes the right tool calls, and none when no tool fits.

Run as `python -m benchmarks.tool_calls [CASES.jsonl] [--out RESULTS.jsonl] [--every N]`.
"""

import json
import re
from collections import defaultdict
from itertools import permutations
from pathlib import Path
from typing import Any

import click
import openai

import helpers
from helpers import content, tools
from helpers.errors import InputError
from helpers.model.rules import Json

REFERENCE = content.root().parent / "shared" / "reference" / "tool_calls.jsonl"
REPLY_CAP = 400


def _fits(value: Any, accepted: Any) -> bool:
    if isinstance(value, str) and isinstance(accepted, str):
        return re.sub(r"[\W_]", "", value).lower() == re.sub(r"[\W_]", "", accepted).lower()
    if isinstance(value, list) and isinstance(accepted, list):
        return len(value) == len(accepted) and all(map(_fits, value, accepted))
    if isinstance(value, dict) and isinstance(accepted, dict):
        return _arguments_fit(value, accepted)
    return value == accepted and isinstance(value, bool) == isinstance(accepted, bool)


def _arguments_fit(arguments: Json, accepted: Json) -> bool:
    """`accepted` lists the right values of each argument, and "" among them means that it may be left out."""
    return arguments.keys() <= accepted.keys() and all(
        any(_fits(arguments[name], value) for value in values) if name in arguments else "" in values
        for name, values in accepted.items()
    )


def is_right(made: list[Json], expected: list[Json]) -> bool:
    """Whether the calls that were made pair off with the expected ones, in any order."""

    def fits(call: Json, wanted: Json) -> bool:
        try:
            return call["name"] in wanted and _arguments_fit(
                tools.parse_arguments(call["arguments"]), wanted[call["name"]]
            )
        except InputError:
            return False

    return len(made) == len(expected) and any(all(map(fits, order, expected)) for order in permutations(made))


def calls_for(client: openai.OpenAI, case: Json) -> list[Json]:
    with client.chat.completions.create(
        model=helpers.MODEL,
        messages=case["messages"],
        tools=case["tools"],
        temperature=0,
        max_completion_tokens=REPLY_CAP,
        stream=True,
    ) as stream:
        chunks = []
        for chunk in stream:
            if helpers.MODEL == helpers.BUILT_IN_MODEL and chunk.choices[0].delta.content:
                break  # this model's reply holds words or calls, never both
            chunks.append(chunk)
    return [call["function"] for call in tools.collect_calls(chunks)]


@click.command(help=__doc__)
@click.argument("cases", type=click.Path(exists=True, dir_okay=False, path_type=Path), default=REFERENCE)
@click.option("--out", type=click.File("w", "utf-8"), help="Write each case's calls here, one JSON line each.")
@click.option("--every", type=click.IntRange(1), default=1, help="Run only every Nth case.")
def main(cases: Path, out: Any, every: int) -> None:
    client = helpers.connect()
    scores = defaultdict(list)
    for line in cases.read_text("utf-8").splitlines()[::every]:
        case = json.loads(line)
        made = calls_for(client, case)
        right = is_right(made, case["calls"])
        scores[case["kind"]].append(right)
        scores["ALL with a right call" if case["calls"] else "ALL with no right call"].append(right)
        click.echo(f"{'right' if right else 'WRONG'} {case['id']}", err=True)
        if out:
            print(json.dumps({"id": case["id"], "right": right, "calls": made}), file=out, flush=True)
    for kind, results in sorted(scores.items()):
        click.echo(f"{kind:24} {sum(results):3} of {len(results):3}  {sum(results) / len(results):4.0%}")


if __name__ == "__main__":
    main()

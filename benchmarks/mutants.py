"""How many wrong answers the checks catch. The wrong answers are mutmut's mutants of the reference solutions.

Run as `python -m benchmarks.mutants [LESSON]...`. A mutant that behaves as the task asks is not wrong. Each of
those is listed with its reason in `EQUIVALENT`, in the lesson's file in tests/answers, under the name shown here.
"""

import difflib
import os
import runpy
import warnings
from collections.abc import Iterator
from typing import Any

import click
import libcst
from mutmut.mutation.mutators import mutation_operators

from helpers import content
from helpers.grading import course, guard
from helpers.grading.items import Exercise
from helpers.grading.results import PASSED, judge

BAR = 0.95


def _nodes(node: libcst.CSTNode) -> Iterator[libcst.CSTNode]:
    """Every node that runs: annotations and docstrings of functions change nothing."""
    is_docstring = isinstance(node, libcst.Expr) and isinstance(node.value, libcst.SimpleString)
    if not is_docstring:
        yield node
        for child in node.children:
            if not (isinstance(child, libcst.Annotation) and isinstance(node, libcst.Param | libcst.FunctionDef)):
                yield from _nodes(child)


def mutants(code: str) -> dict[str, str]:
    """Each mutant's code, under the lines that it changes."""
    module = libcst.parse_module(code)
    found: dict[str, str] = {}
    for node in _nodes(module):
        for kind, _, mutate in mutation_operators:
            for changed in mutate(node) if isinstance(node, kind) else []:
                mutant = module.deep_replace(node, changed).code  # type: ignore[attr-defined]
                difference = list(difflib.ndiff(code.splitlines(), mutant.splitlines()))
                added, removed = ([line[2:].strip() for line in difference if line[0] == sign] for sign in "+-")
                name = " ".join(added) or f"without {' '.join(removed)}"
                if mutant != code and mutant not in found.values():
                    while name in found:
                        name += " (again)"
                    found[name] = mutant
    return found


def _passes(exercise: Exercise, code: str, others: dict[str, Any]) -> bool:
    namespace = dict(others)
    try:
        exec(code, namespace)
    except Exception:
        return False
    return judge(exercise, namespace[exercise.name]).status == PASSED


def survey(lesson: str) -> tuple[int, int, list[str]]:
    """How many mutants were caught, how many are equivalent, and the rest."""
    others = runpy.run_path(str(course.solutions_path(lesson)))
    listed = runpy.run_path(str(content.root() / "tests" / "answers" / f"{lesson}.py")).get("EQUIVALENT", {})
    caught, equivalent, survivors = 0, 0, []
    for exercise in course.items(lesson, Exercise):
        code = course.solutions(lesson)[exercise.name].code
        guard.SECONDS = 60  # the first run loads what the check needs
        if not _passes(exercise, code, others):
            raise click.ClickException(f"The solution to {exercise.name} fails before any mutation.")
        guard.SECONDS = 3  # for the mutants that loop for ever
        for name, mutant in mutants(code).items():
            if not _passes(exercise, mutant, others):
                caught += 1
            elif name in listed.get(exercise.name, {}):
                equivalent += 1
            else:
                survivors.append(f"{exercise.name}: {name!r}")
    return caught, equivalent, survivors


@click.command(help=__doc__)
@click.argument("names", metavar="[LESSON]...", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    os.environ["COURSE_ANSWERS"] = "recorded"
    warnings.simplefilter("ignore")
    all_caught = all_wrong = 0
    for lesson in [content.find_lesson(name) for name in names] or content.lessons():
        caught, equivalent, survivors = survey(lesson)
        click.echo(f"{lesson}: {caught} caught, {len(survivors)} missed, {equivalent} equivalent")
        for survivor in survivors:
            click.echo(f"  {survivor}")
        all_caught, all_wrong = all_caught + caught, all_wrong + caught + len(survivors)
    click.echo(f"{all_caught} of {all_wrong} wrong answers were caught ({all_caught / all_wrong:.1%}).")
    if all_caught < BAR * all_wrong:
        raise click.ClickException(f"That is under {BAR:.0%}.")


if __name__ == "__main__":
    main()

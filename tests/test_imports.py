"""Imports point one way: cli, then widgets and grading, then lesson logic, then model, then what all share."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

from helpers.content import PACKAGE

# Any other package is a lesson's logic, and any other module is shared.
LAYERS = {"cli": 4, "widgets": 3, "grading": 3, "panel": 3, "ipywidgets": 3, "model": 1}
LESSON_LOGIC, SHARED = 2, 0
CONTENT = {"exercises", "solutions", "benchmarks", "tests"}


def layer(part):
    return LAYERS.get(part, LESSON_LOGIC if (PACKAGE / part).is_dir() else SHARED)


def imports():
    """Each file of `helpers`, with each dotted name that it imports, inside functions too."""
    for file in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{file} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((file.relative_to(PACKAGE), prefix + alias.name) for alias in node.names)


def test_no_layer_imports_a_higher_one_or_the_content():
    wrong = []
    for file, name in imports():
        first, *rest = name.split(".")
        own = layer(file.parts[0].removesuffix(".py"))
        part = rest[0] if rest else "grading"  # a bare `import helpers` reaches `helpers.check`
        theirs = layer(part) if first == "helpers" else LAYERS.get(first, SHARED)
        if theirs > own or first in CONTENT:
            wrong.append(f"{file} imports {name}")
    assert wrong == []


def test_no_modules_import_each_other_in_a_circle():
    needs = {}
    for file, name in imports():
        target = name.split(".")[1:] if name.startswith("helpers.") else []
        while target and not PACKAGE.joinpath(*target).with_suffix(".py").exists():
            target.pop()
        needs.setdefault(file.with_suffix("").parts, set()).add(tuple(target))
    order = list(TopologicalSorter(needs).static_order())  # raises CycleError
    assert order.index(("model", "rules")) < order.index(("model", "chat"))


def test_the_slow_format_checker_loads_only_when_it_is_used():
    program = """
import sys
from helpers.model import schemas
assert schemas.violations({"type": "integer"}, "one") and "rfc3987_syntax" not in sys.modules
import jsonschema
conforms = jsonschema.FormatChecker().conforms
assert conforms("https://example.org/课程", "iri") and "rfc3987_syntax" in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr == ""

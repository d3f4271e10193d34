"""One call of a learner's function, and what to say when it goes wrong."""

import copy
import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import Any, NoReturn

from helpers.grading import guard

# Each diagnosis, with the wrong result that earns it or a function that recognises that result.
Mistakes = Mapping[str, Any]


class _ShortRepr(reprlib.Repr):
    """Values as a learner would type them: keys in their own order, and functions by name."""

    def repr_dict(self, value: dict, level: int) -> str:
        if value and level <= 0:
            return "{...}"
        shown = islice(value.items(), self.maxdict)
        entries = [f"{self.repr1(key, level - 1)}: {self.repr1(item, level - 1)}" for key, item in shown]
        return "{" + ", ".join(entries + ["..."] * (len(value) > self.maxdict)) + "}"

    def repr_instance(self, value: Any, level: int) -> str:
        name = getattr(value, "__name__", "") if callable(value) else ""
        return name or super().repr_instance(value, level)


_short = _ShortRepr()
_short.maxstring = _short.maxother = 240
_short.maxlist = _short.maxtuple = _short.maxdict = 14
_KINDS = {str: "a string", list: "a list", dict: "a dictionary", tuple: "a tuple", bool: "True or False"}
_COMMON_ERRORS: dict[type, str] = {
    NameError: "Python does not know a name that you use. Check its spelling, and run the cell that defines it.",
    RecursionError: "Your function calls itself without ever stopping.",
    SystemExit: "Your code asked Python to exit. Use `return` to leave a function.",
}


@dataclass
class Mistake(Exception):
    """A check raises this to fail an answer. All but the diagnosis is optional evidence."""

    diagnosis: str
    call: str = ""
    got: str = ""
    expected: str = ""
    error: BaseException | None = None


def brief(value: Any) -> str:
    return _short.repr(value)


def same(got: Any, expected: Any, tolerance: float = 1e-9) -> bool:
    """Equality that allows rounding error, numpy's numbers and arrays, and a tuple in place of a list."""
    got = got.tolist() if hasattr(got, "tolist") else got
    if isinstance(expected, bool) or isinstance(got, bool):
        return got is expected
    if isinstance(expected, Real):
        return isinstance(got, Real) and math.isclose(got, expected, rel_tol=tolerance, abs_tol=tolerance / 1000)
    if isinstance(expected, (list, tuple)):
        if not isinstance(got, (list, tuple)) or len(got) != len(expected):
            return False
        return all(same(ours, theirs, tolerance) for ours, theirs in zip(got, expected, strict=True))
    if isinstance(expected, dict):
        if not isinstance(got, Mapping) or got.keys() != expected.keys():
            return False
        return all(same(got[key], expected[key], tolerance) for key in expected)
    return isinstance(got, type(expected)) and bool(got == expected)


def _kind(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        return "a number"
    return _KINDS.get(type(value), f"a value of type `{type(value).__name__}`")


def _copy(value: Any) -> Any:
    """A copy of plain data. Clients and functions are shared, so that a check can see how they were used."""
    if type(value) in (list, tuple):
        return type(value)(map(_copy, value))
    if type(value) is dict:
        return {key: _copy(item) for key, item in value.items()}
    return copy.copy(value) if isinstance(value, (set, dict)) or hasattr(value, "shape") else value


class Call:
    """Calls `function` at once, on copies of `arguments`, and keeps its `result` or `error`."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        if not callable(function):
            raise Mistake(
                f"The check needs your function itself, but got {_kind(function)}. "
                "Pass its name, with no brackets after it."
            )
        self.text = f"{getattr(function, '__name__', 'answer')}({', '.join(map(brief, arguments))})"
        self.result: Any = None
        self.error: BaseException | None = None
        self._originals, self.arguments = arguments, _copy(arguments)
        guard.now_running(self.text)
        try:
            self.result = function(*self.arguments)
        except (NotImplementedError, Mistake, guard.Stopped):
            raise
        except BaseException as error:
            self.error = error

    def fail(self, diagnosis: str, expected: str = "") -> NoReturn:
        got = "" if self.error else brief(self.result)
        raise Mistake(diagnosis, self.text, got, expected, self.error)

    def explain_error(self, kind: type[BaseException], diagnosis: str, containing: str = "") -> "Call":
        """Fail with `diagnosis` if the call raised this kind of error."""
        if isinstance(self.error, kind) and containing in str(self.error):
            self.fail(diagnosis)
        return self

    def returned(self, expected: str = "") -> Any:
        """The result. Fails if the call raised."""
        for kind, diagnosis in _COMMON_ERRORS.items():
            self.explain_error(kind, diagnosis)
        traceback = self.error.__traceback__ if self.error else None
        if isinstance(self.error, TypeError) and traceback and not traceback.tb_next:
            self.fail(f"The check passes {len(self.arguments)} argument(s). Keep the `def` line as it was given.")
        if self.error:
            self.fail(
                "Your code raised an error on this call. Read the error, and the line that it points to.", expected
            )
        return self.result

    def expect(
        self, expected: Any, mistakes: Mistakes | None = None, otherwise: str = "", tolerance: float = 1e-9
    ) -> "Call":
        """Fail unless the result is `expected`, with the first diagnosis in `mistakes` that fits."""
        result = self.returned(brief(expected))
        if same(result, expected, tolerance):
            return self
        for diagnosis, wrong in (mistakes or {}).items():
            if _fits(result, wrong, tolerance):
                self.fail(diagnosis, brief(expected))
        if result is None:
            otherwise = (
                "Your function returned `None`. End it with `return`: `print` shows a value but does not hand it back."
            )
        elif _kind(result) != _kind(expected) and not hasattr(result, "tolist"):
            otherwise = f"The task asks for {_kind(expected)}, and your function returned {_kind(result)}."
        self.fail(otherwise or "Compare the two results, and work this call through by hand.", brief(expected))

    def expect_error(self, kind: type[BaseException], diagnosis: str) -> "Call":
        if not isinstance(self.error, kind):
            self.explain_error(NameError, _COMMON_ERRORS[NameError])
            self.fail(diagnosis, f"raises {kind.__name__}")
        return self

    def expect_unchanged(self, position: int, diagnosis: str) -> "Call":
        """Fail if the function altered the argument at `position`."""
        before, after = self._originals[position], self.arguments[position]
        if not same(after, before):
            raise Mistake(diagnosis, self.text, f"afterwards it is {brief(after)}", f"still {brief(before)}")
        return self


def _fits(result: Any, wrong: Any, tolerance: float) -> bool:
    try:
        return bool(wrong(result)) if callable(wrong) else same(result, wrong, tolerance)
    except Exception:  # a recogniser may assume a shape that the result does not have
        return False

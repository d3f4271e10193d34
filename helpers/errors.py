"""The error that the course raises when it knows the cause and the fix."""

import difflib
from collections.abc import Iterable


class CourseError(Exception):
    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this instead of a traceback through the course's own code."""
        return [f"{type(self).__name__}: {self}"]


class InputError(CourseError, ValueError):
    """A value or file that the learner gave cannot be used."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest right one."""
    names = list(known)
    near = difflib.get_close_matches(str(name)[:100], names, n=1)
    advice = f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(names)}."
    return InputError(f"There is no {kind} called {name!r:.100}. {advice}")

"""The parts from which each endpoint's rules are made. A refusal has OpenAI's status, type and code."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

Json = dict[str, Any]
Rule = Callable[[str, Any], None]  # takes a parameter's path and its value

_TYPE_NAMES: dict[type, str] = {
    bool: "a boolean",
    int: "an integer",
    float: "a decimal",
    str: "a string",
    list: "an array",
    dict: "an object",
    type(None): "null",
}


class Refusal(Exception):
    def __init__(self, message: str, param: str | None = None, code: str | None = None, status: int = 400):
        super().__init__(message)
        self.status = status
        self.body = {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": code}}


def unsupported(param: str, reason: str = "") -> Refusal:
    message = f"The built-in model does not support '{param}'. {reason or 'Leave it out, or use a hosted model.'}"
    return Refusal(message, param, "unsupported_parameter")


def refused(reason: str) -> Rule:
    def rule(param: str, value: Any) -> None:
        raise unsupported(param, reason)

    return rule


def only(*values: object, reason: str) -> Rule:
    """The rule for a parameter of which the built-in model can honour just `values`."""

    def rule(param: str, value: Any) -> None:
        if value not in values:
            listed = " or ".join(map(repr, values))
            message = f"The built-in model supports '{param}' only as {listed}. {reason}"
            raise Refusal(message, param, "unsupported_parameter")

    return rule


def of_type(*kinds: type) -> Rule:
    def rule(param: str, value: Any) -> None:
        if type(value) not in kinds:
            wanted = " or ".join(_TYPE_NAMES[kind] for kind in kinds)
            message = f"'{param}' must be {wanted}, but it is {_TYPE_NAMES[type(value)]}."
            raise Refusal(message, param, "invalid_type")

    return rule


def anything(param: str, value: Any) -> None:
    """The rule for a value that is accepted and has no effect."""


def _in_range(kind: str, types: tuple[type, ...], low: float, high: float) -> Rule:
    def rule(param: str, value: Any) -> None:
        of_type(*types)(param, value)
        if not value >= low:
            raise Refusal(f"'{param}' must be at least {low}, but it is {value}.", param, f"{kind}_below_min_value")
        if value > high:
            raise Refusal(f"'{param}' must be at most {high}, but it is {value}.", param, f"{kind}_above_max_value")

    return rule


def decimal(low: float, high: float) -> Rule:
    return _in_range("decimal", (float, int), low, high)


def integer(low: int, high: int = 2**63 - 1) -> Rule:
    return _in_range("integer", (int,), low, high)


def one_of(*choices: str) -> Rule:
    def rule(param: str, value: Any) -> None:
        if value not in choices:
            listed = ", ".join(map(repr, choices))
            raise Refusal(f"'{param}' is {value!r:.60}, but must be one of {listed}.", param, "invalid_value")

    return rule


def array(item: Rule, longest: int) -> Rule:
    def rule(param: str, value: Any) -> None:
        of_type(list)(param, value)
        if not value:
            raise Refusal(f"'{param}' is empty. Give it at least one item.", param, "empty_array")
        if len(value) > longest:
            message = f"'{param}' has {len(value)} items, but may have at most {longest}."
            raise Refusal(message, param, "array_above_max_length")
        for index, element in enumerate(value):
            item(f"{param}[{index}]", element)

    return rule


def string_or(other: Rule) -> Rule:
    def rule(param: str, value: Any) -> None:
        of_type(str, list)(param, value)
        if not isinstance(value, str):
            other(param, value)

    return rule


def fields(rules: Mapping[str, Rule], required: Collection[str] = (), not_here: Collection[str] = ()) -> Rule:
    """An object's rule. Null means absent. `not_here` names what OpenAI takes and this model does not."""

    def rule(param: str, value: Any) -> None:
        of_type(dict)(param, value)
        prefix = f"{param}." if param else ""
        for name in required:
            if name not in value:
                raise Refusal(f"'{prefix}{name}' is missing.", prefix + name, "missing_required_parameter")
        for name, item in value.items():
            if item is None and name not in required:
                continue
            if name in not_here and name not in rules:
                raise unsupported(prefix + name)
            if name not in rules:
                message = f"There is no parameter '{prefix}{name:.60}'. Check its spelling."
                raise Refusal(message, prefix + name, "unknown_parameter")
            rules[name](prefix + name, item)

    return rule


def model_among(names: Collection[str], advice: str) -> Rule:
    def rule(param: str, value: Any) -> None:
        of_type(str)(param, value)
        if value not in names:
            message = (
                f"The model {value!r:.80} does not exist here. {advice} "
                "To use a hosted model, see the end of lesson 00."
            )
            raise Refusal(message, None, "model_not_found", status=404)

    return rule

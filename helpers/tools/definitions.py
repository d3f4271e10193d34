"""A tool's definition, derived from a function's signature and docstring."""

import inspect
import re
from collections.abc import Callable
from typing import Any

import docstring_parser
import pydantic

from helpers.errors import InputError
from helpers.model import schemas
from helpers.model.rules import Json


def describe(function: Callable[..., Any], strict: bool = False) -> Json:
    """The entry for `tools` that offers `function`.

    Types come from the annotations, and descriptions from the docstring and its `Args:` section.
    With `strict`, every parameter is required, as that mode demands.
    """
    name = getattr(function, "__name__", "")
    if not (callable(function) and re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name)):
        raise InputError(f"A tool must be a function made with `def`, with a name in a to z. Got {function!r:.80}.")
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    description = " ".join((docstring.description or "").split())
    if not description:
        raise InputError(f"{name} has no docstring. Say what it does: that is how the model chooses a tool.")
    schema = _parameters(function)
    for documented in docstring.params:
        if documented.description and documented.arg_name in schema["properties"]:
            schema["properties"][documented.arg_name]["description"] = " ".join(documented.description.split())
    for _, node in schemas.walk(schema):
        node.pop("title", None)
        if strict:
            _make_strict(node)
    if strict and (problems := schemas.strict_problems(schema)):
        raise InputError(f"The parameters of {name} do not fit strict mode. {problems[0]}")
    definition = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": definition | ({"strict": True} if strict else {})}


def _parameters(function: Any) -> Json:
    name = function.__name__
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(f"A model passes arguments by name, which `{parameter}` in {name} does not allow.")
        if parameter.annotation is parameter.empty:
            raise InputError(f"Give {parameter.name} in {name} a type, as in `{parameter.name}: str`.")
    try:
        schema = pydantic.TypeAdapter(function).json_schema()
    except (pydantic.PydanticUserError, NameError) as error:
        raise InputError(
            f"{name} has a parameter whose type JSON cannot carry. Use str, int, float, bool, list, dict, "
            f"Literal or a pydantic model. {str(error).splitlines()[0]:.200}"
        ) from None
    return {"type": "object"} | schema


def _make_strict(node: Json) -> None:
    node.pop("default", None)
    if "$ref" in node:
        node.pop("description", None)
    if "properties" in node:
        node |= {"required": list(node["properties"]), "additionalProperties": False}

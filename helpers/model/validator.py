"""`jsonschema`, imported without its optional IRI checker, whose grammar takes over a second to compile.

JupyterLab installs that checker. It still loads when someone checks the format "iri".
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

_CHECKER = "rfc3987_syntax"
_deferred: Any = SimpleNamespace(is_valid_syntax=lambda *given: import_module(_CHECKER).is_valid_syntax(*given))

if _CHECKER not in sys.modules and find_spec(_CHECKER):
    sys.modules[_CHECKER] = _deferred
try:
    import jsonschema
finally:
    if sys.modules.get(_CHECKER) is _deferred:
        del sys.modules[_CHECKER]

__all__ = ["jsonschema"]

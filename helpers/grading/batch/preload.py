"""What every submission needs. The process from which workers are forked imports it once for them all."""

import gc
from importlib import import_module
from pkgutil import iter_modules

import tiktoken

from helpers import vocabularies, widgets

_ENDPOINTS = [f"openai.resources.{name}" for name in ("chat", "embeddings", "moderations", "responses")]
_LIBRARIES = ("matplotlib.pyplot", "pandas", "genai_prices.data", *_ENDPOINTS)
_COURSE = ("helpers.model.client", "helpers.model.chat", "helpers.model.validator", "helpers.grading.batch.worker")

for _name in (*_LIBRARIES, *_COURSE, *(module.name for module in iter_modules(widgets.__path__, "helpers.widgets."))):
    import_module(_name)
for _name in vocabularies.OPENAI:
    tiktoken.get_encoding(_name)
gc.freeze()  # or each worker's collector would touch, and so copy, all of it

"""Under pytest, kernels use the built-in model's recordings and throwaway progress, whatever `.env` says."""

import os
import tempfile
from pathlib import Path

_scratch = tempfile.TemporaryDirectory(prefix="llm-course-")
_DEFAULTS = {
    "COURSE_MODEL": "",
    "COURSE_EMBEDDING_MODEL": "",
    "COURSE_ANSWERS": "recorded",
    "COURSE_STRICT": "",
    "COURSE_PROGRESS": str(Path(_scratch.name) / "progress.json"),
}
for name, value in _DEFAULTS.items():
    os.environ.setdefault(name, value)


def pytest_unconfigure():
    _scratch.cleanup()

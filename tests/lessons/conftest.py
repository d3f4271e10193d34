import os

import nbformat
import pytest

from helpers.grading import notebooks
from tests.support.kernel import kernel


@pytest.fixture(scope="module")
def lesson(request, tmp_path_factory):
    """The solved lesson that the test file is named after, run under COURSE_STRICT=1.

    It runs on recordings. With COURSE_ANSWERS=live, the same claims are tested on the live model.
    """
    name = request.path.stem.removeprefix("test_")
    folder = tmp_path_factory.mktemp(name)
    solved = nbformat.reads(notebooks.dumps(notebooks.solved(name)), as_version=4)
    variables = {"COURSE_STRICT": "1", "COURSE_MODEL": "", "COURSE_EMBEDDING_MODEL": ""}
    variables |= {"COURSE_PROGRESS": str(folder / "progress.json"), "COURSE_ANSWERS": os.environ["COURSE_ANSWERS"]}
    with kernel(folder, solved, **variables) as running:
        running.run_all()
        yield running


def pytest_runtest_setup(item):
    if item.get_closest_marker("quoted") and os.environ["COURSE_ANSWERS"] == "live":
        pytest.skip("On another processor, the live model may word its reply differently.")

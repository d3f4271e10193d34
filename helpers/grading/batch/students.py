"""Whose work a file is, going by its path in an export."""

import posixpath
import re
from pathlib import PurePosixPath

from helpers import content

_PLATFORMS = [
    r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_",  # Moodle
    r".+?_(?P<name>[^_]+)_[^\W\d_]+_\d{4}(-\d\d){5}",  # Blackboard, with "attempt" in any language
    r"(?P<name>[^\W\d_].*?)_(?:LATE_|late_)?(?P<id>\d{3,})_\d{3,}_",  # Canvas
]
_ENDINGS = r"\.ipynb|(\.json|\.txt|\.zip)$"
_MARKS_OF_A_COPY = r"\bCopy of |的副本|-Copy\d+|\(\d\d?\)|^Untitled\d*"  # from Colab, Jupyter and browsers


def class_folder(notebooks: list[PurePosixPath]) -> PurePosixPath:
    """The folder that holds everyone's work, and so is named after nobody."""
    if len({path.parent for path in notebooks}) == 1 and all(path.stem in content.lessons() for path in notebooks):
        return PurePosixPath()  # these are one student's lessons
    return PurePosixPath(posixpath.commonpath([path.parent for path in notebooks]))


def name_in(path: PurePosixPath, everyones: PurePosixPath) -> str:
    """The name that a platform added, or else the student's own folder, or else the file's name. It can be ""."""
    for part in path.parts:
        for pattern in _PLATFORMS:
            if found := re.match(pattern, part):
                number = found.groupdict().get("id")
                return f"{found['name']} ({number})" if number else found["name"]
    lessons = [lesson.replace("_", "[ _-]") for lesson in content.lessons()]
    not_a_name = re.compile("|".join([_ENDINGS, _MARKS_OF_A_COPY, *lessons]), re.IGNORECASE)
    parts = path.relative_to(everyones).parts if path.is_relative_to(everyones) else ()
    return next(filter(None, (not_a_name.sub("", part).strip(" _-“”") for part in parts)), "")

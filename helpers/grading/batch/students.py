"""Whose work a file is, going by its path in an export."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from helpers import content

_PLATFORMS = [
    r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_",  # Moodle
    r".+?_(?P<name>[^_]+)_[^\W\d_]+_\d{4}(-\d\d){5}",  # Blackboard, with "attempt" in any language
    r"(?P<name>[^\W\d_].*?)_(?:LATE_|late_)?(?P<id>\d{3,})_\d{3,}_",  # Canvas
]
Names = tuple[str, ...]
SECTION_SIZE = 3  # two notebooks for one lesson may well be one student's draft and final copy
_ENDINGS = r"\.ipynb|(\.json|\.txt|\.zip)$"
_MARKS_OF_A_COPY = r"\bCopy of |的副本|-Copy\d+|\(\d\d?\)|^Untitled\d*"  # from Colab, Jupyter and browsers


def class_folder(notebooks: list[PurePosixPath]) -> PurePosixPath:
    """The folder that holds everyone's work, and so is named after nobody."""
    if len({path.parent for path in notebooks}) == 1 and all(path.stem in content.lessons() for path in notebooks):
        return PurePosixPath()  # these are one student's lessons
    return PurePosixPath(posixpath.commonpath([path.parent for path in notebooks]))


def names_in(path: PurePosixPath, everyones: PurePosixPath) -> Names:
    """The name that a platform added, or else each name among the folders and the file, outermost first."""
    for part in path.parts:
        for pattern in _PLATFORMS:
            if found := re.match(pattern, part):
                number = found.groupdict().get("id")
                return (f"{found['name']} ({number})" if number else found["name"],)
    lessons = [lesson.replace("_", "[ _-]") for lesson in content.lessons()]
    not_a_name = re.compile("|".join([_ENDINGS, _MARKS_OF_A_COPY, *lessons]), re.IGNORECASE)
    parts = path.relative_to(everyones).parts if path.is_relative_to(everyones) else ()
    return tuple(filter(None, (not_a_name.sub("", part).strip(" _-“”") for part in parts)))


def sections(work: Iterable[tuple[Names, str]]) -> set[Names]:
    """The folders in which one lesson comes under several names, given each notebook's names and lesson."""
    sizes = Counter((names[:depth], lesson) for names, lesson in set(work) for depth in range(1, len(names)))
    return {folder for (folder, _), size in sizes.items() if size >= SECTION_SIZE}


def student(names: Names, sections: set[Names]) -> str:
    """The outermost name that is not a section's, after those that are. It can be ""."""
    depth = 1
    while names[:depth] in sections and depth < len(names):
        depth += 1
    return "/".join(names[:depth])

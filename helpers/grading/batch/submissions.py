"""Find the notebooks in a folder or zip, as a learning platform exports them."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from helpers import content
from helpers.errors import InputError

MAX_MEGABYTES = 100  # of one notebook, or of one student's zip
_NOT_HANDED_IN = {".ipynb_checkpoints", "__MACOSX", ".venv", "backups"}
_PLATFORM_NAMES = [
    r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_",  # Moodle
    r".+?_(?P<name>[^_]+)_attempt_\d{4}-",  # Blackboard
    r"(?P<name>[^_]*[^\W\d_][^_]*)_(?:LATE_|late_)?(?P<id>\d{3,})_\d{3,}_",  # Canvas
]


@dataclass
class Submission:
    path: PurePosixPath  # inside the folder or zip
    read: Callable[[], bytes]
    student: str = ""


def find(source: Path, zip_encoding: str = "utf-8") -> list[Submission]:
    if source.is_dir():
        files = [(PurePosixPath(f.relative_to(source).as_posix()), f) for f in source.rglob("*") if f.is_file()]
        found = [one for path, file in files for one in _within(path, _opener(file), zip_encoding)]
    elif source.suffix.lower() == ".zip":
        found = list(_in_zip(_archive(source, zip_encoding), PurePosixPath(), zip_encoding))
    else:
        found = list(_within(PurePosixPath(source.name), _opener(source), zip_encoding))
    if not found:
        raise InputError(f"{source} holds no notebooks. Name the folder or zip with the .ipynb files.")
    found.sort(key=lambda submission: submission.path)
    shared = len(PurePosixPath(posixpath.commonpath([submission.path.parent for submission in found])).parts)
    for submission in found:
        submission.student = _student(submission.path, shared)
    return found


def _opener(file: Path) -> Callable[[], IO[bytes]]:
    return lambda: file.open("rb")


def _archive(file: Path | IO[bytes], encoding: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file, metadata_encoding=encoding)
    except UnicodeDecodeError:
        raise InputError(
            f"The names in the zip are not {encoding}. Say what they are, as in --zip-encoding gbk, or unpack it."
        ) from None
    except zipfile.BadZipFile:
        raise InputError("The zip is damaged. Download it again.") from None


def _read(open_file: Callable[[], IO[bytes]]) -> bytes:
    try:
        with open_file() as file:
            data = file.read(MAX_MEGABYTES * 1_000_000 + 1)
    except Exception as error:  # a zip's member can be encrypted, cut short or oddly compressed
        raise InputError(f"The file cannot be read: {error}") from None
    if len(data) > MAX_MEGABYTES * 1_000_000:
        raise InputError(f"The file is over the limit of {MAX_MEGABYTES} MB. Clear its outputs.")
    return data


def _in_zip(archive: zipfile.ZipFile, base: PurePosixPath, encoding: str) -> Iterator[Submission]:
    for member in archive.infolist():
        if not member.is_dir():
            yield from _within(
                base / member.filename.replace("\\", "/").lstrip("/"), partial(archive.open, member), encoding
            )


def _within(path: PurePosixPath, open_file: Callable[[], IO[bytes]], encoding: str) -> Iterator[Submission]:
    """The file itself if it is a notebook, or the notebooks in it if it is a student's zip."""
    if _NOT_HANDED_IN & set(path.parts) or path.name.startswith("._"):
        return
    if re.search(r"\.ipynb(\.json|\.txt)?$", path.name, re.IGNORECASE):
        yield Submission(path, partial(_read, open_file))
    elif path.suffix.lower() == ".zip" and ".zip/" not in str(path).lower():
        try:
            yield from _in_zip(_archive(io.BytesIO(_read(open_file)), encoding), path, encoding)
        except InputError as error:
            yield Submission(path, partial(_fail, error))


def _fail(error: InputError) -> bytes:
    raise error


def _student(path: PurePosixPath, shared_folders: int) -> str:
    """The name in a platform's file name, or else the student's own folder, or else the file's name."""
    for part in path.parts:
        for pattern in _PLATFORM_NAMES:
            if found := re.match(pattern, part):
                number = found.groupdict().get("id")
                return f"{found['name']} ({number})" if number else found["name"]
    for part in [*path.parts[shared_folders:], *reversed(path.parts[:shared_folders])]:
        name = re.sub(r"\.(zip|ipynb.*)$", "", part, flags=re.IGNORECASE)
        for lesson in content.lessons():
            name = re.sub(lesson.replace("_", "[ _-]"), "", name, flags=re.IGNORECASE)
        if name := name.strip(" _-"):
            return name
    return path.name

"""Find the notebooks in a folder or zip, as a learning platform exports them."""

import io
import re
import unicodedata
import uuid
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from helpers.errors import InputError
from helpers.grading import notebooks
from helpers.grading.batch import students

MAX_MEGABYTES = 100  # of one notebook, or of one student's zip
_MAX_ZIP_DEPTH = 2
_NOT_HANDED_IN = re.compile(r"\.[^.].*|__MACOSX|backups|site-packages|Thumbs\.db|desktop\.ini")
_NOTEBOOK_OPENING = re.compile(rb'\W*"(cells|nbformat|metadata)"')
_UTF8_FLAG = 0x800
Opener = Callable[[], IO[bytes]]


@dataclass
class Submission:
    path: PurePosixPath  # inside the folder or zip
    notebook: Path | None = None  # an unpacked copy
    problem: str = ""  # why there is none
    student: str = ""


def find(source: Path, scratch: Path, zip_encoding: str = "utf-8", skip: Collection[Path] = ()) -> list[Submission]:
    """Each notebook, unpacked into `scratch`, and an entry for each student who handed in only other files."""
    found, others = [], []
    for file in sorted(_Unpacker(scratch, zip_encoding).everything(source, skip), key=lambda file: file.path):
        if file.notebook or file.problem:
            found.append(file)
        else:
            others.append(file.path)
    if not found:
        raise InputError(f"{source} holds no notebooks. Name the folder or zip with the .ipynb files.")
    everyones = students.class_folder([submission.path for submission in found])
    names = partial(students.names_in, everyones=everyones)
    sections = students.sections((names(submission.path), _lesson(submission)) for submission in found)
    for submission in found:
        submission.student = students.student(names(submission.path), sections)
    by_student = defaultdict(list)
    for path in others:
        by_student[students.student(names(path.with_name(path.stem)), sections)].append(path)
    for student in by_student.keys() - {"", *(submission.student for submission in found)}:
        problem = "No notebook was handed in, only files of other kinds. Ask for the .ipynb file."
        found.append(Submission(by_student[student][0], problem=problem, student=student))
    return sorted(found, key=lambda submission: submission.path)


def _lesson(submission: Submission) -> str:
    """The lesson that the notebook says it is, or else its file's name."""
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        if submission.notebook:
            return notebooks.declared_lesson(notebooks.read(submission.notebook)) or submission.path.name
    return submission.path.name


@dataclass
class _Unpacker:
    scratch: Path
    zip_encoding: str

    def everything(self, source: Path, skip: Collection[Path]) -> Iterator[Submission]:
        if source.is_dir():
            for file in source.rglob("*"):
                if file.is_file() and not any(map(file.is_relative_to, skip)):
                    yield from self._file(file.relative_to(source).as_posix(), _opener(file))
        elif source.suffix.lower() == ".zip":
            yield from self._zip(source)
        else:
            yield from self._file(source.name, _opener(source))

    def _zip(self, file: Path | IO[bytes], base: str = "", depth: int = 0) -> Iterator[Submission]:
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise InputError("The zip is damaged. Get it again.") from None
        with archive:
            for member in archive.infolist():
                # In a student's own zip, a garbled name does no harm.
                name = self._name(member, errors="replace" if base else "strict").replace("\\", "/").lstrip("/")
                if name and not name.endswith("/"):
                    yield from self._file(base + name, partial(archive.open, member), depth)

    def _name(self, member: zipfile.ZipInfo, errors: str) -> str:
        if member.flag_bits & _UTF8_FLAG:
            return member.filename
        try:
            return member.orig_filename.encode("cp437").decode(self.zip_encoding, errors)
        except (UnicodeError, LookupError):
            raise InputError(
                f"The names in the zip cannot be read as {self.zip_encoding}. Unpack it, or give their encoding: "
                "--zip-encoding gbk for Chinese Windows, or cp850 for Western European."
            ) from None

    def _file(self, name: str, open_file: Opener, depth: int = 0) -> Iterator[Submission]:
        path = PurePosixPath(unicodedata.normalize("NFC", name))  # macOS stores accents apart from their letters
        if any(map(_NOT_HANDED_IN.fullmatch, path.parts)):
            return
        try:
            if path.suffix.lower() == ".zip" and depth < _MAX_ZIP_DEPTH:
                yield from self._zip(io.BytesIO(_whole(open_file)), f"{path}/", depth + 1)
            # Browsers and Google Drive change a notebook's ending, or drop it.
            elif path.suffix.lower() == ".ipynb" or _NOTEBOOK_OPENING.match(_read(open_file, 100)):
                copy = self.scratch / uuid.uuid4().hex
                copy.write_bytes(_whole(open_file))
                yield Submission(path, copy)
            else:
                yield Submission(path)
        except InputError as error:
            yield Submission(path, problem=str(error))


def _opener(file: Path) -> Opener:
    return lambda: file.open("rb")


def _read(open_file: Opener, size: int) -> bytes:
    try:
        with open_file() as file:
            return file.read(size)
    except Exception as error:  # a zip's member can be encrypted, cut short or oddly compressed
        raise InputError(f"The file cannot be read: {error}") from None


def _whole(open_file: Opener) -> bytes:
    data = _read(open_file, MAX_MEGABYTES * 1_000_000 + 1)
    if len(data) > MAX_MEGABYTES * 1_000_000:
        raise InputError(f"The file is over the limit of {MAX_MEGABYTES} MB. Ask for a smaller one.")
    return data

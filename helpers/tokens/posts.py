"""Read a learner's posts from a text or CSV file."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from helpers.content import DATA
from helpers.errors import InputError
from helpers.files import read_text

MAX_MEGABYTES = 20
TEXT_COLUMNS = ("text", "post", "posts", "content", "message", "body", "tweet", "内容", "正文", "文本")
_DELIMITERS = ",;\t|"
_CODE_FENCE = re.compile(r"\s*```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)  # around a file pasted from a chat
_HEADER_WITHIN = 20  # rows; an export may put a title first


def sample_posts() -> list[str]:
    return read_posts(DATA / "posts.csv")


def read_posts(path: str | Path, column: str | None = None, encoding: str = "utf-8-sig") -> list[str]:
    """One post for each line of a .txt file, or for each row of a .csv or .tsv file. Blank ones are left out."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".txt", ".csv", ".tsv"):
        raise InputError(f"{path.name} is not a .txt, .csv or .tsv file. Save it as one of these.")
    text = read_text(path, MAX_MEGABYTES, encoding)
    text = fenced[1] if (fenced := _CODE_FENCE.fullmatch(text)) else text
    is_table = column is not None or path.suffix.lower() != ".txt"
    cells = _column(text, column, path.name) if is_table and text.strip() else text.split("\n")
    posts = [post for cell in cells if (post := cell.strip())]
    if not posts:
        raise InputError(f"{path.name} holds no posts. Put one on each line.")
    return posts


def _rows(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'the quotes in the row on line {line} do not pair up. Write a quote in a post as "".'
        ) from None


def _header(text: str, wanted: tuple[str, ...]) -> tuple[str, int, list[str]] | None:
    """The delimiter, line and names of the first row that names a wanted column."""
    found = [
        (delimiter, line, names)
        for delimiter in _DELIMITERS
        for line, row in islice(_rows(text[:100_000], delimiter, strict=False), _HEADER_WITHIN)
        if set(names := [cell.strip().casefold() for cell in row]) & set(wanted)
    ]
    # A row with several names beats a title that is just "Posts".
    return min(found, key=lambda header: (sum(map(bool, header[2])) < 2, header[1], -len(header[2])), default=None)


def _column(text: str, column: str | None, file_name: str) -> list[str]:
    wanted = (column.strip().casefold(),) if column else TEXT_COLUMNS
    if not (header := _header(text, wanted)):
        first_line = text.strip().partition("\n")[0][:80]
        raise InputError(
            f"{file_name} has no column called {wanted[0]!r}; it starts with {first_line!r}. "
            'Name the column of posts with column="…", or add a first line that says text.'
        )
    delimiter, header_line, names = header
    matches = [name for name in names if name in wanted]
    if len(matches) > 1 and matches.count("text") != 1:
        raise InputError(f'{file_name} has the columns {matches}. Give them distinct names and pass column="…".')
    if names == [wanted[0]]:
        delimiter = "\0"  # a single column has none, so its commas are text
    index = names.index("text" if "text" in matches else matches[0])
    try:
        rows = [(line, row) for line, row in _rows(text, delimiter, strict=True) if line > header_line]
        for line, row in rows:
            if any(cell.strip() for cell in row[len(names) :]):
                raise InputError(
                    f"line {line} has more cells than the header. Put quotes around a post that holds {delimiter!r}."
                )
    except InputError as error:
        raise InputError(f"In {file_name}, {error}") from None
    return [row[index] for _, row in rows if index < len(row) and [c.strip().casefold() for c in row] != names]

"""Let tiktoken read the vocabularies that ship with the course instead of downloading them."""

import tiktoken.load

from helpers.content import DATA
from helpers.errors import CourseError

FOLDER = DATA / "vocab"
OPENAI = ("o200k_base", "cl100k_base", "r50k_base")
_read_from_tiktoken = tiktoken.load.read_file_cached


def _read(blobpath: str, expected_hash: str | None = None) -> bytes:
    for name in OPENAI:
        if blobpath == f"https://openaipublic.blob.core.windows.net/encodings/{name}.tiktoken":
            data = (FOLDER / f"{name}.tiktoken").read_bytes()
            if expected_hash and not tiktoken.load.check_hash(data, expected_hash):
                raise CourseError(f"The file {name}.tiktoken in {FOLDER} is damaged. Get the course again.")
            return data
    return _read_from_tiktoken(blobpath, expected_hash)


def serve_to_tiktoken() -> None:
    # TIKTOKEN_CACHE_DIR would do the same, but it would displace a user's own cache.
    tiktoken.load.read_file_cached = _read

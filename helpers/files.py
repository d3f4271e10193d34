"""Reading users' text files, and writing files so that a crash never leaves half of one."""

import os
import uuid
from pathlib import Path

from helpers.errors import InputError


def write_whole(path: Path, text: str, mode: int = 0o666) -> None:
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_text(path: Path, max_megabytes: int, encoding: str = "utf-8-sig") -> str:
    """A user's file as text, or an error that says how to save it."""
    try:
        if path.stat().st_size > max_megabytes * 1_000_000:
            raise InputError(f"{path.name} is over the limit of {max_megabytes} MB. Use a part of it.")
        text = path.read_text(encoding=encoding)
        if "\0" in text:
            raise UnicodeError
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {encoding.removesuffix('-sig').upper()} text. "
            'Save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").'
        ) from None
    except LookupError:
        raise InputError(f'There is no encoding called {encoding!r}. Common ones are "utf-8" and "gbk".') from None
    except OSError as error:
        advice = "Check its permissions." if isinstance(error, PermissionError) else "Check the name."
        raise InputError(f"Cannot read {path.absolute()}: {error.strerror}. {advice}") from None
    return text.removeprefix("\ufeff")

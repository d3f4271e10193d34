"""Everything that a conversation leaves behind, in one SQLite file. Trimming changes what is sent, never this."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from helpers.context.history import Message, checked
from helpers.errors import CourseError, InputError
from helpers.markup import printable

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"LLMC")
_WAIT_SECONDS = 30  # for another writer
_SCHEMA = (
    "CREATE TABLE messages (conversation TEXT NOT NULL, position INTEGER NOT NULL, message TEXT NOT NULL,"
    " PRIMARY KEY (conversation, position))",
    "CREATE TABLE usage (id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, purpose TEXT NOT NULL,"
    " model TEXT NOT NULL, prompt_tokens INTEGER, completion_tokens INTEGER, at TEXT DEFAULT CURRENT_TIMESTAMP)",
    "CREATE INDEX usage_by_conversation ON usage (conversation)",
    "CREATE TABLE vectors (model TEXT NOT NULL, digest TEXT NOT NULL, vector BLOB NOT NULL,"
    " PRIMARY KEY (model, digest))",
    "CREATE TABLE summaries (digest TEXT PRIMARY KEY, summary TEXT NOT NULL)",
    "CREATE TABLE state (conversation TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,"
    " PRIMARY KEY (conversation, name))",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)


class Log:
    """Each method is one transaction on a connection of its own, so threads and processes can share the file."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
        with self._open() as database:
            is_new = self._is_new(database)
        if is_new:
            with self._open(write=True) as database:
                if self._is_new(database):  # unless another writer came first
                    for statement in _SCHEMA:
                        database.execute(statement)

    def __repr__(self) -> str:
        return f"Log({self.path.name!r})"

    def append(self, conversation: str, messages: Iterable[Any], response: Any = None) -> None:
        """Add messages, and the usage of the `response` that made them. All of it is saved, or none."""
        if isinstance(messages, (str, Mapping)):
            raise InputError("append takes a list of messages. Put a single one in brackets.")
        rows = [_json(checked(message, index)) for index, message in enumerate(messages)]
        with self._open(write=True) as database:
            query = "SELECT coalesce(max(position) + 1, 0) FROM messages WHERE conversation = ?"
            [start] = database.execute(query, [_name(conversation)]).fetchone()
            numbered = [(conversation, position, row) for position, row in enumerate(rows, start)]
            database.executemany("INSERT INTO messages VALUES (?, ?, ?)", numbered)
            if response is not None:
                _insert_usage(database, conversation, response, "chat")

    def history(self, conversation: str, start: int = 0) -> list[Message]:
        """The messages from position `start` on."""
        query = "SELECT message FROM messages WHERE conversation = ? AND position >= ? ORDER BY position"
        return [json.loads(row["message"]) for row in self._select(query, _name(conversation), start)]

    def conversations(self) -> list[str]:
        """Their names, with the one last written to at the end."""
        query = "SELECT conversation FROM messages GROUP BY conversation ORDER BY max(rowid)"
        return [row["conversation"] for row in self._select(query)]

    def record_usage(self, conversation: str, response: Any, purpose: str = "chat") -> None:
        """Save the usage of a response, or of the last chunk of a stream."""
        with self._open(write=True) as database:
            _insert_usage(database, conversation, response, purpose)

    def usage(self, conversation: str) -> list[dict[str, Any]]:
        """One row for each call, oldest first. The counts are None where the server reported none."""
        query = "SELECT purpose, model, prompt_tokens, completion_tokens FROM usage WHERE conversation = ? ORDER BY id"
        return [dict(row) for row in self._select(query, _name(conversation))]

    def save_state(self, conversation: str, name: str, value: Any) -> None:
        """Keep any JSON value that an application needs to resume the conversation."""
        self._replace("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", [(_name(conversation), name, _json(value))])

    def state(self, conversation: str, name: str, default: Any = None) -> Any:
        rows = self._select("SELECT value FROM state WHERE conversation = ? AND name = ?", _name(conversation), name)
        return json.loads(rows[0]["value"]) if rows else default

    def save_vectors(self, model: str, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [(model, _digest(text), np.asarray(vector, "<f4").tobytes()) for text, vector in vectors.items()]
        self._replace("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def vectors(self, model: str, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """The saved vector of each text that has one."""
        query = "SELECT vector FROM vectors WHERE model = ? AND digest = ?"
        with self._open() as database:
            rows = {text: database.execute(query, (model, _digest(text))).fetchone() for text in texts}
        return {text: np.frombuffer(row["vector"], "<f4") for text, row in rows.items() if row}

    def save_summary(self, digest: str, summary: str) -> None:
        self._replace("INSERT OR REPLACE INTO summaries VALUES (?, ?)", [(digest, printable(summary))])

    def summary(self, digest: str) -> str | None:
        rows = self._select("SELECT summary FROM summaries WHERE digest = ?", digest)
        return rows[0]["summary"] if rows else None

    def _select(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._open() as database:
            return database.execute(query, values).fetchall()

    def _replace(self, query: str, rows: Iterable[tuple]) -> None:
        with self._open(write=True) as database:
            database.executemany(query, rows)

    @contextmanager
    def _open(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)) as database, database:
                database.row_factory = sqlite3.Row
                # IMMEDIATE takes the lock before reading, so that two writers cannot pick the same position.
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield database
        except sqlite3.DatabaseError as error:
            raise CourseError(
                f"Cannot use {self.path} as a log: {error}. Check that its folder exists and can be written to, "
                "and that no other program holds it, or choose another file name."
            ) from None

    def _is_new(self, database: sqlite3.Connection) -> bool:
        [owner] = database.execute("PRAGMA application_id").fetchone()
        [version] = database.execute("PRAGMA user_version").fetchone()
        if not owner and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            return True
        if owner != _APPLICATION_ID:
            raise CourseError(f"{self.path} is another program's database, and was left alone. Choose another name.")
        if version != SCHEMA_VERSION:
            raise CourseError(
                f"{self.path} has schema version {version}, and this course reads version {SCHEMA_VERSION}. "
                "Update the course, or choose another file name."
            )
        return False


def _insert_usage(database: sqlite3.Connection, conversation: str, response: Any, purpose: str) -> None:
    if not hasattr(response, "usage"):
        raise InputError(f"Pass the whole response, which has a usage, not a {type(response).__name__}.")
    usage = response.usage
    counts = (usage.prompt_tokens, getattr(usage, "completion_tokens", 0)) if usage else (None, None)
    query = "INSERT INTO usage (conversation, purpose, model, prompt_tokens, completion_tokens) VALUES (?, ?, ?, ?, ?)"
    database.execute(query, (_name(conversation), purpose, response.model, *counts))


def _name(conversation: str) -> str:
    if not isinstance(conversation, str) or printable(conversation) != conversation:
        raise InputError(f'A conversation is named by text, such as "main", not by {conversation!r:.60}.')
    return conversation


def _json(value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"Only JSON values can be saved: {error}.") from None
    return text.encode(errors="backslashreplace").decode()  # a lone surrogate becomes its JSON escape


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()

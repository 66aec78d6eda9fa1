"""The diary's file: creating it, opening it, and changing it whole or not at all.

It keeps SQLite's rollback journal, so that between changes the one file is the whole diary, and
can be copied.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from collarkit_codegen.errors import CollarError

VERSION = 2
APPLICATION_ID = 0x436F6C72  # "Colr"
QUARTER_S = 900
_PATIENCE_S = 60
_PASSING = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN)


class DiaryUnavailable(CollarError):
    """The disk is full, or another program holds the diary. Trying again may work."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self._db = sqlite3.connect(path, timeout=_PATIENCE_S, isolation_level=None)
        try:
            with self.snapshot():
                is_new = self._is_new()
            if is_new:
                self._create()
        except BaseException:
            self._db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            cure = {
                sqlite3.SQLITE_BUSY: "Close the program that holds it",
                sqlite3.SQLITE_CORRUPT: "Restore it from a copy",
            }.get(code, "Check the path and the disk's free space")
            raise (DiaryUnavailable if code in _PASSING else CollarError)(
                f"The diary {self.path} cannot be used ({error}). {cure}, or give another --diary."
            ) from error

    @contextmanager
    def _change(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All that is read inside is from one moment. Writers wait for it, so keep it short."""
        with self._explained(), self._db:
            self._db.execute("BEGIN")
            yield

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    def _one(self, query: str, *values: object) -> int:
        return int(self._rows(query, *values)[0][0])

    def _run(self, script: str, **values: object) -> None:
        text = (Path(__file__).parent / "sql" / f"{script}.sql").read_text("utf-8")
        for statement in text.split(";\n"):  # executescript would end the transaction
            self._db.execute(statement, values)

    def _is_new(self) -> bool:
        """True for a file with nothing in it. Any other must be a diary of this version."""
        if not self._one("SELECT count(*) FROM sqlite_master"):
            return True
        if self._one("PRAGMA application_id") != APPLICATION_ID:
            raise CollarError(f"{self.path} is another program's database. Give another --diary.")
        if (version := self._one("PRAGMA user_version")) > VERSION:
            raise CollarError(f"{self.path} is a diary from a newer collarkit. Upgrade collarkit.")
        if version < VERSION:
            raise CollarError(
                f"{self.path} is a diary from before collarkit's first release. Give another "
                "--diary."
            )
        return False

    def _create(self) -> None:
        with self._change():
            if self._is_new():  # asked again, since another program may have got here first
                self._run("schema")
                self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {VERSION}")

"""The diary's file: creating it, upgrading it, and changing it one transaction at a time.

It uses SQLite's rollback journal rather than a write-ahead log, so that between transactions the
one file is the whole diary, and can be copied.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from collarkit_codegen.errors import CollarError

VERSION = 3
APPLICATION_ID = 0x436F6C72  # "Colr"
LONG_WAIT_S = 60.0
SHORT_WAIT_S = 0.05
_FIRST_RELEASED = 2
_TEMPORARY = (
    *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN),
)


class DiaryUnavailable(CollarError):
    """The disk is full, or another program has locked the diary. Trying again may work."""


class Database:
    def __init__(self, path: Path, wait_s: float = LONG_WAIT_S) -> None:
        """`wait_s` is how long to wait for another program's lock.

        With a short wait, a diary that is locked now is checked when it is first used instead.
        """
        self.path, self._is_ready = path, False
        with self._explained():
            self._db = sqlite3.connect(path, timeout=wait_s, isolation_level=None)
        try:
            self._prepare()
        except BaseException as error:
            if not (isinstance(error, DiaryUnavailable) and wait_s < LONG_WAIT_S):
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def wait_up_to(self, wait_s: float) -> None:
        self._db.execute(f"PRAGMA busy_timeout = {round(1000 * wait_s)}")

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
            raise (DiaryUnavailable if code in _TEMPORARY else CollarError)(
                f"The diary {self.path} cannot be used ({error}). {cure}, or give another --diary."
            ) from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self._db.in_transaction:  # the outer one commits
            yield
            return
        self._prepare()
        with self._explained(), self._db:
            self._db.execute(begin)
            yield

    def change(self) -> AbstractContextManager[None]:
        """All that is written inside is kept, or none of it."""
        return self._transaction("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        """All that is read inside is from one moment. Writers wait for it, so keep it short."""
        return self._transaction("BEGIN")

    def rows(self, query: str, *values: object) -> list[Any]:
        if self._db.in_transaction:
            return self._db.execute(query, values).fetchall()
        with self.snapshot():
            return self._db.execute(query, values).fetchall()

    def one(self, query: str, *values: object) -> Any:  # noqa: ANN401
        """The first column of the first row, or None if there is no row."""
        return next((row[0] for row in self.rows(query, *values)), None)

    def run_script(self, name: str, **values: object) -> None:
        text = (Path(__file__).parent / "sql" / f"{name}.sql").read_text("utf-8")
        for statement in text.split(";\n"):  # executescript would end the transaction
            self._db.execute(statement, values)

    def _version(self) -> int:
        """An empty file is at the version before the first script."""
        if not self.one("SELECT count(*) FROM sqlite_master"):
            return _FIRST_RELEASED - 1
        if self.one("PRAGMA application_id") != APPLICATION_ID:
            raise CollarError(f"{self.path} is another program's database. Give another --diary.")
        if (version := int(self.one("PRAGMA user_version"))) > VERSION:
            raise CollarError(f"{self.path} is a diary from a newer collarkit. Upgrade collarkit.")
        if version < _FIRST_RELEASED:
            raise CollarError(
                f"{self.path} is a diary from before collarkit's first release. Give another "
                "--diary."
            )
        return version

    def _prepare(self) -> None:
        if self._is_ready:
            return
        with self._explained():
            with self._db:
                self._db.execute("BEGIN")
                is_old = self._version() < VERSION
            try:
                if is_old:
                    self._upgrade()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_READONLY:
                    raise
                self._upgrade_a_copy()
        self._is_ready = True

    def _upgrade(self) -> None:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            # The version is read again, since another program may have upgraded it meanwhile.
            for version in range(self._version() + 1, VERSION + 1):
                self.run_script(f"version_{version}")
            self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self._db.execute(f"PRAGMA user_version = {VERSION}")
            self._after_upgrade()

    def _upgrade_a_copy(self) -> None:
        """An old diary that cannot be written, such as a backup, can still be reported on."""
        original, self._db = self._db, sqlite3.connect(":memory:", isolation_level=None)
        with closing(original):
            original.backup(self._db)
        self._upgrade()
        self._db.execute("PRAGMA query_only = 1")

    def _after_upgrade(self) -> None:
        """For the part of an upgrade that SQL cannot do. It runs in the same transaction."""

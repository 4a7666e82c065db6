"""The search index: one set of tokens for each session, in the database's own full-text index.

Neither database parses the text. `moot.search` does, so both give the same results.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

from moot.search import Lookup


class Index(ABC):
    @abstractmethod
    def create(self) -> None: ...

    @abstractmethod
    def put(self, entry: int, tokens: Iterable[str]) -> None: ...

    @abstractmethod
    def erase(self, entry: int) -> None: ...

    @abstractmethod
    def having(self, lookups: Sequence[Lookup]) -> RawSQL:
        """A query for the entries that may have all of these."""

    def drop(self) -> None:
        _run("DROP TABLE IF EXISTS history_words")


class _SQLite(Index):
    def create(self) -> None:
        options = "tokenize=ascii, detail=none, columnsize=0"
        _run(f"CREATE VIRTUAL TABLE history_words USING fts5(words, {options})")

    def put(self, entry: int, tokens: Iterable[str]) -> None:
        _run("REPLACE INTO history_words (rowid, words) VALUES (%s, %s)", entry, " ".join(tokens))

    def erase(self, entry: int) -> None:
        _run("DELETE FROM history_words WHERE rowid = %s", entry)
        # FTS5 keeps a deleted row's tokens until its segments are merged. With 10,000 sessions
        # this takes about a second.
        _run("INSERT INTO history_words (history_words) VALUES ('optimize')")

    def having(self, lookups: Sequence[Lookup]) -> RawSQL:
        query = " AND ".join(f'"{token}"{"*" * is_prefix}' for token, is_prefix in lookups)
        return RawSQL("SELECT rowid FROM history_words WHERE history_words MATCH %s", [query])


class _PostgreSQL(Index):
    # A tsvector holds under 1 MB. A session with more is marked, and every search reads it.
    _MOST_BYTES = 1_000_000
    _TOO_MANY = "'...'"

    def create(self) -> None:
        _run("CREATE TABLE history_words (id bigint PRIMARY KEY, words tsvector NOT NULL)")
        _run("CREATE INDEX history_words_gin ON history_words USING gin (words)")

    def put(self, entry: int, tokens: Iterable[str]) -> None:
        words = " ".join(f"'{token}'" for token in tokens)
        _run(
            "INSERT INTO history_words VALUES (%s, %s::tsvector) "
            "ON CONFLICT (id) DO UPDATE SET words = excluded.words",
            entry,
            words if len(words.encode()) < self._MOST_BYTES else self._TOO_MANY,
        )

    def erase(self, entry: int) -> None:
        _run("DELETE FROM history_words WHERE id = %s", entry)

    def having(self, lookups: Sequence[Lookup]) -> RawSQL:
        """The planner does not count the cost of fetching a long value from outside its row.

        So whenever the index has entries pending, it would rather read every session's words.
        """
        query = " & ".join(f"'{token}'{':*' * is_prefix}" for token, is_prefix in lookups)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL enable_seqscan = off")
            cursor.execute(
                "SELECT array_agg(id)::text FROM history_words WHERE words @@ %s::tsquery",
                [f"{query} | {self._TOO_MANY}"],
            )
            return RawSQL("SELECT unnest(%s::bigint[])", cursor.fetchone())


def index() -> Index:
    return _PostgreSQL() if connection.vendor == "postgresql" else _SQLite()


def _run(sql: str, *parameters: int | str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)

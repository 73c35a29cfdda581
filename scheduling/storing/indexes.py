"""Fill an empty table first and index it afterwards. One sort is several times quicker than a search for each row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Those that no constraint depends on, each with the statement that makes it.
INDEXES = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE tbl_name = %s AND sql LIKE 'CREATE INDEX%%'",
    "postgresql": (
        "SELECT relname, pg_get_indexdef(indexrelid) FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid "
        "WHERE indrelid = %s::regclass AND NOT indisunique"
    ),
}
FOREIGN_KEYS = (
    "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint "
    "WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])"
)


@contextmanager
def built_afterwards(database: Any, table: str) -> Iterator[None]:
    """Inside a transaction, whose failure puts them back. On PostgreSQL, the table's readers wait for its end."""
    with database.cursor() as cursor:
        cursor.execute(INDEXES[database.vendor], [table])
        indexes = cursor.fetchall()
        for name, _statement in indexes:
            cursor.execute(f"DROP INDEX {database.ops.quote_name(name)}")
        yield
        if database.vendor == "postgresql":  # which indexes no table that has checks pending
            database.check_constraints()
        for _name, statement in indexes:
            cursor.execute(statement)


@contextmanager
def checked_afterwards(database: Any, tables: list[str]) -> Iterator[None]:
    """The same for foreign keys. PostgreSQL checks a new one with a join, and an existing one row by row."""
    if database.vendor != "postgresql":
        yield
        return
    with database.cursor() as cursor:
        cursor.execute(FOREIGN_KEYS, [tables])
        keys = cursor.fetchall()
        for table, name, _definition in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        for table, name, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")

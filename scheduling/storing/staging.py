"""Gather many changes in temporary tables, then make them all at once.

Temporary tables take no lock that anybody else needs and vanish with a killed process, so the database is
held only for the few statements that copy them into place.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
from django.core.management.color import no_style
from django.db import DatabaseError, InterfaceError, connection
from django.db.models import Model

from scheduling.models import Change
from scheduling.models.records import Record
from scheduling.storing.indexes import built_afterwards
from scheduling.storing.loading import load

BATCH_ROWS, ANALYSE_AFTER_ROWS, HISTORY_ROWS = 50_000, 1_000, 10_000
quote = connection.ops.quote_name


@dataclass(frozen=True)
class _Table:
    model: type[Model]
    columns: tuple[str, ...]
    is_update: bool = False
    on_conflict: str = ""


class Staging:
    def __init__(self) -> None:
        self.tables: dict[_Table, str] = {}
        self._rows = Counter[_Table]()

    def insert(self, model: type[Model], rows: pd.DataFrame) -> None:
        self._stage(_Table(model, tuple(rows.columns)), rows)

    def upsert(self, model: type[Model], rows: pd.DataFrame, by: Sequence[str], replacing: Sequence[str]) -> None:
        """A row that is already there, going `by` these columns, only has some of its others replaced."""
        settings = ", ".join(f"{column} = excluded.{column}" for column in map(quote, replacing))
        on_conflict = f"ON CONFLICT ({', '.join(map(quote, by))}) DO UPDATE SET {settings}"
        self._stage(_Table(model, tuple(rows.columns), on_conflict=on_conflict), rows)

    def update(self, model: type[Model], rows: pd.DataFrame) -> None:
        self._stage(_Table(model, tuple(rows.columns), is_update=True), rows)

    def change(self, model: type[Model], before: pd.DataFrame, after: pd.DataFrame, upload_id: int) -> pd.Series:
        """Update the rows that differ, keeping what they were for an undo. Tells which they are."""
        differs = (before.notna() != after.notna()) | (before != after).fillna(False) & after.notna()
        changed = differs.any(axis=1).astype(bool)
        if changed.any():
            self.update(model, after[changed])
            as_json = before[changed].to_json(orient="records", lines=True).split("\n")[:-1]
            log = {
                "upload_id": upload_id,
                "table": model._meta.label,
                "row_id": before["id"][changed],
                "before": as_json,
            }
            self.insert(Change, pd.DataFrame(log))
        return changed

    def publish(self) -> None:
        """Call inside a transaction."""
        with connection.cursor() as cursor:
            for table, name in self.tables.items():
                target, columns = quote(table.model._meta.db_table), [quote(column) for column in table.columns]
                if table.is_update:
                    settings = ", ".join(f"{column} = staged.{column}" for column in columns if column != quote("id"))
                    cursor.execute(
                        f"UPDATE {target} SET {settings} FROM {name} AS staged WHERE {target}.id = staged.id"
                    )
                else:
                    listed = ", ".join(columns)
                    selected = f"SELECT {listed} FROM {name} WHERE TRUE ORDER BY rowid"
                    with self._indexing(table):
                        cursor.execute(f"INSERT INTO {target} ({listed}) {selected} {table.on_conflict}")
                if (
                    connection.vendor == "postgresql"
                    and self._rows[table] >= ANALYSE_AFTER_ROWS
                    and not table.on_conflict
                ):
                    cursor.execute(f"ANALYZE {target}")  # or the next minute's queries are planned for the old size
            numbered = {table.model for table in self.tables if "id" in table.columns and not table.is_update}
            for statement in connection.ops.sequence_reset_sql(no_style(), list(numbered)):
                cursor.execute(statement)

    def _indexing(self, table: _Table) -> AbstractContextManager[None]:
        """Only for a first history, which nobody is working from yet. Locking a second table could deadlock."""
        is_history = issubclass(table.model, Record) and self._rows[table] >= HISTORY_ROWS
        if is_history and not table.model._default_manager.exists():
            return built_afterwards(connection, table.model._meta.db_table)
        return nullcontext()

    def _stage(self, table: _Table, rows: pd.DataFrame) -> None:
        if rows.empty:
            return
        self._rows[table] += len(rows)
        columns = ", ".join(map(quote, table.columns))
        with connection.cursor() as cursor:
            if table not in self.tables:
                name = self.tables[table] = f"staged_{len(self.tables)}"
                source = quote(table.model._meta.db_table)
                cursor.execute(f"CREATE TEMPORARY TABLE {name} AS SELECT {columns} FROM {source} LIMIT 0")
                if connection.vendor == "postgresql":  # which keeps no order of rows, and a model depends on it
                    cursor.execute(f"ALTER TABLE {name} ADD COLUMN rowid bigserial")
            for start in range(0, len(rows), BATCH_ROWS):
                batch = pa.Table.from_pandas(rows.iloc[start : start + BATCH_ROWS], preserve_index=False)
                load(cursor, self.tables[table], batch)


@contextmanager
def staging() -> Iterator[Staging]:
    staged = Staging()
    try:
        yield staged
    finally:
        with suppress(DatabaseError, InterfaceError), connection.cursor() as cursor:
            for name in staged.tables.values():
                cursor.execute(f"DROP TABLE IF EXISTS {name}")


def new_ids(model: type[Model], count: int) -> range:
    """For rows that others must point to before they exist. Only imports add such rows, one import at a time."""
    # From the sequence and not the rows, so that an id that the audit log names is never given out again.
    query = {
        "sqlite": "SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
    }[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(query, [model._meta.db_table])
        last = cursor.fetchone()[0] or 0
    return range(last + 1, last + 1 + count)

"""Each database's quickest way to take in many rows."""

import io
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.csv
from django.db import DatabaseError


def load(cursor: Any, table: str, batch: pa.Table) -> None:
    """`table` is already quoted."""
    if cursor.db.vendor == "postgresql":
        _copy(cursor, table, batch)
    else:
        # Python is slow to hand SQLite a null, and many columns hold nothing else.
        _insert(cursor, table, batch.select([at for at, one in enumerate(batch.columns) if one.null_count < len(one)]))


def _copy(cursor: Any, table: str, batch: pa.Table) -> None:
    text = io.BytesIO()
    pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
    text.seek(0)
    with cursor.db.wrap_database_errors:
        cursor.copy_expert(f"COPY {_into(cursor, table, batch)} FROM STDIN WITH (FORMAT csv)", text)


def _insert(cursor: Any, table: str, batch: pa.Table) -> None:
    cursor.execute("SAVEPOINT loading")  # a transaction of Django's would take the main database's write lock
    try:
        values, places = zip(*(column.to_pylist() for column in batch.columns), strict=True), ["%s"] * batch.num_columns
        cursor.executemany(f"INSERT INTO {_into(cursor, table, batch)} VALUES ({', '.join(places)})", values)
    finally:
        with suppress(DatabaseError):  # a full disk has already ended the transaction
            cursor.execute("RELEASE loading")


def _into(cursor: Any, table: str, batch: pa.Table) -> str:
    return f"{table} ({', '.join(map(cursor.db.ops.quote_name, batch.column_names))})"

"""Copy one table between databases of either kind. In SQL, because saving through a model would stamp new times."""

from itertools import islice
from typing import Any

import pyarrow as pa
from django.db import connections, models
from django.db.models.functions import Cast

from scheduling.garbage import without_collecting
from scheduling.storing.loading import load

ROWS_A_BATCH, BLOBS_A_BATCH = 10_000, 2
# Making an object of each value is most of the cost, so only those that the databases write differently get one.
SAME_AS_TEXT = ("DateField", "TimeField", "JSONField")
WRITTEN_DIFFERENTLY = ("DateTimeField", "UUIDField", "BinaryField")


def copy_rows(model: type[models.Model], source: str, target: str) -> None:
    """If both are SQLite, the source must be attached to the target under its own name."""
    into = connections[target]
    fields: list[Any] = [field for field in model._meta.local_fields if field.concrete]
    names = ", ".join(into.ops.quote_name(field.column) for field in fields)
    name = into.ops.quote_name(model._meta.db_table)
    if into.vendor == connections[source].vendor == "sqlite":
        into.cursor().execute(f"INSERT INTO main.{name} ({names}) SELECT {names} FROM {source}.{name}")
        return
    has_blobs = any(isinstance(field, models.BinaryField) for field in fields)
    size = BLOBS_A_BATCH if has_blobs else ROWS_A_BATCH
    rows = model._base_manager.using(source).order_by().values_list(*map(_read_as, fields)).iterator(size)
    with into.cursor() as cursor, without_collecting():
        while batch := list(islice(rows, size)):
            columns = [_for(into, *pair) for pair in zip(fields, zip(*batch, strict=True), strict=True)]
            if into.vendor == "postgresql" and not has_blobs:
                load(cursor, name, pa.table(columns, [field.column for field in fields]))
            else:
                statement = f"INSERT INTO {name} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
                cursor.executemany(statement, list(zip(*columns, strict=True)))


def _read_as(field: Any) -> Any:
    return Cast(field.attname, models.TextField()) if field.get_internal_type() in SAME_AS_TEXT else field.attname


def _for(database: Any, field: Any, values: tuple[Any, ...]) -> list[Any]:
    if field.get_internal_type() not in WRITTEN_DIFFERENTLY:
        return list(values)
    if isinstance(field, models.UUIDField):  # both take this form
        return [value and value.hex for value in values]
    return [value if value is None else field.get_db_prep_save(value, database) for value in values]

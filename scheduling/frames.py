"""Query results as DataFrames, without making a Python object of each row."""

from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.models import F, QuerySet
from django.db.models.functions import Cast

from scheduling.garbage import without_collecting

BATCH_ROWS = 50_000
TYPES = {
    models.BooleanField: "boolean",
    models.IntegerField: "Int64",
    models.ForeignKey: "Int64",
    models.FloatField: "float64",
}
PARSED_AS = {"boolean": pa.bool_(), "Int64": pa.int64(), "float64": pa.float64()}
READ_AS_TEXT = (models.DateField, models.TimeField, models.JSONField)


def read_frame(rows: QuerySet[Any], *names: str, **renamed: str) -> pd.DataFrame:
    """Dates, times and JSON come as their text."""
    paths = {name: name for name in names} | renamed
    fields = _fields(rows, paths)
    columns = [
        Cast(paths[name], models.TextField()) if isinstance(field, READ_AS_TEXT) else F(paths[name])
        for name, field in fields.items()
    ]
    types = {name: dtype_of(field) for name, field in fields.items()}
    batches = []
    with suppress(EmptyResultSet), without_collecting(), connection.chunked_cursor() as cursor:
        cursor.execute(*rows.values_list(*columns).query.sql_with_params())
        while batch := cursor.fetchmany(BATCH_ROWS):
            table = pa.table([pa.array(column) for column in zip(*batch, strict=True)], list(paths))
            batches.append(table.to_pandas().astype(types))
    return pd.concat(batches or [pd.DataFrame(columns=list(paths)).astype(types)], ignore_index=True)


def read_plain(rows: QuerySet[Any], *names: str) -> pd.DataFrame:
    """`read_frame` in no order, for values that never hold a comma. Each column comes as one text, which is quicker."""
    paths = {name: name for name in names}
    texts = rows.aggregate(**{f"joined_{name}": _Joined(name) for name in names}).values()
    columns = {}
    for (name, field), text in zip(_fields(rows, paths).items(), texts, strict=True):
        values = pc.split_pattern(pa.array([text], pa.large_string()), ",").flatten()
        values, dtype = pc.if_else(pc.equal(values, ""), None, values), dtype_of(field)
        columns[name] = values.cast(PARSED_AS.get(dtype, values.type)).to_pandas().astype(dtype)
    return pd.DataFrame(columns, copy=False)


class _Joined(models.Aggregate):
    template = "STRING_AGG(COALESCE((%(expressions)s)::text, ''), ',')"
    output_field = models.TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(COALESCE(%(expressions)s, ''))", **context)


def _fields(rows: QuerySet[Any], paths: dict[str, str]) -> dict[str, Any]:
    return {name: rows.query.chain().resolve_ref(path).output_field for name, path in paths.items()}


def read_rows(model: type[models.Model], ids: pd.Series) -> pd.DataFrame:
    """Every column of these rows, in this order."""
    names = [field.attname for field in model._meta.concrete_fields]
    rows = read_frame(model._default_manager.filter(pk__among=ids.tolist()), *names)
    return rows.set_index("id", drop=False).loc[ids].set_axis(ids.index)


def look_up(keys: pd.Series, table: pd.DataFrame, by: str, column: str) -> pd.Series:
    """Each key's value in the table, or NaN. In Arrow, because pandas would make an object of every text."""
    position = pc.index_in(pa.array(keys), pa.array(table[by]))
    return pd.Series(table[column].array.take(position.fill_null(-1).to_numpy(), allow_fill=True), keys.index)


def dtype_of(field: Any) -> Any:
    return next((dtype for kind, dtype in TYPES.items() if isinstance(field, kind)), "str")

"""Stored text as the types that `prediction` takes."""

import json
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from hospital.text import fold, squash
from prediction.arrays import Floats


def by_row_id(rows: pd.DataFrame) -> pd.DataFrame:
    """With each of the `extras` as a column. A row that names no patient stands for one of its own."""
    rows = rows.assign(patient=rows["patient"].fillna(-rows["id"])).astype({"id": int, "patient": int})
    rows = rows.set_index("id").sort_index()
    codes, distinct = pd.factorize(rows.pop("extras"))
    values = pd.DataFrame([json.loads(text) for text in distinct], dtype="str")
    return rows.assign(
        **{name: _category(values[name].str.lower(), codes, rows.index) for name in sorted(values.columns)}
    )


def moments(text: pd.Series) -> pd.Series:
    return text.astype("timestamp[s][pyarrow]").astype("datetime64[s]")


def minutes(times: pd.Series) -> Floats:
    """Since midnight."""
    codes, distinct = pd.factorize(times)
    since_midnight = moments("1970-01-01 " + pd.Series(distinct, dtype="str")) - pd.Timestamp(0)
    return np.append(since_midnight.dt.total_seconds() / 60, np.nan)[codes]


def hours(times: pd.Series) -> pd.Series:
    whole, rest = np.divmod(np.floor(minutes(times)), 60)
    return pd.Series(whole + rest / 60, times.index)


def ages(age: pd.Series, born: pd.Series, date: pd.Series) -> pd.Series:
    return age.fillna((date - moments(born)).dt.days / 365.25)


def one_spelling(text: pd.Series, plain: Callable[[str], str] = fold) -> pd.Series:
    codes, spellings = pd.factorize(text)
    return _category([plain(spelling) or spelling for spelling in spellings], codes, text.index)


def named(ids: pd.Series, names: dict[int, str]) -> pd.Series:
    codes, distinct = pd.factorize(ids)
    return _category([names.get(pk) for pk in distinct], codes, ids.index)


def diagnoses(text: pd.Series) -> pd.Series:
    """I50.9 and i509 are one code."""
    return one_spelling(text, lambda spelling: squash(spelling).upper())


def _category(values: Sequence[str | None] | pd.Series, codes: np.ndarray, index: pd.Index) -> pd.Series:
    return pd.Series(pd.Categorical(pd.Series(values, dtype="str")).take(codes, allow_fill=True), index)

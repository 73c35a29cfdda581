"""How the columns of a frame of records or features are named and typed."""

import numpy as np
import pandas as pd

from prediction.arrays import Floats

# These start the names of the further columns that a hospital maps.
PREDICTOR = "predictor:"
AUDIT_GROUP = "audit_group:"
# A rarer level teaches nothing, and could be a name or an id in a column mapped by mistake.
SMALLEST_LEVEL = 20
MOST_NUMBERS_AS_LEVELS = 5


def is_category(column: pd.Series) -> bool:
    """A predictor arrives as text, and counts as a number where nearly all of its many values are numbers."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return False
    if not str(column.name).startswith(PREDICTOR):
        return True
    values = _levels_as_numbers(column.cat.remove_unused_categories())
    return len(values) <= MOST_NUMBERS_AS_LEVELS or bool(np.isnan(values).mean() > 0.2)


def numbers(frame: pd.DataFrame, name: str) -> Floats:
    """The column as numbers: NaN where a value is not one, and throughout if the frame lacks it."""
    if name not in frame:
        return np.full(len(frame), np.nan, np.float32)
    column = frame[name]
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.append(_levels_as_numbers(column), np.nan)[column.cat.codes].astype(np.float32)
    return column.to_numpy(np.float32, na_value=np.nan)


def _levels_as_numbers(column: pd.Series) -> Floats:
    text = pd.Series(column.cat.categories.astype(str)).str.replace(",", ".")
    values = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.abs(values) < 1e30, values, np.nan)

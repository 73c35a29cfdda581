"""Totals over the events that came strictly before a moment, for many keys at once."""

import numpy as np
import pandas as pd

from prediction.arrays import Floats, Ints, Mask

SPAN = 2**35  # seconds: 500 years either side of 1970, so that a key and a moment share one integer


def combine(*columns: pd.Series | Ints) -> Ints:
    """One integer for each distinct combination of the columns' values."""
    keys: Ints = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        keys = pd.factorize(keys * len(levels) + codes)[0]
    return keys


class Timeline:
    """The rows where `events` is true, ready to be asked about for each of the `asked` keys."""

    def __init__(self, keys: Ints, moments: Ints, events: Mask, asked: Ints) -> None:
        rows = np.flatnonzero(events)
        stamps = keys[rows] * SPAN + moments[rows]
        order = np.argsort(stamps, kind="stable")
        self._rows, self._stamps = rows[order], stamps[order]
        self._asked_order = np.argsort(_narrow(asked), kind="stable")  # searching in order is several times quicker
        self._origin = asked[self._asked_order] * SPAN
        self._first = self._end(np.full(len(asked), -SPAN // 2))

    def count(self, before: Ints) -> Ints:
        return self._end(before) - self._first

    def total(self, values: Floats | Ints | Mask, before: Ints) -> Floats:
        running = np.concatenate([[0.0], np.cumsum(values[self._rows], dtype=float)])
        return running[self._end(before)] - running[self._first]

    def latest(self, values: Floats | Ints | Mask, before: Ints) -> Floats:
        """The value at the last event, or NaN where there was none."""
        end = self._end(before)
        padded = np.concatenate([[np.nan], values[self._rows]])
        return np.where(end > self._first, padded[end], np.nan)

    def _end(self, before: Ints) -> Ints:
        end = np.empty(len(before), np.intp)
        end[self._asked_order] = np.searchsorted(self._stamps, self._origin + before[self._asked_order])
        return end


def _narrow(keys: Ints) -> Ints:
    """NumPy sorts integers of up to 16 bits in linear time."""
    return keys.astype(np.min_scalar_type(keys.max(initial=0)))

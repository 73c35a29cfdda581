"""Totals over the events that came strictly before a moment, for many keys at once."""

from copy import copy

import numpy as np
import pandas as pd

from prediction.arrays import Floats, Ints, Mask

SPAN = 2**35  # seconds: 500 years either side of 1970, so that a key and a moment share one integer


def combine(*columns: pd.Series | Ints) -> Ints:
    """One integer for each distinct combination of the columns' values, counting from 0."""
    keys: Ints = pd.factorize(columns[0], use_na_sentinel=False)[0]
    for column in columns[1:]:
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        keys = pd.factorize(keys * len(levels) + codes)[0]
    return keys


class Timeline:
    """The rows where `events` is true, ready to be asked about for each of the `asked` keys."""

    def __init__(self, keys: Ints, moments: Ints, events: Mask, asked: Ints) -> None:
        rows = np.flatnonzero(events & np.isin(keys, asked))
        stamps = keys[rows] * SPAN + moments[rows]
        order = np.argsort(stamps, kind="stable")
        self._rows, self._stamps = rows[order], stamps[order]
        self._asked_order = np.argsort(_narrow(asked), kind="stable")  # searching in order is several times quicker
        self._origin = asked[self._asked_order] * SPAN
        self._first = self._start()

    def only(self, events: Mask) -> "Timeline":
        """Some of its events, without sorting again."""
        part, kept = copy(self), np.flatnonzero(events[self._rows])
        part._rows, part._stamps = self._rows[kept], self._stamps[kept]
        part._first = part._start()
        return part

    def count(self, before: Ints) -> Ints:
        return self._end(before) - self._first

    def total(self, values: Floats | Ints | Mask, before: Ints) -> Floats:
        running = np.concatenate([[0.0], np.cumsum(values[self._rows], dtype=float)])
        return running[self._end(before)] - running[self._first]

    def latest(self, values: Floats | Ints | Mask, before: Ints) -> Floats:
        """The value at the last event, or NaN where there was none."""
        end = self._end(before)
        found, has_any = np.full(len(end), np.nan), end > self._first
        found[has_any] = values[self._rows[end[has_any] - 1]]
        return found

    def _start(self) -> Ints:
        return self._end(np.full(len(self._origin), -SPAN // 2))

    def _end(self, before: Ints) -> Ints:
        end = np.empty(len(before), np.intp)
        end[self._asked_order] = np.searchsorted(self._stamps, self._origin + before[self._asked_order])
        return end


def _narrow(keys: Ints) -> Ints:
    """NumPy sorts integers of up to 16 bits in linear time."""
    return keys.astype(np.min_scalar_type(keys.max(initial=0)))

"""How good a ranking or a call list is."""

from dataclasses import dataclass
from math import erfc, sqrt
from typing import Self

import numpy as np
from scipy.stats import rankdata

from prediction.arrays import Floats, Ints, Mask

Z_95 = 1.959964
CLASSES = 3


@dataclass(frozen=True)
class Confusion:
    """A list against what happened, with the cost-effectiveness measures of Dunstan et al. (2023)."""

    tp: float
    fp: float
    fn: float
    tn: float

    @classmethod
    def of(cls, outcome: Mask, flagged: Mask) -> Self:
        tn, fp, fn, tp = np.bincount(2 * outcome.astype(int) + flagged.astype(int), minlength=4).tolist()
        return cls(tp, fp, fn, tn)

    @classmethod
    def of_top(cls, outcome: Mask, score: Floats, share: float) -> Self:
        """Of the top `share` of a ranking. Rows tied at the cut count in part, so order cannot matter."""
        length = share * len(score)
        cut = np.sort(score)[-max(int(np.ceil(length)), 1)]
        above, tied = score > cut, score == cut
        tp = float(outcome[above].sum() + outcome[tied].mean() * (length - above.sum()))
        events = float(outcome.sum())
        return cls(tp, length - tp, events - tp, len(score) - length - (events - tp))

    @property
    def p_c(self) -> float:
        """The share of appointments called."""
        return _ratio(self.tp + self.fp, self.tp + self.fp + self.fn + self.tn)

    @property
    def p_r(self) -> float:
        """The share of no-shows reached: the recall."""
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def precision(self) -> float:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def balanced_accuracy(self) -> float:
        return (self.p_r + 1 - self.type_1_error) / 2

    @property
    def m1(self) -> float:
        return _ratio(self.p_r, self.p_c)

    @property
    def m2(self) -> float:
        return self.p_r * (1 - self.p_c)

    @property
    def type_1_error(self) -> float:
        return _ratio(self.fp, self.fp + self.tn)

    @property
    def type_2_error(self) -> float:
        return _ratio(self.fn, self.fn + self.tp)

    @property
    def geometric_mean(self) -> float:
        return sqrt(self.p_r * (1 - self.type_1_error))

    @property
    def mcc(self) -> float:
        margins = (self.tp + self.fp) * (self.tp + self.fn) * (self.tn + self.fp) * (self.tn + self.fn)
        return _ratio(self.tp * self.tn - self.fp * self.fn, sqrt(max(margins, 0)))


@dataclass(frozen=True)
class ClassConfusion:
    """A row for each class that happened, and a column for each that was predicted."""

    matrix: Ints

    @classmethod
    def of(cls, classes: Ints, said: Ints) -> Self:
        return cls(np.bincount(CLASSES * classes + said, minlength=CLASSES**2).reshape(CLASSES, CLASSES))

    def against_rest(self, one: int) -> Confusion:
        tp, said, happened = int(self.matrix[one, one]), int(self.matrix[:, one].sum()), int(self.matrix[one].sum())
        return Confusion(tp, said - tp, happened - tp, int(self.matrix.sum()) - said - happened + tp)

    def macro(self, measure: str) -> float:
        return self._mean(measure, self.matrix.sum(axis=1) > 0)

    def weighted(self, measure: str) -> float:
        return self._mean(measure, self.matrix.sum(axis=1))

    def _mean(self, measure: str, weights: Ints | Mask) -> float:
        return float(np.average([getattr(self.against_rest(one), measure) for one in range(CLASSES)], weights=weights))


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # standard error

    @property
    def low(self) -> float:
        return self.value - Z_95 * self.error

    @property
    def high(self) -> float:
        return self.value + Z_95 * self.error

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of zero."""
        return erfc(abs(self.value) / self.error / sqrt(2)) if self.error else float(not self.value)


@dataclass(frozen=True)
class Placements:
    """For each event, the share of the rest that it outranks; for the rest, the share of events above them.

    Their mean is the AUC, their spread gives DeLong's standard error, and two rankings' difference gives his test.
    """

    events: Floats
    rest: Floats

    @classmethod
    def of(cls, outcome: Mask, score: Floats) -> Self:
        ranks = rankdata(score.astype(float))
        events, rest = ranks[outcome], ranks[~outcome]
        return cls((events - rankdata(events)) / len(rest), 1 - (rest - rankdata(rest)) / len(events))

    def __sub__(self, other: "Placements") -> "Placements":
        return Placements(self.events - other.events, self.rest - other.rest)

    @property
    def estimate(self) -> Estimate:
        variance = self.events.var(ddof=1) / len(self.events) + self.rest.var(ddof=1) / len(self.rest)
        return Estimate(float(self.events.mean()), sqrt(variance))


def can_be_judged(outcome: Mask, least: int = 2) -> bool:
    return bool(least <= outcome.sum() <= len(outcome) - least)


def auc(outcome: Mask, score: Floats) -> Estimate:
    return Placements.of(outcome, score).estimate


def auc_gain(outcome: Mask, score: Floats, other: Floats) -> Estimate:
    """How far `score` is ahead of `other` on the same rows."""
    return (Placements.of(outcome, score) - Placements.of(outcome, other)).estimate


def calibration_groups(outcome: Mask, risk: Floats) -> list[tuple[float, float]]:
    """Predicted and observed rate in ten equal groups, lowest risk first."""
    groups = np.array_split(np.argsort(risk, kind="stable"), min(10, len(risk)))
    return [(float(risk[rows].mean()), float(outcome[rows].mean())) for rows in groups]


def calibration_error(outcome: Mask, risk: Floats) -> float:
    return float(np.mean([abs(predicted - observed) for predicted, observed in calibration_groups(outcome, risk)]))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0

"""The pieces of a training run that can be fitted apart: the whole hospital, and each specialty."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from prediction.algorithms import Estimator
from prediction.arrays import Floats, Ints, Mask
from prediction.catalogue import STUDY_GRIDS, Grid

HOSPITAL = ""  # the name of the part, and of the model, that serves every specialty without its own
# Rows are in date order and fall into four periods. The last is held out for the report.
START, FIRST_FOLD, SECOND_FOLD, HELD_OUT, END = range(5)
PERIOD_SHARES = (0.5, 0.65, 0.8)
# A model is fitted twice: without the held-out period, to be judged, and with it, to be used.
TRIAL, FINAL = HELD_OUT, END
RECENT_DAYS, RECENT_ROWS = 28, (2_000, 20_000)


@dataclass(frozen=True)
class Settings:
    method: str = "default"
    seed: int = 0
    error_ratio: float = 1.5
    list_share: float = 0.2  # the one list length at which candidates' m1 is compared
    grids: dict[str, Grid] = field(default_factory=lambda: STUDY_GRIDS)


@dataclass(frozen=True)
class Part:
    name: str
    matrix: Floats
    outcome: Mask
    period: Ints
    recent: dict[int, Mask]  # for TRIAL and FINAL, the latest rows trained on
    helped: Floats  # the matrix of recent rows that are not learnt from, because somebody acted on them

    def before(self, period: int, most: int | None = None) -> slice:
        stop = int(np.searchsorted(self.period, period))
        return slice(max(stop - most, 0) if most else 0, stop)

    def during(self, period: int) -> slice:
        return slice(self.before(period).stop, self.before(period + 1).stop)


@dataclass
class Candidate:
    """One algorithm's result. A failure is a result too."""

    algorithm: str
    parameters: dict[str, Any] = field(default_factory=dict)
    fate: str = "dropped"  # or "finalist", "chosen", "failed"
    seconds: float = 0.0
    failure: str = ""
    held_out: dict[str, float] | None = None


@dataclass
class Component:
    """A chosen algorithm's scores over its part's rows, NaN where it gave none."""

    algorithm: str
    unseen: Floats  # from fits that had not seen the row
    recent: dict[int, Floats]  # from the TRIAL and FINAL fits, on their recent rows
    helped: Floats  # from the FINAL fit
    importance: dict[str, float] = field(default_factory=dict)


@dataclass
class PartFit:
    candidates: list[Candidate]
    components: dict[str, Component] = field(default_factory=dict)
    estimators: dict[str, Estimator] = field(default_factory=dict)  # each component's FINAL fit


def split_into_periods(days: Ints) -> Ints:
    """No day is split, and every period has at least one."""
    distinct = np.unique(days)
    starts: list[int] = []
    for number, share in enumerate(PERIOD_SHARES):
        wanted = int(np.searchsorted(distinct, days[int(share * len(days))]))
        starts.append(min(max(wanted, starts[-1] + 1 if starts else 1), len(distinct) - len(PERIOD_SHARES) + number))
    return np.searchsorted(distinct[starts], days, side="right")


def recent_rows(days: Ints, period: Ints, stage: int) -> Mask:
    stop = int(np.searchsorted(period, stage))
    in_window = stop - np.searchsorted(days, days[stop - 1] - RECENT_DAYS, side="right")
    recent = np.zeros(len(days), bool)
    recent[max(stop - int(np.clip(in_window, *RECENT_ROWS)), 0) : stop] = True
    return recent

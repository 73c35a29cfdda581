"""A day's appointments in their clinic sessions."""

from dataclasses import dataclass, field
from datetime import time
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from hospital.text import fold
from prediction.arrays import Floats
from prediction.session import three_chances

NOON, AFTER_LUNCH, LUNCH_MINUTES, BREAK_MINUTES = 12 * 60, 14 * 60, 30, 180
USUAL_MINUTES, LONGEST_USUAL_MINUTES = 20, 60


class Booking(NamedTuple):
    """As much of an appointment as a session needs. A large hospital has thousands in a day."""

    pk: int
    specialty: str | None
    provider: str | None
    time: time
    duration_minutes: float | None
    no_show_risk: float
    late_risk: float

    @property
    def start(self) -> int:
        return 60 * self.time.hour + self.time.minute


@dataclass
class ClinicSession:
    """One clinician's appointments between breaks."""

    bookings: list[Booking] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)

    @property
    def first(self) -> Booking:
        return self.bookings[0]

    @property
    def starts(self) -> list[int]:
        return [one.start for one in self.bookings]

    @property
    def ends_at(self) -> time:
        end = max(start + length for start, length in zip(self.starts, self.lengths, strict=True))
        return time(*divmod(round(end) % 1440, 60))

    @property
    def chances(self) -> Floats:
        return three_chances(*np.array([(one.no_show_risk, one.late_risk) for one in self.bookings]).T)

    @cached_property
    def expected(self) -> list[float]:
        return list(self.chances.sum(axis=0))


def sessions_of(scored: QuerySet[Any]) -> list[ClinicSession]:
    """Of a day's appointments from `day.scored`."""
    columns = ("pk", "specialty__name", *Booking._fields[2:])
    bookings = [Booking(*row) for row in scored.exclude(time=None).values_list(*columns)]
    folded = {name: fold(name or "") for name in {one.provider for one in bookings}}

    def clinician(one: Booking) -> tuple[str, str]:
        return one.specialty or "", folded[one.provider]

    by_clinician = groupby(sorted(bookings, key=clinician), clinician)
    return [session for _, own in by_clinician for session in _between_breaks(list(own))]


def _between_breaks(bookings: list[Booking]) -> list[ClinicSession]:
    """An appointment with no length is taken to last the usual gap between its clinician's bookings."""
    gaps = (later.start - earlier.start for earlier, later in pairwise(bookings))
    usual = median([gap for gap in gaps if 0 < gap <= LONGEST_USUAL_MINUTES] or [USUAL_MINUTES])
    found: list[ClinicSession] = []
    free_from = -np.inf
    for one in bookings:
        if one.start - free_from >= BREAK_MINUTES or _is_lunch(found[-1].first.start, free_from, one.start):
            found.append(ClinicSession())
        found[-1].bookings.append(one)
        found[-1].lengths.append(one.duration_minutes or usual)
        free_from = max(free_from, one.start + found[-1].lengths[-1])
    return found


def _is_lunch(opened: float, free_from: float, next_start: float) -> bool:
    return opened < NOON < next_start and free_from < AFTER_LUNCH and next_start - free_from >= LUNCH_MINUTES

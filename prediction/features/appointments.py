"""What was known about each appointment when its call list was made.

List time is the start of the calling day, or the moment of booking if that is later. Outcomes count from
earlier days. Other bookings count once made, whatever became of them, because files do not say when a
cancellation happened.
"""

from itertools import chain

import numpy as np
import pandas as pd

from prediction.arrays import Floats, Ints, Mask
from prediction.calendar import WorkingDays
from prediction.catalogue import GRACE_MINUTES
from prediction.columns import numbers
from prediction.features.building import DAY, Columns, as_frame, as_given, bands, recency, seconds
from prediction.timeline import Timeline, combine

CATEGORIES = ("specialty", "provider", "visit_type", "sex", "area", "insurance", "weather")
QUANTITIES = ("duration_minutes", "distance_km", "deprivation", "temperature", "visibility")
LEAD_BANDS = (0, 2, 4, 8, 15, 30, 60, 120)
WINDOWS = {"month": 30, "half_year": 182, "two_years": 730}
# A patient's rate starts from that of a typical hospital and moves away as their own visits add up.
PRIOR_RATE, PRIOR_VISITS = 0.2, 3
# Had nobody rung, some of those who came after a reminder would have stayed away: one in four, if listed
# patients miss 40% and a call halves that.
MISS_BEHIND_REMINDED_VISIT = 0.25
# So that one very early or very late arrival does not make a habit.
USUAL_DELAYS = (-30, 45)


def appointment_features(
    records: pd.DataFrame, asked: Mask, calendar: WorkingDays, grace_minutes: int = GRACE_MINUTES
) -> pd.DataFrame:
    """Features of the `asked` rows. `records` must hold those patients' and those days' other appointments."""
    at, rows = _Moments(records, asked, calendar), records[asked]
    columns = chain(
        _own(rows, at, calendar),
        _attendance(records, at),
        _familiarity(records, at),
        _bookings(at),
        _same_day(records, at),
        _punctuality(records, at, grace_minutes),
    )
    return as_frame(columns, rows.index).assign(list_day=at.list_day.astype("datetime64[s]"))


def at_other_times(features: pd.DataFrame, weekdays: Floats, hours: Floats, calendar: WorkingDays) -> pd.DataFrame:
    """One appointment's features, as they would be at each of these times in a week with no holiday or forecast."""
    days = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(weekdays, "D"))  # from a Monday
    times = as_frame(_when(days, hours, WorkingDays(calendar.weekmask)), days.index)
    fixed = features.drop(columns=[*times.columns, "weather", "temperature", "visibility"])
    return fixed.iloc[np.zeros(len(days), int)].reset_index(drop=True).join(times)


def minutes_late(records: pd.DataFrame) -> pd.Series:
    """Of attended visits only, because exports give the others a placeholder time."""
    return pd.Series(numbers(records, "minutes_late"), records.index).where(records["status"] == "attended")


def could_be_listed(records: pd.DataFrame) -> Mask:
    """An appointment booked on its own day is on no call list."""
    return ~(records["booked_at"] >= records["date"]).to_numpy()


def was_reached(records: pd.DataFrame) -> Mask:
    return records["reached"].to_numpy(bool) if "reached" in records else np.zeros(len(records), bool)


class _Moments:
    """Seconds since 1970: `day` and `booked` of every record, list time of the asked ones. With patients' pasts."""

    def __init__(self, records: pd.DataFrame, asked: Mask, calendar: WorkingDays) -> None:
        self.asked = asked
        self.day = seconds(records["date"])
        self.has_booking = records["booked_at"].notna().to_numpy()
        self.booked = np.where(self.has_booking, seconds(records["booked_at"]), 0)
        self.booked_day = self.booked // DAY * DAY
        calling_day = seconds(calendar.calling_day(records["date"][asked]))
        self.list_time = np.maximum(calling_day, self.booked[asked])
        self.list_day = self.list_time // DAY * DAY
        self.patient, every = combine(records["patient"]), np.ones(len(records), bool)
        self.past = self.timeline(self.patient, self.day, every)
        self.past_here = self.timeline(combine(self.patient, records["specialty"]), self.day, every)

    def timeline(self, keys: Ints, moments: Ints, events: Mask) -> Timeline:
        return Timeline(keys, moments, events, keys[self.asked])

    def if_booked(self, values: Floats | Ints) -> Floats:
        return np.where(self.has_booking[self.asked], values, np.nan)

    def others(self, bookings: Ints) -> Floats:
        """Of some bookings made before list time, those that are not the appointment's own."""
        return self.if_booked(bookings - (self.booked[self.asked] < self.list_time))


def _own(rows: pd.DataFrame, at: _Moments, calendar: WorkingDays) -> Columns:
    day, booked = at.day[at.asked], at.booked[at.asked]
    lead = at.if_booked((day - at.booked_day[at.asked]) / DAY)
    yield from as_given(rows, CATEGORIES, QUANTITIES)
    yield from _when(rows["date"], rows["hour"].to_numpy(float), calendar)
    yield "month", bands(rows["date"].dt.month.to_numpy(float), tuple(range(1, 13)))
    yield "lead_days", lead
    yield "lead_band", bands(lead, LEAD_BANDS)
    yield "whole_weeks_ahead", at.if_booked((lead % 7 == 0) * 1.0)
    yield "booking_hour", at.if_booked(booked % DAY / 3600)


def _when(dates: pd.Series, hours: Floats, calendar: WorkingDays) -> Columns:
    yield "time_of_day", hours
    yield "hour", bands(hours, tuple(range(24)))
    yield "is_afternoon", np.where(np.isnan(hours), np.nan, hours >= 12)
    yield "weekday", bands(dates.dt.day_of_week.to_numpy(float), tuple(range(7)))
    yield "days_off_before", (seconds(dates) - seconds(calendar.before(dates))) / DAY - 1
    yield "days_off_after", (seconds(calendar.after(dates)) - seconds(dates)) / DAY - 1
    yield "before_holiday", calendar.next_to_holiday(dates, 1)
    yield "after_holiday", calendar.next_to_holiday(dates, -1)


def _punctuality(records: pd.DataFrame, at: _Moments, grace_minutes: int) -> Columns:
    delay = minutes_late(records).to_numpy(float)
    arrivals, now = at.past.only(~np.isnan(delay)), at.list_day
    count, late, delay = arrivals.count(now), arrivals.total(delay > grace_minutes, now), delay.clip(*USUAL_DELAYS)
    yield "arrivals", count
    yield "times_late", late
    yield "past_late_rate", late / np.maximum(count, 1)
    yield "late_rate", _shrunk(late, count)
    yield "usual_delay", arrivals.total(delay, now) / (count + 1)
    yield "last_delay", arrivals.latest(delay, now)


def _attendance(records: pd.DataFrame, at: _Moments) -> Columns:
    missed = (records["status"] == "no_show").to_numpy()
    attended = (records["status"] == "attended").to_numpy()
    unaided_misses = missed + MISS_BEHIND_REMINDED_VISIT * (attended & was_reached(records))
    now = at.list_day

    outcomes = at.past.only(missed | attended)
    visits, misses = outcomes.count(now), outcomes.total(missed, now)
    yield "visits", visits
    yield "misses", misses
    yield "past_rate", misses / np.maximum(visits, 1)

    # Same-day visits are almost never missed, so they would make anybody look reliable.
    planned = at.past.only((missed | attended) & could_be_listed(records))
    planned_visits, planned_misses = planned.count(now), planned.total(unaided_misses, now)
    yield "same_day_visits", visits - planned_visits
    yield "miss_rate", _shrunk(planned_misses, planned_visits)
    yield "evidence", planned_visits / (planned_visits + PRIOR_VISITS)
    # Windows end at the last known outcome, so they do not empty when outcomes are uploaded late.
    last_known = np.nan_to_num(planned.latest(at.day, now)).astype(np.int64)
    for name, days in WINDOWS.items():
        start = last_known - days * DAY
        recent_misses = planned_misses - planned.total(unaided_misses, start)
        yield f"miss_rate_{name}", _shrunk(recent_misses, planned_visits - planned.count(start))

    here = at.past_here.only(missed | attended)
    visits_here, misses_here = here.count(now), here.total(unaided_misses, now)
    yield "past_rate_here", misses_here / np.maximum(visits_here, 1)
    yield "miss_rate_here", _shrunk(misses_here, visits_here)

    last_miss = at.past.only(missed).latest(at.day, now)
    yield "missed_last", last_miss == outcomes.latest(at.day, now)
    yield "miss_recency", recency(now, last_miss)

    since = np.minimum(at.booked_day[at.asked], now)
    misses_since = misses - outcomes.total(missed, since)
    yield "misses_since_booking", at.if_booked(misses_since)
    yield "visits_since_booking", at.if_booked(visits - outcomes.count(since) - misses_since)


def _familiarity(records: pd.DataFrame, at: _Moments) -> Columns:
    """Past appointments count here whether or not their outcome has been uploaded."""
    cancelled = (records["status"] == "cancelled").to_numpy()
    now = at.list_day
    past = at.past.only(~cancelled)
    yield "is_new", past.count(now) == 0
    yield "appointments", past.count(now)
    yield "appointments_last_month", past.count(now) - past.count(now - 30 * DAY)
    yield "appointment_recency", recency(now, past.latest(at.day, now))
    yield "appointments_here", at.past_here.only(~cancelled).count(now)
    yield "cancellations", at.past.only(cancelled).count(now)


def _bookings(at: _Moments) -> Columns:
    own, booked_day = at.timeline(at.patient, at.booked, at.has_booking), at.booked_day[at.asked]
    so_far = own.count(at.list_time)
    yield "bookings_pending", at.others(so_far) - at.past.only(at.has_booking).count(at.list_day)
    yield "bookings_since", at.if_booked(so_far - own.count(np.minimum(at.booked[at.asked] + 1, at.list_time)))
    yield "bookings_together", at.others(own.count(np.minimum(booked_day + DAY, at.list_time)) - own.count(booked_day))


def _same_day(records: pd.DataFrame, at: _Moments) -> Columns:
    rows = np.flatnonzero(np.isin(at.day, at.day[at.asked]))
    booked = at.booked[at.asked]
    day, specialty, area = at.day[rows], records["specialty"].iloc[rows], records["area"].iloc[rows]

    def made(*keys: pd.Series | Ints) -> Timeline:
        key = combine(day, *keys)
        return Timeline(key, at.booked[rows], at.has_booking[rows], key[at.asked[rows]])

    def others(timeline: Timeline) -> Floats:
        return at.others(timeline.count(at.list_time))

    own = made(at.patient[rows])
    yield "bookings_same_day", others(own)
    yield "booked_again_for_day", others(own) > own.count(booked)
    clinic = made(specialty, records["provider"].iloc[rows])
    yield "day_load", others(clinic)
    yield "place_in_queue", clinic.count(booked) / (others(clinic) + 1)
    neighbours = made(specialty, area)
    yield "area_load", others(neighbours)
    yield "area_place_in_queue", neighbours.count(booked) / (others(neighbours) + 1)
    yield "booked_in_batch", others(made(at.booked_day[rows], specialty, area))


def _shrunk(misses: Floats, visits: Ints) -> Floats:
    return (misses + PRIOR_RATE * PRIOR_VISITS) / (visits + PRIOR_VISITS)

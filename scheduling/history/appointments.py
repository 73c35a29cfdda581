from datetime import date

import numpy as np
import pandas as pd
from django.db.models import OuterRef, QuerySet

from hospital.models import Specialty
from scheduling.frames import read_frame, read_plain
from scheduling.history import shaping, surroundings
from scheduling.lookups import Probe
from scheduling.models import Appointment, Contact, Status
from scheduling.models.records import HISTORY_COLUMNS

PAST = ("id", "reached", *HISTORY_COLUMNS)
FREE_TEXT = ("provider", "visit_type", "area", "insurance")
BORN = "patient__birth_date"
DETAILS = ("duration_minutes", "age", "sex", "extras", BORN, *FREE_TEXT)
# An arrival further than this from its appointment is a placeholder, or from a clock with no a.m. and p.m.
FURTHEST_ARRIVAL_MINUTES, NEAR_MIDNIGHT_MINUTES, DAY_MINUTES = 360, 60, 1440
DATE_LENGTH = len("2000-01-01")


def around(appointments: QuerySet[Appointment]) -> pd.DataFrame:
    """All that these appointments' features draw on: their patients' and their days' other appointments."""
    days = list(appointments.order_by().values_list("date", flat=True).distinct())
    patients = list(appointments.order_by().values_list("patient_id", flat=True).distinct())
    if len(patients) >= 50_000:
        return records(Appointment.objects.all(), forecast_on=days)
    on_those_days = _with_reached(Appointment.objects.filter(date__in=days))
    on_other_days = _with_reached(Appointment.objects.filter(patient_id__among=patients).exclude(date__in=days))
    detailed = read_frame(on_those_days, *PAST, *DETAILS)
    # A regular has hundreds of the latter, so only what the index holds of them is read.
    brief = pd.concat([detailed[list(PAST)], read_plain(on_other_days, *PAST)], ignore_index=True)
    past = _past(brief).sort_index(kind="stable")
    return _with_details(past[~past.index.duplicated()], detailed, days)  # an import may move one between the reads


def records(appointments: QuerySet[Appointment], forecast_on: list[date] | None = None) -> pd.DataFrame:
    """Indexed by row id."""
    rows = read_frame(_with_reached(appointments), *PAST, *DETAILS)
    return _with_details(_past(rows).sort_index(), rows, forecast_on)


def _with_reached(appointments: QuerySet[Appointment]) -> QuerySet[Appointment]:
    reached = Contact.objects.filter(
        appointment=OuterRef("pk"), date__still=OuterRef("date"), reached=True, retracted=False
    )
    return appointments.annotate(reached=Probe(reached))


def _past(rows: pd.DataFrame) -> pd.DataFrame:
    day, hour = shaping.moments(rows["date"]), shaping.hours(rows["time"])
    columns = {
        "patient": rows["patient"].astype(int),
        "date": day,
        "hour": hour,
        "status": pd.Categorical(rows["status"], Status.values),
        "booked_at": shaping.moments(rows["booked_at"]),
        "minutes_late": _minutes_late(day, hour, rows["arrived_at"]),
        "specialty": shaping.named(rows["specialty"], dict(Specialty.objects.values_list("pk", "name"))),
        "reached": rows["reached"].astype(bool),
    }
    return pd.DataFrame(columns, copy=False).set_index(rows["id"].astype(int))


def _with_details(past: pd.DataFrame, rows: pd.DataFrame, forecast_on: list[date] | None) -> pd.DataFrame:
    rows = shaping.by_row_id(rows[["id", "patient", *DETAILS]])
    day, hour = past["date"].reindex(rows.index), past["hour"].reindex(rows.index)
    rows = rows.assign(
        age=shaping.ages(rows["age"], rows[BORN], day),
        sex=rows["sex"].astype("category"),
        **{name: shaping.one_spelling(rows[name]) for name in FREE_TEXT},
    ).drop(columns=["patient", BORN])
    rows = rows.assign(**surroundings.of_areas(rows["area"])).join(surroundings.forecasts(day, hour, forecast_on))
    return past.join(rows)


def _minutes_late(day: pd.Series, hour: pd.Series, arrived_at: pd.Series) -> pd.Series:
    """`arrived_at` is a time, or a date and time. A date alone says nothing."""
    length, due = arrived_at.str.len().to_numpy(float), (hour.to_numpy() * 60).round()
    has_date = length > DATE_LENGTH
    since_midnight = (shaping.moments(arrived_at.where(has_date)) - day).to_numpy() / np.timedelta64(1, "m")
    on_the_clock = np.where(
        has_date, since_midnight % DAY_MINUTES, shaping.minutes(arrived_at.where(length < DATE_LENGTH))
    )
    by_clock = (on_the_clock - due + DAY_MINUTES / 2) % DAY_MINUTES - DAY_MINUTES / 2
    delay = np.where(has_date, since_midnight - due, by_clock)
    furthest = np.where(on_the_clock == 0, NEAR_MIDNIGHT_MINUTES, FURTHEST_ARRIVAL_MINUTES)
    return pd.Series(np.where(abs(delay) <= furthest, delay, np.nan), day.index, np.float32)

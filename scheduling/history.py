"""Appointments in the shape that `prediction` takes. No id of the hospital's, name or phone is among the columns."""

import json

import numpy as np
import pandas as pd
from django.db.models import F, Q, QuerySet

from hospital.text import fold
from scheduling.frames import read_frame
from scheduling.models import Appointment, Contact, Status

FREE_TEXT = ("provider", "visit_type", "area", "insurance")


def with_context(appointments: QuerySet[Appointment]) -> QuerySet[Appointment]:
    """All that these appointments' features draw on: their patients' and their days' other appointments."""
    days = list(appointments.order_by().values_list("date", flat=True).distinct())
    patients = list(appointments.order_by().values_list("patient_id", flat=True).distinct())
    return Appointment.objects.filter(
        Q(date__in=days) | Q(patient_id__among=patients) if len(patients) < 50_000 else Q()
    )


def records(appointments: QuerySet[Appointment]) -> pd.DataFrame:
    """Indexed by row id."""
    names = ("id", "date", "time", "status", "booked_at", "duration_minutes", "age", "sex", "extras", *FREE_TEXT)
    rows = read_frame(
        appointments, *names, patient="patient_id", specialty="specialty__name", born="patient__birth_date"
    )
    rows = rows.astype({"id": int, "patient": int}).set_index("id").sort_index()
    date, time = _moments(rows["date"]), rows.pop("time")
    reached = Contact.objects.filter(
        reached=True, retracted=False, date=F("appointment__date"), appointment__in=appointments
    )
    return rows.assign(
        date=date,
        hour=time.str.slice(0, 2).astype(float) + time.str.slice(3, 5).astype(float) / 60,
        booked_at=_moments(rows["booked_at"]),
        age=rows["age"].fillna((date - _moments(rows.pop("born"))).dt.days / 365.25),
        reached=rows.index.isin(list(reached.values_list("appointment_id", flat=True))),
        **{name: rows[name].astype("category") for name in ("specialty", "sex")},
        status=pd.Categorical(rows["status"], Status.values),
        **{name: _one_spelling(rows[name]) for name in FREE_TEXT},
        **_extras(rows["extras"]),
    ).drop(columns=["extras", "born"], errors="ignore")


def _moments(text: pd.Series) -> pd.Series:
    return text.astype("timestamp[s][pyarrow]").astype("datetime64[s]")


def _one_spelling(text: pd.Series) -> pd.Series:
    codes, spellings = pd.factorize(text)
    return _category([fold(spelling) or spelling for spelling in spellings], codes, text.index)


def _extras(as_json: pd.Series) -> dict[str, pd.Series]:
    codes, distinct = pd.factorize(as_json)
    values = pd.DataFrame([json.loads(text) for text in distinct], dtype="str")
    return {name: _category(values[name].str.lower(), codes, as_json.index) for name in sorted(values.columns)}


def _category(values: list[str] | pd.Series, codes: np.ndarray, index: pd.Index) -> pd.Series:
    return pd.Series(pd.Categorical(pd.Series(values, dtype="str")).take(codes, allow_fill=True), index)

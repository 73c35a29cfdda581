"""When a patient who is being booked is likeliest to come on time."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import pandas as pd
from django.utils.dates import WEEKDAYS

from hospital.models import Specialty
from models_registry import scoring
from models_registry.targets import LATE_ARRIVAL, NO_SHOW
from outreach.lists.days import Days
from prediction import slots
from prediction.session import three_chances
from scheduling.history import appointments
from scheduling.models import Appointment, Patient

BOOKED_AHEAD, RECENT_BOOKINGS = timedelta(weeks=3), 5_000
# A slot is shown if the clinic books it at least this often, against its busiest.
LEAST_USE, HEAT_STEPS = 0.05, 4


@dataclass(frozen=True)
class Slot:
    chances: list[float]
    heat: int
    is_best: bool


def picture(
    patient: Patient | None, specialty: Specialty | None
) -> tuple[list[int], list[tuple[str, list[Slot | None]]]]:
    """The hours, and a row of slots for each weekday. All else is held as at the patient's latest appointment."""
    if not (used := _slots_in_use(specialty)):
        return [], []
    own = patient.appointments.all() if patient else Appointment.objects.none()
    days, records = Days.now(), appointments.records(own, forecast_on=[])
    planned = (
        records.sort_values("date").tail(1).set_axis([0])
        if patient
        else records.reindex([0]).assign(patient=0, reached=False)
    )
    planned = planned.assign(
        date=pd.Timestamp(days.today + BOOKED_AHEAD),
        booked_at=pd.Timestamp(days.today),
        status="booked",
        **({"specialty": specialty.name, "provider": None} if specialty else {}),
    )
    records = pd.concat([records, planned]).astype({"specialty": "category", "provider": "category"})
    no_show, late = (
        scoring.with_live_model(
            target, lambda model, _: slots.risks(model, records, records.index == 0, days.calendar, used)
        )[1]
        for target in (NO_SHOW, LATE_ARRIVAL)
    )
    chances = three_chances(no_show, late)
    worst, best = chances[:, 0].min(), chances[:, 0].max()
    cells = {
        slot: Slot(own.tolist(), round(HEAT_STEPS * (own[0] - worst) / max(best - worst, 0.05)), own[0] == best > worst)
        for slot, own in zip(used, chances, strict=True)
    }
    weekdays, hours = (sorted(set(part)) for part in zip(*used, strict=True))
    return hours, [(str(WEEKDAYS[weekday]), [cells.get((weekday, hour)) for hour in hours]) for weekday in weekdays]


def _slots_in_use(specialty: Specialty | None) -> list[tuple[int, int]]:
    timed = Appointment.objects.filter(time__isnull=False, **({"specialty": specialty} if specialty else {}))
    recent = timed.order_by("-date").values_list("date", "time")[:RECENT_BOOKINGS]
    counts = Counter((day.weekday(), time.hour) for day, time in recent if time is not None)
    busiest = max(counts.values(), default=0)
    return sorted(slot for slot, count in counts.items() if count >= LEAST_USE * busiest)

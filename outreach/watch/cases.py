"""The cases on a watch list, and their reviews."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from hospital import audit
from hospital.models import User
from models_registry.models import Prediction
from models_registry.reasons import in_words
from models_registry.targets import EXTENDED_STAY, FREQUENT_ATTENDANCE
from outreach.watch.models import Review
from scheduling.models import EmergencyVisit, Patient

FROM_LOG = "\npatient "  # no id has a line break
TIMELINE_DAYS = 730
RELATED = ("admission__patient", "admission__specialty", "patient", "patient_year__patient")


@dataclass
class Case:
    prediction: Any  # a Prediction, from `with_records` if it is to be shown
    review: Review | None = None
    visits: tuple[date, ...] = ()
    until: date = date.min  # the last day of the timeline

    @property
    def record(self) -> Any:
        return self.prediction.admission or self.prediction.patient_year

    @property
    def patient(self) -> Patient | None:
        patient: Patient | None = (self.record or self.prediction).patient
        return patient

    @property
    def subject(self) -> str:
        return str(self.record.code) if self.record else f"{FROM_LOG}{self.prediction.patient_id}"

    @property
    def reasons(self) -> list[str]:
        return in_words(self.prediction.reasons)

    @property
    def chances(self) -> list[float]:
        risk, top = self.prediction.risk, self.prediction.top_risk
        return [1 - risk, risk - top, top]

    @property
    def ticks(self) -> list[int]:
        return sorted({TIMELINE_DAYS - (self.until - day).days for day in self.visits})


def with_records(predictions: QuerySet[Prediction]) -> QuerySet[Prediction]:
    return predictions.select_related(*RELATED).annotate(version_number=F("version__number"))


def cases(target: str, predictions: list[Prediction], until: date | None = None) -> list[Case]:
    """With their visits up to `until`, if it is given."""
    found = [Case(prediction) for prediction in predictions]
    standing = Review.objects.filter(target=target, is_withdrawn=False, subject__among=[case.subject for case in found])
    reviews = {(review.subject, review.patient_id): review for review in standing.select_related("author")}
    visits: dict[int | None, list[date]] = defaultdict(list)
    if until:
        logged = EmergencyVisit.objects.filter(
            patient__among=patient_ids(found), date__range=(until - timedelta(TIMELINE_DAYS), until)
        )
        for patient, day in logged.order_by("date").values_list("patient", "date"):
            visits[patient].append(day)
    for case in found:
        # A corrected file can give a record to another patient, whom the note is not about.
        owner = case.patient.pk if case.patient else None
        case.review = reviews.get((case.subject, owner)) or reviews.get((case.subject, None))
        case.visits, case.until = tuple(visits[owner]), until or date.min
    return found


def reviews_of(patient: Patient) -> QuerySet[Review]:
    """With those made before a file said whose record it was."""
    own = Q(target=EXTENDED_STAY, subject__in=patient.admissions.values("code"))
    own |= Q(target=FREQUENT_ATTENDANCE, subject__in=patient.years.values("code"))
    return Review.objects.filter(Q(patient=patient) | Q(own, patient=None))


def patient_ids(found: list[Case]) -> list[int]:
    return [case.patient.pk for case in found if case.patient]


@transaction.atomic
def mark(prediction: Prediction, note: str | None, author: User) -> None:
    """As reviewed or, with no note at all, as not reviewed. Earlier notes stay on record."""
    case = Case(prediction)
    Review.objects.filter(target=prediction.target, subject=case.subject).update(is_withdrawn=True)
    if note is not None:
        Review.objects.create(
            target=prediction.target, subject=case.subject, patient=case.patient, note=note, author=author
        )
    audit.record(
        author, "reopened a case" if note is None else "reviewed a case", prediction.target, patient_ids([case])
    )

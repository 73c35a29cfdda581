"""What was said on a call. None of it changes an appointment's status: the hospital's own system does that."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from hospital import audit
from hospital.models import Site, User
from outreach.lists.households import usable_numbers
from outreach.models import REACHED, UNANSWERED, Call, Listing, ListPolicy, Outcome
from scheduling.models import Appointment, Patient, Restriction


@dataclass(frozen=True)
class Said:
    token: UUID
    outcome: str
    number: str = ""
    note: str = ""
    call_back_at: datetime | None = None


@transaction.atomic
def record(said: Said, about: list[tuple[Appointment, date]], author: User) -> None:
    """`about` has each appointment with the day that the agent saw for it, which an upload may since have moved."""
    policy = ListPolicy.locked()
    if Call.objects.filter(token=said.token).exists():
        return
    for appointment, day in about:
        Listing.objects.get_or_create(appointment=appointment, date=day)
        Call.objects.create(
            appointment=appointment,
            date=day,
            time=appointment.time,
            reached=said.outcome in REACHED,
            token=said.token,
            author=author,
            outcome=said.outcome,
            number=said.number,
            note=said.note,
            next_try_at=_next_try(said, appointment, day, policy),
        )
    patients = {appointment.patient_id for appointment, _day in about}
    if said.outcome == Outcome.DO_NOT_CALL:
        for patient_id in patients:
            Restriction.objects.create(patient_id=patient_id, reason=Restriction.Reason.OPTED_OUT, code=str(said.token))
    if said.outcome == Outcome.WRONG_NUMBER and said.number:  # whoever answered a message there was not the patient
        by_link = standing_calls().filter(appointment__patient__in=patients, answer_to__address=said.number)
        by_link.filter(date__gte=Site.current().today(), handled_at=None).update(retracted=True)
    audit.record(author, "recorded a call", said.outcome, patients)


@transaction.atomic
def correct(calls: list[Call], outcome: str | None, author: User) -> None:
    """`calls` are rows of one call. Without an outcome, they are only taken back."""
    ListPolicy.locked()
    first, patients = calls[0], [call.appointment.patient_id for call in calls]
    if not standing_calls().filter(pk__in=[call.pk for call in calls]).update(retracted=True):
        return
    Restriction.objects.filter(code=str(first.token), patient__in=patients).delete()
    audit.record(author, "corrected a call", first.outcome, patients)
    if outcome:
        said = Said(uuid4(), outcome, first.number, first.note)
        record(said, [(call.appointment, call.date) for call in calls], author)
        for call in calls:  # as of the first call, so that a later one still has the last word
            Call.objects.filter(token=said.token, appointment=call.appointment).update(at=first.at, time=call.time)


@transaction.atomic
def fix_details(patient: Patient, name: str, phone: str, author: User) -> None:
    """Only what differs from the files is kept as a correction. Clearing a field returns to the files' value."""
    patient.corrected_name = name if name and name != patient.name else None
    patient.corrected_phone = phone if phone and phone != patient.phone else None
    patient.save(update_fields=["corrected_name", "corrected_phone"])
    Listing.objects.filter(appointment__patient=patient).update(has_phone=bool(numbers_to_try(patient)))
    reopen_where_there_is_a_new_number(standing_calls().filter(appointment__patient=patient))
    audit.record(author, "corrected contact details", patients=[patient.pk])


@transaction.atomic
def restrict(patient: Patient, reason: str, until: date | None, author: User) -> None:
    Restriction.objects.create(patient=patient, reason=reason, until=until)
    audit.record(author, "stopped calls", reason, [patient.pk])


@transaction.atomic
def lift(restriction: Restriction, author: User) -> None:
    """Ended and not deleted, so that a dated row in a file cannot bring it back."""
    if restriction.reason == Restriction.Reason.DECEASED:
        restriction.delete()
    else:
        restriction.until = Site.current().today()
        restriction.save(update_fields=["until"])
    audit.record(author, "allowed calls again", restriction.reason, [restriction.patient_id])


def reopen_where_there_is_a_new_number(calls: QuerySet[Call]) -> None:
    """For those that ended for want of one. A wrong number that was not noted could be the one still there."""
    ended = calls.filter(
        Q(outcome=Outcome.NO_NUMBER) | (Q(outcome=Outcome.WRONG_NUMBER) & ~Q(number="")), next_try_at=None
    )
    reopened = [
        call.pk for call in ended.select_related("appointment__patient") if numbers_to_try(call.appointment.patient)
    ]
    Call.objects.filter(pk__in=reopened).update(next_try_at=timezone.now())


def standing_calls() -> QuerySet[Call]:
    return Call.objects.filter(retracted=False)


def wrong_numbers(patient: Patient) -> set[str]:
    return set(
        standing_calls()
        .filter(appointment__patient=patient, outcome=Outcome.WRONG_NUMBER)
        .values_list("number", flat=True)
    )


def numbers_to_try(patient: Patient) -> set[str]:
    return set(usable_numbers(patient.best_phone, Site.current().country)) - wrong_numbers(patient)


def _next_try(said: Said, appointment: Appointment, day: date, policy: ListPolicy) -> datetime | None:
    if said.outcome == Outcome.CALL_BACK:
        return said.call_back_at
    if said.outcome == Outcome.WRONG_NUMBER:
        return timezone.now() if said.number and numbers_to_try(appointment.patient) - {said.number} else None
    if said.outcome in UNANSWERED:
        earlier = standing_calls().filter(appointment=appointment, date=day)
        if (
            earlier.filter(outcome__in=UNANSWERED).count() + 1 < policy.most_tries
            and not earlier.filter(reached=True).exists()
        ):
            return timezone.now() + timedelta(minutes=policy.retry_minutes)
    return None

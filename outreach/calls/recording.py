"""What was said on a call. None of it changes an appointment's status: the hospital's own system does that."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import QuerySet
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
    audit.record(author, "recorded a call", said.outcome, patients)


@transaction.atomic
def correct(token: UUID, outcome: str | None, author: User) -> None:
    """Without an outcome, the call is only taken back."""
    ListPolicy.locked()
    calls = list(standing_calls().filter(token=token).select_related("appointment"))
    if not calls:
        return
    Call.objects.filter(token=token).update(retracted=True)
    Restriction.objects.filter(code=str(token)).delete()
    audit.record(author, "corrected a call", calls[0].outcome, [call.appointment.patient_id for call in calls])
    if outcome:
        said = Said(uuid5(token, "corrected"), outcome, calls[0].number, calls[0].note)
        record(said, [(call.appointment, call.date) for call in calls], author)


@transaction.atomic
def fix_details(patient: Patient, name: str, phone: str, author: User) -> None:
    """Only what differs from the files is kept as a correction. Clearing a field returns to the files' value."""
    is_new_phone = phone != patient.best_phone
    patient.corrected_name = name if name and name != patient.name else None
    patient.corrected_phone = phone if phone and phone != patient.phone else None
    patient.save(update_fields=["corrected_name", "corrected_phone"])
    if is_new_phone and numbers_to_try(patient):
        Listing.objects.filter(appointment__patient=patient).update(has_phone=True)
        standing_calls().filter(appointment__patient=patient, outcome=Outcome.WRONG_NUMBER, next_try_at=None).update(
            next_try_at=timezone.now()
        )
    audit.record(author, "corrected contact details", patients=[patient.pk])


@transaction.atomic
def restrict(patient: Patient, reason: str, until: date | None, author: User) -> None:
    Restriction.objects.create(patient=patient, reason=reason, until=until)
    audit.record(author, "stopped calls", reason, [patient.pk])


@transaction.atomic
def lift(restriction: Restriction, author: User) -> None:
    """Ended and not deleted, so that the file it came from cannot bring it back."""
    if restriction.reason == Restriction.Reason.DECEASED:
        restriction.delete()
    else:
        restriction.until = Site.current().today()
        restriction.save(update_fields=["until"])
    audit.record(author, "allowed calls again", restriction.reason, [restriction.patient_id])


@transaction.atomic
def mark_handled(call: Call, is_handled: bool, author: User) -> None:
    call.handled_at, call.handled_by = (timezone.now(), author) if is_handled else (None, None)
    call.save(update_fields=["handled_at", "handled_by"])
    audit.record(
        author, "handled a request" if is_handled else "reopened a request", call.outcome, [call.appointment.patient_id]
    )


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

"""Hand each patient to one agent at a time."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _

from hospital.errors import UserError
from hospital.models import User
from outreach.lists.days import Days
from outreach.lists.states import CHOSEN, State, visible_listings, with_states
from outreach.models import Call, Hold, Listing, ListPolicy, Outcome
from scheduling.models import Patient


def due_listings(agent: User, days: Days) -> QuerySet[Listing]:
    """Promised call-backs first, then by risk. Those with no number to ring come last."""
    about = Call.objects.filter(appointment=OuterRef("appointment"), date=OuterRef("date"))
    promised = Call.objects.filter(outcome=Outcome.CALL_BACK, date__gte=days.today).values("appointment")
    in_reach = Q(date__range=days.open) & (CHOSEN | Exists(about)) | Q(appointment__in=promised)
    listings = with_states(visible_listings(agent).filter(in_reach, date__gte=days.today))
    order = Case(When(last_outcome=Outcome.CALL_BACK, then=0), When(has_phone=True, then=1), default=2)
    return listings.filter(state=State.DUE).order_by(order, F("risk").desc(nulls_last=True), "pk")  # type: ignore[misc]


def held_patient(agent: User) -> Patient | None:
    """An expired hold still counts until somebody else takes the patient."""
    return Patient.objects.filter(hold__agent=agent, hold__is_main=True).first()


def take_next(agent: User) -> Patient | None:
    days = Days.now()
    others = Hold.objects.filter(until__gt=timezone.now()).exclude(agent=agent)
    busy_households = Listing.objects.filter(
        date__range=days.open, appointment__patient__in=others.values("patient")
    ).exclude(household="")
    free = due_listings(agent, days).exclude(appointment__patient__in=others.values("patient"))
    query = free.exclude(household__in=busy_households.values("household")).values_list(
        "appointment__patient", flat=True
    )[:1]
    with transaction.atomic():
        policy = ListPolicy.locked()
        release(agent)
        patient_id = next(iter(query), None)
        if patient_id is None:
            return None
        _hold(patient_id, agent, policy, days)
    return Patient.objects.get(pk=patient_id)


@transaction.atomic
def take(patient: Patient, agent: User) -> None:
    policy = ListPolicy.locked()
    if other := Hold.objects.filter(patient=patient, until__gt=timezone.now()).exclude(agent=agent).first():
        raise UserError(_("%s has this patient's card open.") % other.agent.username)
    release(agent)
    _hold(patient.pk, agent, policy, Days.now())


@transaction.atomic
def turn_to_whoever_is_due(agent: User) -> bool:
    """Among those on the agent's card, so that a household is finished before the next is begun."""
    due = due_listings(agent, Days.now()).filter(appointment__patient__hold__agent=agent)
    if patient_id := due.values_list("appointment__patient", flat=True).first():
        agent.holds.update(is_main=Q(patient=patient_id))
    return patient_id is not None


def extend(agent: User) -> None:
    agent.holds.update(until=timezone.now() + timedelta(minutes=ListPolicy.current().hold_minutes))


def release(agent: User) -> None:
    agent.holds.all().delete()


def _hold(patient_id: int, agent: User, policy: ListPolicy, days: Days) -> None:
    now, open_listings = timezone.now(), Listing.objects.filter(date__range=days.open)
    household = open_listings.filter(appointment__patient=patient_id).exclude(household="").values("household")
    patients = {
        patient_id,
        *open_listings.filter(household__in=household).values_list("appointment__patient", flat=True),
    }
    Hold.objects.filter(patient__in=patients, until__lte=now).delete()
    until = now + timedelta(minutes=policy.hold_minutes)
    holds = [Hold(patient_id=one, agent=agent, is_main=one == patient_id, until=until) for one in patients]
    Hold.objects.bulk_create(holds, ignore_conflicts=True)

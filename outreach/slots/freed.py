"""Slots that patients gave up, by phone or on a link."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from hospital.models import Site, User
from outreach.calls.recording import standing_calls
from outreach.calls.requests import cancellations_and_moves, is_the_last_word
from outreach.lists.states import about_it
from outreach.models import ABOUT_ITS_PRESENT_TIME, Call, Offer, Outcome
from outreach.scope import in_specialties_of
from scheduling.models import Status

DAYS_COUNTED = 30


@dataclass(frozen=True)
class SlotCounts:
    freed: int
    refilled: int


def cancellations(user: User) -> QuerySet[Call]:
    """One for each slot: the patient's last word on it."""
    same = {f"appointment__{name}": OuterRef(f"appointment__{name}") for name in ("patient", "specialty")}
    repeats = standing_calls().filter(
        token=OuterRef("token"), date__still=OuterRef("date"), time=OuterRef("time"), **same
    )
    first_of_its_rows = ~Exists(repeats.filter(pk__lt=OuterRef("pk")))
    freed = standing_calls().filter(is_the_last_word(), first_of_its_rows, outcome=Outcome.CANCELS)
    return in_specialties_of(user, freed)


def still_to_come(user: User, site: Site) -> QuerySet[Call]:
    """Without appointments that have moved since: the time that they now have is not free."""
    now = site.now()
    is_later = Q(date__gt=now.date()) | ~Q(appointment__time__lte=now.time())
    unmoved = cancellations(user).filter(ABOUT_ITS_PRESENT_TIME, appointment__date__still=F("date"))
    return unmoved.filter(is_later, date__gte=now.date())


def given_twice(user: User, site: Site) -> QuerySet[Offer]:
    """Slots that somebody took, though the patient who had them is coming after all."""
    taken = Offer.objects.filter(
        ~Exists(cancellations_and_moves(user).filter(about_it(), is_the_last_word())),
        answer=Offer.Answer.TAKEN,
        date__gte=site.today(),
        appointment__date__still=F("date"),
        appointment__status=Status.BOOKED,
    )
    return in_specialties_of(user, taken)


def counts(user: User) -> SlotCounts:
    freed = cancellations(user).filter(at__gt=timezone.now() - timedelta(DAYS_COUNTED))
    taken = Offer.objects.filter(
        appointment=OuterRef("appointment"), date__still=OuterRef("date"), answer=Offer.Answer.TAKEN
    )
    return SlotCounts(freed.count(), freed.filter(Exists(taken)).count())

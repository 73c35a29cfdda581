"""What patients have said that somebody must carry into the hospital's own booking system."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from hospital import audit
from hospital.models import Site, User
from outreach.calls.recording import standing_calls
from outreach.lists.states import about_it
from outreach.models import ABOUT_ITS_PRESENT_TIME, REQUESTS, Call, Offer, Outcome
from outreach.scope import in_specialties_of
from scheduling.models import Contact

COMING = (Outcome.CONFIRMED, Outcome.FORGOT)


def cancellations_and_moves(user: User) -> QuerySet[Call]:
    """One that nobody has handled is withdrawn by whatever the patient says later."""
    stands = Q(handled_at__isnull=False) | is_the_last_word()
    return in_specialties_of(user, standing_calls().filter(stands, outcome__in=REQUESTS))


def coming_after_all(user: User) -> QuerySet[Call]:
    """Those who say that they will come, when staff have already cancelled the booking. Handled ones too."""
    today = Site.current().today()
    # By id, and from the few that were handled, because confirmations are most of years of calls.
    handled = Call.objects.filter(pk__in=Contact.objects.filter(date__gte=today), handled_at__isnull=False)
    ids = list(handled.values_list("appointment", flat=True))
    same = Q(appointment=OuterRef("appointment"), date__still=OuterRef("date"))
    last = handled.filter(same, ABOUT_ITS_PRESENT_TIME).order_by("-handled_at")
    taken = Offer.objects.filter(same, answer=Offer.Answer.TAKEN)  # that is first a slot given twice
    said = standing_calls().filter(appointment__among=ids, date__gte=today, outcome__in=COMING)
    waits = Q(last_handled=Outcome.CANCELS) & is_the_last_word() & ~Q(Exists(taken))
    said = said.alias(last_handled=Subquery(last.values("outcome")[:1]))
    return in_specialties_of(user, said.filter(Q(handled_at__isnull=False) | waits))


def is_the_last_word() -> Q:
    is_later = Q(at__gt=OuterRef("at")) | Q(at=OuterRef("at"), pk__gt=OuterRef("pk"))
    return ~Q(Exists(Call.objects.filter(about_it(), is_later, reached=True).exclude(outcome=Outcome.DO_NOT_CALL)))


@transaction.atomic
def mark_handled(call: Call, is_handled: bool, author: User) -> None:
    call.handled_at, call.handled_by = (timezone.now(), author) if is_handled else (None, None)
    call.save(update_fields=["handled_at", "handled_by"])
    audit.record(
        author, "handled a request" if is_handled else "reopened a request", call.outcome, [call.appointment.patient_id]
    )

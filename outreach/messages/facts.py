"""All that decides whether some appointments get a message, read in a fixed number of queries."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery

from hospital.models import Site, Specialty
from outreach.calls.recording import standing_calls
from outreach.lists.states import restrictions_today
from outreach.messages import addresses
from outreach.models import ABOUT_ITS_PRESENT_TIME, Assignment, Listing, Message, Outcome, Preference
from scheduling.lookups import Probe
from scheduling.models import Appointment

NEEDED = (
    *("date", "time", "presence", "visit_type", "specialty"),
    *(f"patient__{name}" for name in ("code", "name", "corrected_name", "phone", "corrected_phone", "email")),
)


def occasion(appointment: Appointment) -> str:
    return f"{appointment.patient_id} {appointment.date} {appointment.time or ''}"


class Facts:
    def __init__(self, appointments: QuerySet[Appointment], site: Site) -> None:
        listing = Listing.objects.filter(appointment=OuterRef("pk"), date__still=OuterRef("date"))
        reached = standing_calls().filter(appointment=OuterRef("pk"), date__still=OuterRef("date"), reached=True)
        annotated = appointments.select_related("patient").annotate(
            risk=Subquery(listing.values("risk")[:1]),
            counted_in=Subquery(listing.values("assignment")[:1]),
            was_reached=Probe(reached.filter(ABOUT_ITS_PRESENT_TIME)),
            restriction=Subquery(restrictions_today(site).filter(patient=OuterRef("patient")).values("reason")[:1]),
        )
        self.appointments: list[Any] = list(annotated.only(*NEEDED).order_by("date", "time", "pk"))
        specialties = Specialty.objects.in_bulk()
        for one in self.appointments:  # shared, because making an object for each of thousands is slow
            one.specialty = specialties.get(one.specialty_id)
        patients = {one.patient_id: one.patient for one in self.appointments}
        ids = list(patients)
        self.preferences = {one.patient_id: one for one in Preference.objects.filter(patient__among=ids)}
        arms = list(Assignment.objects.filter(patient__among=ids).annotate(ended_at=F("trial__ended_at")))
        self._running_arms = {one.patient_id: one for one in arms if not one.ended_at}
        self._arms: dict[int, Assignment] = {one.pk: one for one in arms}
        self.mobiles = {pk: addresses.mobiles(patient, site.country) for pk, patient in patients.items()}
        self.emails = {pk: addresses.emails(patient) for pk, patient in patients.items()}
        self.blocks = addresses.blocks(one for pk in ids for one in (*self.mobiles[pk], *self.emails[pk]))
        self._read_wrong_numbers(site)
        self.occasions = {one.pk: occasion(one) for one in self.appointments}
        self._by_occasion = _messages_by("occasion", list(self.occasions.values()))
        self._by_appointment = _messages_by("appointment_id", list(self.occasions))

    def arm(self, appointment: Any) -> Assignment | None:
        """An appointment that counts in a trial keeps its arm after the trial has ended."""
        return self._running_arms.get(appointment.patient_id) or self._arms.get(appointment.counted_in)

    def attempts(self, appointment: Appointment) -> list[Message]:
        return self._by_occasion.get(self.occasions[appointment.pk], [])

    def was_since_told_otherwise(self, appointment: Appointment) -> bool:
        """It moved, a message said so, and it has moved back."""
        if not (attempts := self.attempts(appointment)):
            return False
        own = self._by_appointment.get(appointment.pk, [])
        return any(one.pk > attempts[-1].pk and one.delivery not in Message.NOT_ARRIVED for one in own)

    def usable_mobiles(self, patient: int) -> list[str]:
        """A wrong number that was not noted could be any of them."""
        own = [] if patient in self._with_a_wrong_number else self.mobiles[patient]
        return [number for number in own if number not in self._wrong_numbers]

    def _read_wrong_numbers(self, site: Site) -> None:
        # None is ever handled, and saying so lets an index find them.
        wrong = standing_calls().filter(outcome=Outcome.WRONG_NUMBER, handled_at=None)
        numbers = [number for own in self.mobiles.values() for number in own]
        self._wrong_numbers = set(wrong.filter(number__among=numbers).values_list("number", flat=True))
        # An older one's number was deleted with the patient's contact details.
        unnoted = wrong.filter(number="", at__gt=site.now() - timedelta(site.keep_contacts_days))
        self._with_a_wrong_number = set(unnoted.values_list("appointment__patient", flat=True))


def _messages_by(field: str, keys: list[Any]) -> dict[Any, list[Message]]:
    """Oldest first."""
    found = defaultdict(list)
    for message in Message.objects.filter(**{f"{field}__among": keys}).order_by("pk"):
        found[getattr(message, field)].append(message)
    return found

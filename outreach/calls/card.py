"""All that an agent needs for one call."""

from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from hospital.models import User
from models_registry.models import NO_SHOW, Prediction
from models_registry.reasons import in_words
from outreach.arrivals import day
from outreach.calls.recording import standing_calls, wrong_numbers
from outreach.calls.requests import is_the_last_word
from outreach.lists.days import Days
from outreach.lists.households import LARGEST_HOUSEHOLD
from outreach.lists.states import TO_CALL, State, arms_without_calls, restrictions_today, visible_listings, with_states
from outreach.models import ABOUT_ITS_PRESENT_TIME, REQUESTS, Call, Message
from outreach.scope import in_specialties_of
from scheduling.models import Appointment, Patient, Restriction, Status
from scheduling.phone_numbers import Phone, phones_in

MOST_APPOINTMENTS = 60


@dataclass(frozen=True)
class Coming:
    appointment: Appointment
    listing: Any  # with its state, if the day has been ranked
    reasons: list[str]
    is_ticked: bool
    arrival: day.Arrival | None  # where lateness is predicted
    request: str  # to cancel or move it, if that is the last thing that the patient said

    @property
    def key(self) -> str:
        return f"{self.appointment.pk} {self.appointment.date}"

    @property
    def state_label(self) -> str:
        return str(State(self.listing.state).label) if self.listing else ""


@dataclass(frozen=True)
class Member:
    patient: Patient
    coming: list[Coming]
    restrictions: list[Restriction]


@dataclass(frozen=True)
class Card:
    members: list[Member]  # the patient, then those who share their phone
    phones: list[Phone]
    wrong_numbers: set[str]
    contacts: list[Call | Message]  # the latest first

    @property
    def main(self) -> Member:
        return self.members[0]

    @property
    def first_number(self) -> str:
        return next(
            (phone.text for phone in self.phones if phone.is_usable and phone.text not in self.wrong_numbers), ""
        )

    @property
    def ticked(self) -> list[Coming]:
        return [coming for member in self.members for coming in member.coming if coming.is_ticked]

    @property
    def has_request(self) -> bool:
        return any(one.request for one in self.ticked)

    @property
    def likely_late(self) -> day.Arrival | None:
        return next((one.arrival for one in self.ticked if one.arrival and one.arrival.is_likely_late), None)


def reachable(agent: User) -> QuerySet[Appointment]:
    """The appointments that this person may see and record a call about."""
    hidden = arms_without_calls().filter(patient=OuterRef("patient"), trial__ended_at=None)
    appointments = Appointment.objects.filter(~Exists(hidden))
    return in_specialties_of(agent, appointments, "specialty")


def coming(agent: User, days: Days) -> QuerySet[Appointment]:
    return reachable(agent).filter(status=Status.BOOKED, date__gte=days.today)


def card_for(patient: Patient, agent: User) -> Card:
    days = Days.now()
    phones = phones_in(patient.best_phone, days.site.country)
    patients = [patient, *_siblings(patient, phones, coming(agent, days), days.site.country)]
    own = coming(agent, days).filter(patient__in=patients).select_related("specialty").order_by("date", "time")
    appointments = list(own[:MOST_APPOINTMENTS])
    listings = {
        (one.appointment_id, one.date): one
        for one in with_states(visible_listings(agent).filter(appointment__in=appointments))
    }
    reasons = dict(
        Prediction.objects.filter(target=NO_SHOW, appointment__in=appointments).values_list("appointment", "reasons")
    )
    scored = day.scored(Appointment.objects.filter(pk__in=[one.pk for one in appointments]))
    arrivals = {one.appointment.pk: one for one in day.arrivals(list(scored))}
    said = standing_calls().filter(is_the_last_word(), ABOUT_ITS_PRESENT_TIME, appointment__in=appointments)
    requests = {(one.appointment_id, one.date): one.get_outcome_display() for one in said.filter(outcome__in=REQUESTS)}
    held, restrictions = (
        set(agent.holds.values_list("patient", flat=True)),
        list(restrictions_today().filter(patient__in=patients)),
    )

    def is_due(appointment: Appointment) -> bool:
        listing: Any = listings.get((appointment.pk, appointment.date))
        in_time = appointment.date <= days.open[1] or (listing and listing.last_outcome)
        return bool(listing and listing.state in TO_CALL and in_time and appointment.patient_id in held)

    # For a patient who rings in and is on no list, the call is about their next appointment.
    ticked = [one for one in appointments if is_due(one)] or [
        one for one in appointments if one.patient_id == patient.pk
    ][:1]
    members = [
        Member(
            member,
            [
                Coming(
                    one,
                    listings.get((one.pk, one.date)),
                    in_words(reasons[one.pk], one) if one.pk in reasons else [],
                    one in ticked,
                    arrivals.get(one.pk),
                    requests.get((one.pk, one.date), ""),
                )
                for one in appointments
                if one.patient_id == member.pk
            ],
            [restriction for restriction in restrictions if restriction.patient_id == member.pk],
        )
        for member in patients
    ]
    return Card(members, phones, wrong_numbers(patient), _contacts(reachable(agent).filter(patient__in=patients)))


def _contacts(appointments: QuerySet[Appointment]) -> list[Call | Message]:
    about, ids = ("appointment__patient", "appointment__specialty"), list(appointments.values_list("pk", flat=True))
    contacts: list[Call | Message] = [
        *Call.objects.filter(appointment__among=ids).select_related("author", *about),
        *Message.objects.filter(appointment__among=ids).select_related(*about),
    ]
    return sorted(contacts, key=lambda contact: (contact.at, contact.pk), reverse=True)


def _siblings(
    patient: Patient, phones: list[Phone], appointments: QuerySet[Appointment], country: str
) -> list[Patient]:
    endings = [phone.last_digits for phone in phones if phone.is_usable]
    if not endings:
        return []
    has_one = reduce(
        or_,
        (Q(phone__contains=ending, corrected_phone=None) | Q(corrected_phone__contains=ending) for ending in endings),
    )
    found = (
        Patient.objects.filter(has_one, pk__in=appointments.values("patient"))
        .exclude(pk=patient.pk)
        .order_by("pk")[:100]
    )
    own = {phone.text for phone in phones}
    siblings = [other for other in found if own & {phone.text for phone in phones_in(other.best_phone, country)}]
    return siblings if len(siblings) < LARGEST_HOUSEHOLD else []

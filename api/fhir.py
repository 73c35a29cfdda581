"""A FHIR R4 bundle of Appointment and Patient resources, as rows in the canonical columns."""

from typing import Literal

from ninja import Field, Schema

from api.schemas import MOST_RECORDS, Text
from scheduling.phone_numbers import SEPARATOR

# The importer knows the others by name.
STATUSES = {"pending": "booked", "proposed": "cancelled", "waitlist": "cancelled", "entered-in-error": "cancelled"}
MEDICAL_RECORD_NUMBER = "MR"


class Coding(Schema):
    code: Text = ""
    display: Text = ""


class Concept(Schema):
    text: Text = ""
    coding: list[Coding] = []

    def __str__(self) -> str:
        return self.text or next((coding.display or coding.code for coding in self.coding), "")


class Identifier(Schema):
    value: Text = ""
    type: Concept = Concept()


class Reference(Schema):
    reference: Text = ""
    type: Text = ""
    display: Text = ""
    identifier: Identifier = Identifier()


class Participant(Schema):
    actor: Reference = Reference()


class Name(Schema):
    use: Text = ""
    text: Text = ""
    family: Text = ""
    given: list[Text] = []


class ContactPoint(Schema):
    system: Text = ""
    use: Text = ""
    value: Text = ""


class Address(Schema):
    district: Text = ""
    city: Text = ""


class Appointment(Schema):
    resourceType: Literal["Appointment"]
    id: Text = ""
    identifier: list[Identifier] = []
    status: Text
    start: Text = ""
    created: Text = ""
    minutesDuration: int | None = None
    specialty: list[Concept] = []
    serviceType: list[Concept] = []
    appointmentType: Concept = Concept()
    participant: list[Participant] = []


class Patient(Schema):
    resourceType: Literal["Patient"]
    id: Text = ""
    identifier: list[Identifier] = []
    name: list[Name] = []
    telecom: list[ContactPoint] = []
    gender: Text = ""
    birthDate: Text = ""
    address: list[Address] = []
    deceasedBoolean: bool = False
    deceasedDateTime: Text = ""


class OtherResource(Schema):
    """Passed over."""

    resourceType: Text


class Entry(Schema):
    fullUrl: Text = ""
    resource: Appointment | Patient | OtherResource | None = Field(None, union_mode="left_to_right")


class Bundle(Schema):
    resourceType: Literal["Bundle"]
    entry: list[Entry] = Field([], max_length=2 * MOST_RECORDS)


def malformed_entries(bundle: Bundle) -> list[int]:
    """An Appointment or Patient that did not fit its schema must not be passed over like any other resource."""
    resources = enumerate(entry.resource for entry in bundle.entry)
    return [
        at for at, one in resources if isinstance(one, OtherResource) and one.resourceType in ("Appointment", "Patient")
    ]


def appointment_rows(bundle: Bundle) -> list[dict[str, object]]:
    patients = {
        address: entry.resource
        for entry in bundle.entry
        if isinstance(entry.resource, Patient)
        for address in (entry.fullUrl, f"Patient/{entry.resource.id}")
        if address not in ("", "Patient/")
    }
    return [_row(entry.resource, patients) for entry in bundle.entry if isinstance(entry.resource, Appointment)]


def death_rows(bundle: Bundle) -> list[dict[str, object]]:
    patients = (entry.resource for entry in bundle.entry if isinstance(entry.resource, Patient))
    return [
        {"patient_id": _id(one), "since": one.deceasedDateTime[:10]}
        for one in patients
        if one.deceasedBoolean or one.deceasedDateTime
    ]


def _row(appointment: Appointment, patients: dict[str, Patient]) -> dict[str, object]:
    actors = [participant.actor for participant in appointment.participant]
    addresses = (address for actor in actors for address in (actor.reference, _relative(actor)))
    patient = next((patients[address] for address in addresses if address in patients), None)
    named = next((actor for actor in actors if _is(actor, "Patient")), Reference())
    return {
        "appointment_id": _id(appointment),
        # A bare reference is the server's own key, which would not match the id in the hospital's files.
        "patient_id": _id(patient) if patient else named.identifier.value,
        "date": appointment.start,
        "status": STATUSES.get(appointment.status, appointment.status),
        "booked_at": appointment.created,
        "duration_minutes": appointment.minutesDuration,
        "specialty": next(map(str, appointment.specialty or appointment.serviceType), ""),
        "visit_type": str(appointment.appointmentType),
        "provider": next((actor.display for actor in actors if _is(actor, "Practitioner")), ""),
        **(_details(patient) if patient else {"name": named.display}),
    }


def _details(patient: Patient) -> dict[str, str]:
    name = min(patient.name, key=lambda name: name.use not in ("usual", "official"), default=Name())
    current = [point for point in patient.telecom if point.use != "old"]
    return {
        "name": name.text or " ".join([*name.given, name.family]),
        "phone": SEPARATOR.join(point.value for point in current if point.system in ("phone", "sms")),
        "email": next((point.value for point in current if point.system == "email"), ""),
        "birth_date": patient.birthDate,
        "sex": "" if patient.gender == "unknown" else patient.gender,
        "area": next((address.district or address.city for address in patient.address), ""),
    }


def _id(resource: Appointment | Patient) -> str:
    given = [identifier for identifier in resource.identifier if identifier.value]
    numbers = [one for one in given if any(coding.code == MEDICAL_RECORD_NUMBER for coding in one.type.coding)]
    return next((identifier.value for identifier in numbers or given), resource.id)


def _relative(actor: Reference) -> str:
    return "/".join(actor.reference.partition("/_history")[0].split("/")[-2:])


def _is(actor: Reference, kind: str) -> bool:
    return actor.type == kind or _relative(actor).startswith(kind)

"""Export or erase all that is held about one patient."""

import json
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from hospital import audit
from hospital.errors import UserError
from hospital.models import User
from models_registry.models import Prediction
from outreach.models import Assignment, Call, Hold, Listing, Message, Offer, Preference
from outreach.watch.cases import reviews_of
from scheduling.models import Change, Contact, Patient, Restriction
from scheduling.storing.patients import erased_key, patients_with_id
from scheduling.storing.revisions import next_revision


def find(code: str) -> Patient:
    if patient := patients_with_id(code).first():
        return patient
    raise UserError(_("No patient has that id."))


def export(patient: Patient, author: User | None) -> str:
    """As JSON."""
    audit.record(author, "exported a patient's data", patients=[patient.pk])
    own = {"appointment__patient": patient}
    held = {
        "patient": _rows(Patient.objects.filter(pk=patient.pk))[0],
        **{name: _rows(rows) for name, rows in _records(patient).items()},
        "predictions": _rows(
            Prediction.objects.filter(
                # By id, because with joins the database would read every prediction.
                Q(appointment__in=_ids(patient.appointments.all()))
                | Q(admission__in=_ids(patient.admissions.all()))
                | Q(patient_year__in=_ids(patient.years.all()))
                | Q(patient=patient)
            ),
            "version__number",
        ),
        "reviews": _rows(reviews_of(patient), "author__username"),
        "listings": _rows(Listing.objects.filter(**own)),
        "calls": _rows(Call.objects.filter(**own), "author__username"),
        "messages": _rows(Message.objects.filter(**own)),
        "message_preferences": _rows(patient.message_preferences.all()),
        "offers": _rows(Offer.objects.filter(entry__patient=patient), "author__username"),
        "restrictions": _rows(patient.restrictions.all()),
        "trials": list(Assignment.objects.filter(patient=patient).values("trial_id", "is_control", "treatment")),
        "seen_or_changed_by": list(audit.entries_about(patient.pk).values("at", "username", "action")),
    }
    return json.dumps(held, cls=DjangoJSONEncoder, indent=2, ensure_ascii=False)


def erase(patient: Patient, author: User | None) -> None:
    """An opt-out or a death stays, under a digest of the id, so that no later file can list the patient again."""
    with next_revision():
        if patient.message_preferences.filter(opted_out=True).exists():  # only a restriction outlasts erasure
            Restriction.objects.create(patient=patient, reason=Restriction.Reason.OPTED_OUT)
        records = _records(patient).values()
        for rows in (Patient.objects.filter(pk=patient.pk), patient.restrictions.all(), *records):
            Change.objects.filter(table=rows.model._meta.label, row_id__in=rows).delete()
        for rows in (
            *(model.objects.filter(appointment__patient=patient) for model in (Contact, Offer)),
            reviews_of(patient),
            *records,
            patient.restrictions.filter(reason=Restriction.Reason.ADMITTED),
            *(model.objects.filter(patient=patient) for model in (Assignment, Hold, Preference, Prediction)),
        ):
            rows.delete()
        audit.record(author, "erased a patient", patients=[patient.pk])
        if patient.restrictions.update(added_by=None, code=""):
            Patient(
                pk=patient.pk, key=erased_key(patient.key), code="", from_number_cell=patient.from_number_cell
            ).save()
        else:
            patient.delete()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log still has the old pages


def _records(patient: Patient) -> dict[str, QuerySet[Any]]:
    """What the hospital's files have said of them."""
    return {
        "appointments": patient.appointments.all(),
        "admissions": patient.admissions.all(),
        "emergency_visits": patient.emergency_visits.all(),
        "patient_years": patient.years.all(),
        "waiting_list": patient.waiting_entries.all(),
    }


def _ids(rows: QuerySet[Any]) -> list[int]:
    return list(rows.values_list("pk", flat=True))


def _rows(rows: QuerySet[Any], *also: str) -> list[dict[str, Any]]:
    columns = [field.attname for field in rows.model._meta.concrete_fields]
    return list(rows.order_by("pk").values(*columns, *also, *["specialty__name"] * ("specialty_id" in columns)))

"""Lists and predictions going out, and calls coming back."""

from typing import Any
from uuid import uuid4

from django.db.models import F
from django.http import HttpResponse
from ninja import Field, Query, Router, Status
from ninja.errors import HttpError

from api.access import ApiRequest, TokenAuth
from api.answers import as_items, is_pending
from api.schemas import CallIn, CallOut, Day, Listed, Message, Page, Paging, Predicted, Text, errors
from hospital import audit
from hospital.errors import UserError
from hospital.models import Specialty
from hospital.roles import Action
from models_registry import versions
from models_registry.models import NO_SHOW, Prediction
from outreach.calls import recording
from outreach.calls.card import reachable
from outreach.forms import CallForm
from outreach.lists import freshness, rows
from outreach.lists.days import Days, Span
from outreach.models import Call
from scheduling.models import Status as AppointmentStatus

router = Router(tags=["Lists"])
BEING_MADE = Status(202, {"detail": "The appointments are being ranked. Ask again in a moment."})


class DayQuery(Paging):
    date: Day | None = Field(None, description="The appointments' day. By default, the days that are called today.")


class ListQuery(DayQuery):
    specialty: Text = ""
    all: bool = Field(False, description="The full ranking, and not only those who are still to be called.")


@router.get(
    "/list",
    auth=TokenAuth(Action.SEE_CONTACTS),
    response={200: Page[Listed], 202: Message, **errors(404, 409)},
    summary="Get a call list",
)
def call_list(request: ApiRequest, response: HttpResponse, query: Query[ListQuery]) -> Any:
    days = Days.now()
    try:
        specialty = Specialty.named(query.specialty).pk if query.specialty else None
    except UserError as error:
        raise HttpError(404, str(error)) from error
    if not (span := _ranked_span(days, query, response)):
        return BEING_MADE
    # Offsets count those who have been called too, so that recording one page does not shift the next.
    everybody = rows.ranked(span, request.auth, specialty, query.all)
    ranked = rows.as_rows(everybody[query.rows], days.site.country, rows.specialties_above(everybody, query.offset))
    page = [row for row in ranked if query.all or row.is_to_call]
    audit.record(request.auth, "exported a list", str(span[1]), (row.appointment.patient_id for row in page))
    return {"count": everybody.count(), "items": as_items(rows.as_table(page))}


@router.get(
    "/predictions",
    auth=TokenAuth(Action.READ_REPORTS),
    response={200: Page[Predicted], 202: Message, **errors(409)},
    summary="Get a day's risks",
)
def predictions(request: ApiRequest, response: HttpResponse, query: Query[DayQuery]) -> Any:
    """For every appointment that is still booked. No name or phone is among them."""
    if not (span := _ranked_span(Days.now(), query, response)):
        return BEING_MADE
    booked = reachable(request.auth).filter(date__range=span, status=AppointmentStatus.BOOKED)
    found = Prediction.objects.filter(target=NO_SHOW, appointment__in=booked).order_by("appointment")
    page = found.values(
        "risk", "flagged", code=F("appointment__code"), date=F("appointment__date"), model_version=F("version__number")
    )
    audit.record(
        request.auth,
        "exported predictions",
        str(span[1]),
        found.values_list("appointment__patient", flat=True)[query.rows],
    )
    return {"count": found.count(), "items": [{**one, "appointment_id": one["code"]} for one in page[query.rows]]}


@router.post(
    "/calls", auth=TokenAuth(Action.CALL), response={201: CallOut, **errors(404, 409)}, summary="Record a call"
)
def record_call(request: ApiRequest, call: CallIn) -> Status:
    if not (appointment := reachable(request.auth).filter(code=call.appointment_id).first()):
        raise HttpError(404, "No appointment has that appointment_id.")
    about = [f"{appointment.pk} {call.date or appointment.date}"]
    form = CallForm(request.auth, call.model_dump() | {"token": call.call_id or uuid4(), "about": about})
    if not form.is_valid():
        raise HttpError(422, " ".join(str(message) for messages in form.errors.values() for message in messages))
    recording.record(form.said(), form.cleaned_data["about"], request.auth)
    if not Call.objects.filter(
        token=form.cleaned_data["token"], appointment=appointment, outcome=call.outcome
    ).exists():
        raise HttpError(409, "That call_id was already used for another appointment or outcome.")
    return Status(201, {"call_id": form.cleaned_data["token"]})


def _ranked_span(days: Days, query: DayQuery, response: HttpResponse) -> Span | None:
    """None while its ranking is being made."""
    if not versions.live_version():
        raise HttpError(409, "No model has been trained yet.")
    span = days.span(query.date)
    return None if is_pending(freshness.ask_for(days, span), response) else span

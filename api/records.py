"""Records coming in. Whatever their form, they become an upload and go through the one importer."""

import io
from typing import Annotated, Any, Literal

import pandas as pd
from django.core.files.base import ContentFile
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Router, Schema, Status, UploadedFile
from ninja.errors import HttpError
from pydantic import FiniteFloat

from api import fhir
from api.access import ApiRequest, TokenAuth
from api.schemas import MOST_RECORDS, AppointmentsIn, Text, UploadOut, errors
from hospital.roles import Action
from scheduling import uploads
from scheduling.files import limits, writing
from scheduling.kinds import KINDS
from scheduling.models import Profile, Upload
from scheduling.upload_report import why_not_imported

router = Router(auth=TokenAuth(Action.UPLOAD), tags=["Records"])
STATES = {Upload.State.READING: "working", Upload.State.UNDOING: "working", Upload.State.PREVIEW: "refused"}


class FileOptions(Schema):
    kind: Literal[tuple(KINDS)] = "appointments"  # type: ignore[valid-type]
    profile: Text = ""
    skip_bad_rows: bool = False
    withdraw_missing: bool = False


class RecordsIn(Schema):
    kind: Literal[tuple(KINDS)]  # type: ignore[valid-type]
    records: list[dict[Text, Text | int | FiniteFloat | None]] = Field(min_length=1, max_length=MOST_RECORDS)
    skip_bad_rows: bool = False


@router.post("/uploads", response={202: UploadOut, **errors(404)}, summary="Send a file")
def send_file(request: ApiRequest, file: File[UploadedFile], options: Form[FileOptions]) -> Status:
    """It is imported in the background. Ask for the upload until its state is no longer `working`."""
    limits.check_bytes(file.size or 0)
    if options.profile and not Profile.objects.filter(name=options.profile, kind=options.kind).exists():
        raise HttpError(404, f"There is no such profile for {options.kind}.")
    upload = Upload(kind=options.kind, author=request.auth, profile_name=options.profile)
    uploads.receive(
        file,
        upload,
        to_mapping=True,
        to_find_profile=True,
        to_skip_bad_rows=options.skip_bad_rows,
        to_withdraw_missing=options.withdraw_missing,
    )
    return Status(202, _described(upload))


@router.post("/appointments", response={202: UploadOut, **errors()}, summary="Send appointments")
def send_appointments(request: ApiRequest, body: AppointmentsIn) -> Status:
    """New or changed ones. Those that are not sent stay as they are."""
    rows = [appointment.model_dump() for appointment in body.appointments]
    return Status(202, _send_rows(request, "appointments", rows, body.skip_bad_rows))


@router.post("/records", response={202: UploadOut, **errors()}, summary="Send records of any kind")
def send_records(request: ApiRequest, body: RecordsIn) -> Status:
    """New or changed ones, under their canonical columns. Those that are not sent stay as they are."""
    if unknown := {name for record in body.records for name in record} - set(KINDS[body.kind].fields):
        raise HttpError(422, f"{min(unknown)} is not a column of {body.kind}.")
    return Status(202, _send_rows(request, body.kind, body.records, body.skip_bad_rows))


@router.post("/fhir", response={202: list[UploadOut], **errors()}, summary="Send a FHIR R4 bundle")
def send_bundle(request: ApiRequest, bundle: fhir.Bundle, skip_bad_rows: bool = False) -> Status:
    """Its appointments make one upload, and its deceased patients another."""
    if malformed := fhir.malformed_entries(bundle):
        raise HttpError(422, f"Entry {malformed[0]} is not a valid Appointment or Patient.")
    tables = {"deaths": fhir.death_rows(bundle), "appointments": fhir.appointment_rows(bundle)}
    return Status(202, [_send_rows(request, kind, rows, skip_bad_rows) for kind, rows in tables.items() if rows])


@router.get("/uploads/{upload_id}", response={200: UploadOut, **errors(404)}, summary="See how an upload went")
def upload_result(request: ApiRequest, upload_id: Annotated[int, Path(ge=1, lt=2**53)]) -> dict[str, Any]:
    return _described(get_object_or_404(Upload.objects.defer("problems"), pk=upload_id, author=request.auth))


def _send_rows(request: ApiRequest, kind: str, rows: list[dict[str, Any]], skip_bad_rows: bool) -> dict[str, Any]:
    content, upload = io.BytesIO(), Upload(kind=kind, author=request.auth)
    writing.write([pd.DataFrame(rows, dtype=object).astype("str")], content, "csv")
    file = ContentFile(content.getvalue(), f"api-{kind}.csv")
    return _described(
        uploads.receive(file, upload, to_mapping=True, to_skip_bad_rows=skip_bad_rows, is_whole_file=False)
    )


def _described(upload: Upload) -> dict[str, Any]:
    cause = " ".join(why_not_imported(upload).values()) if upload.state == Upload.State.PREVIEW else upload.failure
    return {
        **upload.report,
        "id": upload.pk,
        "kind": upload.kind,
        "state": STATES.get(Upload.State(upload.state), upload.state),
        "cause": cause,
    }

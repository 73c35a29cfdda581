import gzip
from datetime import date
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.formats import date_format, number_format
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from hospital import audit
from hospital.access import StaffRequest, requires
from hospital.roles import Action
from jobs import queue
from scheduling import exporting, uploads
from scheduling.downloads import attachment, download
from scheduling.forms import PRIVATE_USES, MappingForm, UploadForm
from scheduling.kinds import KINDS, Kind
from scheduling.models import Status, Upload
from scheduling.storing import undo

RECENT_UPLOADS, MISSING_SHOWN = 15, 200


@requires(Action.UPLOAD)
def upload(request: StaffRequest) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None, initial={"kind": request.GET.get("kind")})
    if form.is_valid():
        received = uploads.receive(
            form.cleaned_data["file"],
            Upload(kind=form.cleaned_data["kind"] or "appointments", author=request.user),
            to_find_profile=True,
        )
        return redirect(f"{received.get_absolute_url()}?new")
    recent = Upload.objects.select_related("author").defer("problems", "preview").order_by("-pk")[:RECENT_UPLOADS]
    return render(request, "scheduling/upload.html", {"form": form, "recent": recent, "kinds": KINDS.values()})


@requires(Action.UPLOAD)
def detail(request: StaffRequest, pk: int) -> HttpResponse:
    upload = _upload(pk)
    if upload.state in (Upload.State.READING, Upload.State.UNDOING):
        return render(request, "scheduling/working.html", {"upload": upload, "job": queue.latest(upload.batch)})
    if upload.state == Upload.State.PREVIEW:
        return _preview(request, upload)
    report, missing = upload.report, undo.still_missing(upload)
    missing_count = missing.count()
    is_settled_schedule = upload.state == Upload.State.IMPORTED and report.get("schedule_days") and not missing_count
    if is_settled_schedule and "new" in request.GET and request.user.may(Action.SEE_CONTACTS):
        messages.success(request, _summary(upload))
        return redirect("list-for-upload", pk)
    if shown := list(missing.select_related("patient", "specialty").order_by("date", "time")[:MISSING_SHOWN]):
        audit.record(request.user, "saw missing appointments", upload.batch, [one.patient_id for one in shown])
    context = {
        "upload": upload,
        "kind": KINDS[upload.kind],
        "report": report,
        "missing": shown,
        "missing_count": missing_count,
        "is_latest": upload.can_be_undone and upload == undo.latest_import(),
    }
    return render(request, "scheduling/report.html", context)


@require_POST
@requires(Action.UPLOAD)
def act(request: StaffRequest, pk: int) -> HttpResponse:
    upload = _upload(pk)
    if "undo" in request.POST:
        undo.require_latest(upload)
        uploads.ask_undo(upload, request.user)
    elif "withdraw" in request.POST or "keep" in request.POST:
        undo.settle_missing(upload, "withdraw" in request.POST, request.user)
        return redirect(f"{upload.get_absolute_url()}?new")
    elif "discard" in request.POST:
        uploads.refuse(_("Discarded by %s.") % request.user.username, pk)
        return redirect("upload")
    return redirect(upload)


@requires(Action.UPLOAD)
def problems(request: StaffRequest, pk: int) -> HttpResponse:
    if not (packed := _upload(pk).problems):
        raise Http404
    return attachment(gzip.decompress(packed), f"problems-{pk}", "csv")


@requires(Action.UPLOAD)
def template(request: StaffRequest, ending: str) -> HttpResponse:
    if not (kind := KINDS.get(request.GET.get("kind", "appointments"))):
        raise Http404
    return download(exporting.template(kind), f"{kind.name}-template", ending)


def _upload(pk: int) -> Upload:
    return get_object_or_404(Upload.objects.defer("problems"), pk=pk)


def _preview(request: StaffRequest, upload: Upload) -> HttpResponse:
    sees_contacts = request.user.may(Action.SEE_CONTACTS)
    if not sees_contacts and upload.author != request.user:  # nobody knows yet which columns hold names
        raise PermissionDenied
    form = MappingForm(upload, sees_contacts, request.POST or None)
    if form.is_valid():
        consent = {
            "to_import": "import" in request.POST and form.sees_everything(),
            "to_mapping": True,
            "to_skip_bad_rows": form.cleaned_data["skip_bad_rows"],
        }
        uploads.answer(upload, form.choices(), form.cleaned_data["profile_name"], consent)
        return redirect(f"{upload.get_absolute_url()}?new")
    private = () if sees_contacts else PRIVATE_USES
    kind, fields = KINDS[upload.kind], form.preview["fields"]
    context: dict[str, Any] = {
        "columns": [(field, None if use in private else samples) for field, use, samples in form.columns()],
        "headers": [kind.fields[name].label for name in fields if name not in private],
        "rows": [
            (
                number,
                [_shown(kind, name, value) for name, value in zip(fields, values, strict=True) if name not in private],
            )
            for number, *values in form.preview["rows"]
        ],
    }
    audit.record(request.user, "saw a file's preview", upload.batch)
    return render(
        request, "scheduling/preview.html", context | {"upload": upload, "report": upload.report, "form": form}
    )


def _shown(kind: Kind, field: str, value: Any) -> Any:
    if value is None:
        return ""
    if kind.fields[field].has_dates and len(value) == len("2026-09-24"):
        return date_format(date.fromisoformat(value), _("j M Y"))  # the month in words, so that a swap is plain to see
    if field == "status":
        return Status(value).label
    if isinstance(value, float):
        return number_format(f"{value:g}")
    return value[:5] if field == "time" else value


def _summary(upload: Upload) -> str:
    text = format_html(
        _("{name} was imported: {added} added, {updated} updated, {unchanged} unchanged."),
        name=upload.file_name,
        **upload.report,
    )
    link = _("See its problems") if upload.report["problem_count"] else _("See the report")
    return format_html('{} <a href="{}">{}</a>', text, upload.get_absolute_url(), link)

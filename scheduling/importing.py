"""The one way from a file to records, for pages and commands alike."""

import tempfile
import zlib
from dataclasses import asdict
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from hospital.models import User
from scheduling import upload_report
from scheduling.consent import Consent
from scheduling.kinds import KINDS
from scheduling.models import Profile, Upload
from scheduling.reading.choices import Choices
from scheduling.reading.reader import Progress, Reading, read_file
from scheduling.storing import undo
from scheduling.storing.importer import UnusableRowsError, store


def import_file(upload: Upload, path: Path, consent: Consent, progress: Progress) -> None:
    """Leaves the upload imported, or in preview with the reason. Raises UserError for a file that cannot be read."""
    profiles = Profile.objects.filter(kind=upload.kind)

    def profile_for(layout: str) -> Profile | None:
        if upload.profile_name or not consent.to_find_profile:
            return profiles.filter(name=upload.profile_name).first()
        return profiles.filter(layout=layout).order_by("saved_at").last()

    def saved_choices(layout: str) -> Choices | None:
        return Choices(**profile.choices) if (profile := profile_for(layout)) else None

    told = Choices(**upload.choices)
    reading = read_file(path, KINDS[upload.kind], told, saved_choices, progress)
    profile = profile_for(reading.layout)
    upload.profile_name = profile.name if profile else upload.profile_name
    is_familiar = profile or all(header == field for header, field in reading.mapping.items())
    if consent.to_import and not reading.questions and (consent.to_mapping or is_familiar):
        try:
            store(upload, reading, progress, consent)
        except UnusableRowsError:
            pass
        else:
            if upload.profile_name:
                _save_profile(upload, reading, profile)
            return
    upload_report.fill_in_report(upload, reading, {})
    upload.state, upload.preview = Upload.State.PREVIEW, upload_report.preview(upload, reading)


def import_stored_file(progress: Progress, upload_id: int, consent: dict[str, bool]) -> None:
    upload = Upload.objects.get(pk=upload_id)
    if upload.state != Upload.State.READING:
        return
    with tempfile.NamedTemporaryFile(dir=settings.DATA_DIR, prefix="upload-") as file:
        for chunk in upload.chunks.order_by("pk").iterator(chunk_size=4):
            file.write(zlib.decompress(chunk.data))
        file.flush()
        import_file(upload, Path(file.name), Consent(**consent), progress)
    if upload.state == Upload.State.PREVIEW:
        upload.save()


def undo_import(progress: Progress, upload_id: int, author_id: int) -> None:
    upload = Upload.objects.get(pk=upload_id)
    if upload.state == Upload.State.UNDOING:
        progress(0.1, _("Undoing the import"))
        undo.undo(upload, User.objects.get(pk=author_id))


def _save_profile(upload: Upload, reading: Reading, earlier: Profile | None) -> None:
    before = Choices(**earlier.choices) if earlier else Choices()
    statuses = before.statuses | {value: status for value, status in reading.statuses.items() if status}
    choices = Choices(reading.mapping, statuses, reading.date_order or before.dates, reading.sheet)
    values = {"kind": upload.kind, "layout": reading.layout, "choices": asdict(choices)}
    Profile.objects.update_or_create(name=upload.profile_name, defaults=values)

"""Import what the hospital's system leaves in a folder. The files are the hospital's, and are never moved."""

import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.mail import send_mail
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from hospital.errors import UserError
from hospital.models import Site, User
from hospital.roles import Role
from jobs.runner import Progress
from scheduling import uploads
from scheduling.files import limits
from scheduling.kinds import KINDS
from scheduling.models import Upload

UNFINISHED_ENDINGS = {".tmp", ".part", ".partial", ".filepart", ".crdownload"}
SHOWN_FOR = timedelta(days=3)


class Watcher:
    """A file is taken once its size and time have stood still. Other kinds of record go in subfolders by name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.first_seen: dict[str, float] = {}

    def look(self) -> None:
        files = self._files()
        self.first_seen = {mark: self.first_seen.get(mark, time.monotonic()) for mark in files}
        taken = set(Upload.objects.filter(watched_as__among=list(files)).values_list("watched_as", flat=True))
        quiet = [
            mark
            for mark in files
            if mark not in taken and time.monotonic() - self.first_seen[mark] >= settings.WATCH_QUIET_SECONDS
        ]
        # One at a time and oldest first, so that a later export always has the last word.
        if quiet and not Upload.objects.filter(state=Upload.State.READING).exclude(watched_as="").exists():
            _take(*files[quiet[0]], mark=quiet[0])

    def _files(self) -> dict[str, tuple[Path, str]]:
        found = []
        for folder, kind in ((self.folder, "appointments"), *((self.folder / kind, kind) for kind in KINDS)):
            for path in folder.glob("[!.~]*"):
                if path.is_file() and path.suffix.lower() not in UNFINISHED_ENDINGS:
                    status = path.stat()
                    found.append(
                        (
                            status.st_mtime_ns,
                            ascii(f"{kind}/{path.name} {status.st_size} {status.st_mtime_ns}"),
                            path,
                            kind,
                        )
                    )
        return {mark: (path, kind) for _time, mark, path, kind in sorted(found)}


def failed_lately() -> QuerySet[Upload]:
    """Without those that a later copy of the file has made good."""
    made_good = Upload.objects.filter(
        pk__gt=OuterRef("pk"), file_name=OuterRef("file_name"), state=Upload.State.IMPORTED
    )
    failed = Upload.objects.filter(
        state__in=[Upload.State.PREVIEW, Upload.State.REFUSED], created_at__gt=timezone.now() - SHOWN_FOR
    )
    return failed.exclude(watched_as="").filter(~Exists(made_good)).only("file_name")


def report_failures(progress: Progress) -> None:
    """The email gives no cause, because a cause can quote the file."""
    people = User.objects.filter(role__in=[Role.MANAGER, Role.ADMINISTRATOR], is_active=True).exclude(email="")
    with translation.override(Site.current().language):
        for upload in failed_lately().filter(was_reported=False):
            text = _("%(name)s, from the watched folder, was not imported.") % {"name": upload.file_name}
            link = f"{_('See why')}: {settings.SITE_URL}{upload.get_absolute_url()}"
            send_mail(
                _("NoShow could not import a file"),
                f"{text}\n\n{link}\n",
                None,
                list(people.values_list("email", flat=True)),
            )
            Upload.objects.filter(pk=upload.pk).update(was_reported=True)


def _take(path: Path, kind: str, mark: str) -> None:
    name = path.name.encode(errors="replace").decode()
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            uploads.receive(File(file, name), Upload(kind=kind, watched_as=mark), to_find_profile=True)
    except (UserError, OSError) as error:
        Upload.objects.create(
            kind=kind, file_name=name, watched_as=mark, state=Upload.State.REFUSED, failure=str(error)
        )

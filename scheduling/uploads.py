"""What the upload pages can ask for. The work is done by `importing`, in a worker."""

import zlib
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.db import transaction

from hospital.models import User
from jobs import queue
from scheduling.models import Upload, UploadChunk

IMPORT = queue.Task("scheduling.importing.import_stored_file", on_failure="scheduling.uploads.refuse")
UNDO = queue.Task("scheduling.importing.undo_import", on_failure="scheduling.uploads.keep")
CHUNK_BYTES = 4 * 2**20


def receive(file: File, upload: Upload, **consent: bool) -> Upload:
    upload.file_name = PurePath(file.name or "").name.replace("\x00", "")[:255]
    upload.save()
    try:
        for chunk in file.chunks(CHUNK_BYTES):  # each in its own transaction, so that no agent waits
            UploadChunk.objects.create(upload=upload, data=zlib.compress(chunk, 1))
        queue.enqueue(IMPORT, upload.batch, upload_id=upload.pk, consent=consent)
    except BaseException:
        upload.delete()
        raise
    return upload


@transaction.atomic
def answer(upload: Upload, choices: dict[str, Any], profile_name: str, consent: dict[str, bool]) -> None:
    if _move(upload.pk, Upload.State.PREVIEW, Upload.State.READING, choices=choices, profile_name=profile_name):
        queue.enqueue(IMPORT, upload.batch, upload_id=upload.pk, consent=consent)


@transaction.atomic
def ask_undo(upload: Upload, author: User) -> None:
    if _move(upload.pk, Upload.State.IMPORTED, Upload.State.UNDOING, failure=""):
        queue.enqueue(UNDO, upload.batch, upload_id=upload.pk, author_id=author.pk)


@transaction.atomic
def refuse(cause: str, upload_id: int, **unused: Any) -> None:
    if any(
        _move(upload_id, state, Upload.State.REFUSED, failure=cause, preview=None)
        for state in (Upload.State.READING, Upload.State.PREVIEW)
    ):
        UploadChunk.objects.filter(upload_id=upload_id).delete()


def keep(cause: str, upload_id: int, **unused: Any) -> None:
    _move(upload_id, Upload.State.UNDOING, Upload.State.IMPORTED, failure=cause)


def _move(upload_id: int, start: str, end: str, **values: Any) -> bool:
    return bool(Upload.objects.filter(pk=upload_id, state=start).update(state=end, **values))

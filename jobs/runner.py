"""Run a job: claim its row, keep its heartbeat, record how it ended."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from hospital.errors import UserError
from jobs.models import Job

MOST_ATTEMPTS = 4
REPORT_SECONDS = 0.3

logger = logging.getLogger(__name__)


class StoppedError(BaseException):
    """The job was cancelled or given to another worker. No task should catch this."""


class Progress:
    """Call it with the share done and, if it has changed, the step in the user's words."""

    def __init__(self, job: Job) -> None:
        self._row, self._step, self._reported = _this_attempt(job), "", 0.0

    def __call__(self, done: float, step: str = "") -> None:
        if step in ("", self._step) and time.monotonic() < self._reported + REPORT_SECONDS:
            return
        self._step, self._reported = step or self._step, time.monotonic()
        if not self._row.update(done=done, step=self._step, touched_at=timezone.now()):
            raise StoppedError


def run(job_id: int) -> bool:
    """False if the job was not there to be claimed."""
    with transaction.atomic():
        waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
        if not waiting.update(state=Job.State.RUNNING, attempts=F("attempts") + 1, touched_at=timezone.now()):
            return False
        job = Job.objects.get(pk=job_id)
    with translation.override(job.language), _heartbeat(job), suppress(StoppedError):
        try:
            import_string(job.task)(Progress(job), **job.arguments)
        except UserError as error:
            fail(job, str(error))
        except (OperationalError, InterfaceError) as error:
            logger.exception("Job %s lost the database.", job.pk)
            connection.close()
            retry_or_fail(job, _("The database could not be used: %s") % str(error).strip().split("\n")[0])
        except OSError as error:
            fail(job, _("A file could not be written or read: %s") % error.strerror)
        except Exception as error:
            logger.exception("Job %s failed.", job.pk)
            fail(job, _("An unexpected fault (%s). The server's log has the details.") % type(error).__name__)
        else:
            _this_attempt(job).update(state=Job.State.DONE, done=1)
    return True


def retry_or_fail(job: Job, cause: str) -> None:
    if job.attempts < MOST_ATTEMPTS:
        _this_attempt(job).update(state=Job.State.QUEUED, touched_at=job.created_at)
    else:
        fail(job, cause)


@transaction.atomic
def fail(job: Job, cause: str) -> None:
    if _this_attempt(job).update(state=Job.State.FAILED, failure=cause) and job.on_failure:
        import_string(job.on_failure)(cause, **job.arguments)


def _this_attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(settings.JOB_SILENCE_SECONDS / 6):
            with suppress(DatabaseError, InterfaceError):
                _this_attempt(job).update(touched_at=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()

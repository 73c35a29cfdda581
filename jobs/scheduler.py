"""Restart work that was lost, and announce the time."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from jobs import queue, runner
from jobs.models import Job

EACH_MINUTE, EACH_HOUR = "each minute", "each hour"
KEPT = timedelta(days=2)

logger = logging.getLogger(__name__)


def requeue_silent() -> None:
    silent_since = timezone.now() - timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    for job in Job.objects.filter(state=Job.State.RUNNING, touched_at__lt=silent_since):
        with translation.override(job.language):
            runner.retry_or_fail(job, _("The worker stopped each time it tried this. It may be short of memory."))


def nudge_waiting(waited: timedelta) -> None:
    """Brokers lose messages. A second one for the same job does no harm."""
    for job in Job.objects.filter(state=Job.State.QUEUED, touched_at__lte=timezone.now() - waited).order_by("pk"):
        Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(touched_at=timezone.now())
        queue.nudge(job)


def forget_finished() -> None:
    Job.objects.filter(touched_at__lt=timezone.now() - KEPT).exclude(state__in=Job.UNFINISHED).delete()


def keep_time(stop: threading.Event, chore: Callable[[], None]) -> None:
    """`chore` is short work that has to be done on the scheduler's own machine."""
    pause, waited, due = settings.JOB_SILENCE_SECONDS / 15, timedelta(0), {EACH_MINUTE: 0.0, EACH_HOUR: 0.0}
    while not stop.is_set():
        try:
            close_old_connections()
            requeue_silent()
            nudge_waiting(waited)
            waited = timedelta(seconds=settings.JOB_SILENCE_SECONDS / 3)
            for event, seconds in ((EACH_MINUTE, 60), (EACH_HOUR, 3600)):
                if time.monotonic() >= due[event]:
                    queue.announce(event)
                    due[event] = time.monotonic() + seconds
            chore()
        except Exception:
            logger.exception("The scheduler will try again.")
        stop.wait(pause)

from datetime import timedelta

from django.db import models
from django.utils import timezone


class Job(models.Model):
    """The truth about a piece of background work. A broker message only says to come and look."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    task = models.CharField(max_length=200)
    on_failure = models.CharField(max_length=200, blank=True)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=20)
    batch = models.CharField(max_length=100, db_index=True)  # names the thing that the work is for
    language = models.CharField(max_length=10)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    done = models.FloatField(default=0)
    step = models.TextField(blank=True)
    failure = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    touched_at = models.DateTimeField(default=timezone.now)  # last nudged if queued, last heartbeat if running

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def failed_just_now(self) -> bool:
        return self.state == self.State.FAILED and timezone.now() - self.touched_at < timedelta(seconds=30)

"""Files that were given to the site, and what they changed."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _


class Profile(models.Model):
    """How to read the files that one system exports."""

    name = models.CharField(_("name"), max_length=120, unique=True)
    kind = models.CharField(_("kind"), max_length=30)
    layout = models.CharField(max_length=64, editable=False)  # a digest of the headers
    choices = models.JSONField(_("choices"))
    saved_at = models.DateTimeField(_("saved"), auto_now=True)

    class Meta:
        verbose_name, verbose_name_plural = _("file profile"), _("file profiles")

    def __str__(self) -> str:
        return self.name


class Upload(models.Model):
    class State(models.TextChoices):
        READING = "reading", _("Being read")
        PREVIEW = "preview", _("Waiting to be checked")
        IMPORTED = "imported", _("Imported")
        REFUSED = "refused", _("Not imported")
        UNDOING = "undoing", _("Being undone")
        UNDONE = "undone", _("Undone")

    kind = models.CharField(max_length=30)
    file_name = models.CharField(max_length=255)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    watched_as = models.TextField(blank=True)  # the name, size and time of a file from the watched folder
    was_reported = models.BooleanField(default=False)  # its failure, by email
    can_be_undone = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    choices = models.JSONField(default=dict)
    profile_name = models.CharField(max_length=120, blank=True)
    preview = models.JSONField(null=True)
    failure = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)  # of the rows as they were understood
    revision = models.PositiveIntegerField(null=True)  # of the records, once this was imported
    report = models.JSONField(default=dict)
    problems = models.BinaryField(null=True)  # every one, as gzipped CSV

    def get_absolute_url(self) -> str:
        return reverse("upload-detail", args=[self.pk])

    @property
    def batch(self) -> str:
        return f"upload {self.pk}"


class UploadChunk(models.Model):
    """A file waits in the database, so that workers need no shared folder. It is deleted once it has been used."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    data = models.BinaryField()


class Change(models.Model):
    """A row as it was before an upload changed it."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="changes")
    table = models.CharField(max_length=60)
    row_id = models.BigIntegerField()
    before = models.JSONField()

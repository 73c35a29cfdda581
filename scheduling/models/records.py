"""The hospital's records. Null is unknown. Dates and times are the hospital's wall clock, so no zone can move them."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from hospital.models import SingleRow, Specialty

# What a patient's past appointments say about their next.
HISTORY_COLUMNS = ("patient", "date", "time", "status", "booked_at", "arrived_at", "specialty")


def unpadded(column: str) -> models.Func:
    # The zero is in the template, because SQLite uses an index on an expression only if it has no parameter.
    return models.Func(column, template="LTRIM(%(expressions)s, '0')")


class Status(models.TextChoices):
    BOOKED = "booked", _("Booked")
    ATTENDED = "attended", _("Attended")
    NO_SHOW = "no_show", _("No-show")
    CANCELLED = "cancelled", _("Cancelled")


class Presence(models.TextChoices):
    """What became of a booked appointment when its day's schedule came again."""

    LISTED = "listed"
    MISSING = "missing"
    WITHDRAWN = "withdrawn"


class Revision(SingleRow):
    """Counts changes to the records, so that work based on an older state can tell."""

    number = models.PositiveIntegerField(default=0)


class Imported(models.Model):
    # Unchecked and unindexed, to keep large imports quick: only an undo looks for it.
    added_by = models.ForeignKey(
        "Upload", models.DO_NOTHING, db_constraint=False, db_index=False, null=True, related_name="+"
    )

    class Meta:
        abstract = True


class Record(Imported):
    code = models.TextField()  # the hospital's id, or one made up for a row without

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["code"], name="one_%(class)s_per_code")]


class Patient(Imported):
    key = models.TextField()  # the same however the id is punctuated
    code = models.TextField()  # the hospital's id as first written
    from_number_cell = models.BooleanField(default=False)  # so it may have lost leading zeros
    name = models.TextField(null=True)
    phone = models.TextField(null=True)
    email = models.TextField(null=True)
    birth_date = models.DateField(null=True)
    corrected_phone = models.TextField(null=True)  # typed by staff; no file overwrites it
    corrected_name = models.TextField(null=True)
    details_on = models.DateField(null=True)  # details from earlier than this only fill gaps

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key"], name="one_patient_per_key")]
        indexes = [models.Index(unpadded("key"), name="patient_key_unpadded")]

    @property
    def best_name(self) -> str:
        return self.corrected_name or self.name or ""

    @property
    def best_phone(self) -> str:
        return self.corrected_phone or self.phone or ""


class Appointment(Record):
    patient = models.ForeignKey(Patient, models.PROTECT, db_index=False, related_name="appointments")
    date = models.DateField(db_index=True)
    time = models.TimeField(null=True)
    status = models.CharField(max_length=10, choices=Status)
    presence = models.CharField(max_length=10, choices=Presence, default=Presence.LISTED)
    specialty = models.ForeignKey(Specialty, models.PROTECT, null=True, db_index=False, related_name="appointments")
    # ISO text, because a file may give either a date or a date and time, and either a time or a date and time.
    booked_at = models.TextField(null=True)
    arrived_at = models.TextField(null=True)
    provider = models.TextField(null=True)
    visit_type = models.TextField(null=True)
    duration_minutes = models.FloatField(null=True)
    # As they were at this appointment: taking a patient's latest would let the future into training.
    age = models.FloatField(null=True)
    sex = models.TextField(null=True)
    area = models.TextField(null=True)
    insurance = models.TextField(null=True)
    extras = models.JSONField(null=True)  # predictors and audit groups, by their prefixed names

    class Meta(Record.Meta):
        # Rows lie in the order of import. Here a patient's lie together, so a list need not visit each of them.
        indexes = [models.Index(fields=[*HISTORY_COLUMNS, "id"], name="appointments_by_patient")]

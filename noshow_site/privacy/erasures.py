"""A restore must not bring back a patient who was erased after the backup was made."""

from collections.abc import Iterator
from contextlib import contextmanager

from hospital.models import AuditEntry, Pepper
from noshow_site.privacy import patients
from scheduling.models import Patient


@contextmanager
def repeated(backup: str) -> Iterator[None]:
    """`backup` names its connection."""
    erased = _erased_since(backup)
    yield
    for patient in Patient.objects.filter(pk__among=erased).exclude(code=""):
        patients.erase(patient, None)


def _erased_since(backup: str) -> list[int]:
    """Nobody, if it is another site's backup, where the same numbers are other people."""
    last = AuditEntry.objects.using(backup).order_by("pk").last()
    made = last and AuditEntry.objects.filter(at=last.at, action=last.action).first()
    pepper = Pepper.objects.using(backup).first()
    if not made or (pepper and not Pepper.objects.filter(value=pepper.value).exists()):
        return []
    entries = AuditEntry.objects.filter(pk__gt=made.pk, action="erased a patient")
    return [int(number) for entry in entries for number in entry.patients.split()]

"""A restore must not have the dead rung, undo an opt-out, or give back access that was taken away."""

from collections.abc import Iterator
from contextlib import contextmanager

from api.models import Token
from hospital.models import AuditEntry, Pepper, Specialty, User
from hospital.roles import Role
from noshow_site.privacy import patients
from outreach.models import BlockedAddress, Preference
from scheduling.models import Patient, Restriction

RESTRICTION = ("reason", "since", "until", "code")


@contextmanager
def carried_over(backup: str) -> Iterator[None]:
    """`backup` names its connection. Nothing carries into another site's, where the same ids are other people."""
    last, pepper = AuditEntry.objects.using(backup).order_by("pk").last(), Pepper.objects.using(backup).first()
    made = last and AuditEntry.objects.filter(at=last.at, action=last.action).first()
    if not made or (pepper and not Pepper.objects.filter(value=pepper.value).exists()):
        yield
        return
    # They end from the last to the first: an erasure needs the pepper, and changes its patient's key.
    with _access(), _restrictions(), _erasures(made), _message_opt_outs(), _pepper():
        yield


@contextmanager
def _pepper() -> Iterator[None]:
    pepper = Pepper.objects.first()
    yield
    if pepper:
        pepper.save()


@contextmanager
def _message_opt_outs() -> Iterator[None]:
    digests = list(BlockedAddress.objects.filter(is_opt_out=True).values_list("digest", flat=True))
    keys = list(Preference.objects.filter(opted_out=True).values_list("patient__key", flat=True))
    yield
    for digest in digests:
        BlockedAddress.objects.update_or_create(digest=digest, defaults={"is_opt_out": True})
    for patient in Patient.objects.filter(key__among=keys):
        Preference.objects.update_or_create(patient=patient, defaults={"opted_out": True})


@contextmanager
def _erasures(made: AuditEntry) -> Iterator[None]:
    entries = AuditEntry.objects.filter(pk__gt=made.pk, action="erased a patient")
    erased = [int(number) for entry in entries for number in entry.patients.split()]
    yield
    for patient in Patient.objects.filter(pk__among=erased).exclude(code=""):
        patients.erase(patient, None)


@contextmanager
def _restrictions() -> Iterator[None]:
    """Also of patients whom the backup lacks, since the next file may have them."""
    lasting = Restriction.objects.exclude(reason=Restriction.Reason.ADMITTED)
    rows = lasting.values_list("patient__key", *RESTRICTION)
    before = list(rows.all())
    restricted = Patient.objects.filter(pk__in=lasting.values("patient"))
    known = {one["key"]: one for one in restricted.values("key", "code", "from_number_cell")}
    yield
    restored = set(rows.all())
    lost = [row for row in before if row not in restored]
    keys = {key for key, *_values in lost}
    ids = dict(Patient.objects.filter(key__among=list(keys)).values_list("key", "pk"))
    ids |= {one.key: one.pk for one in Patient.objects.bulk_create(Patient(**known[key]) for key in keys - set(ids))}
    Restriction.objects.bulk_create(
        Restriction(patient_id=ids[key], **dict(zip(RESTRICTION, values, strict=True))) for key, *values in lost
    )


@contextmanager
def _access() -> Iterator[None]:
    """Administrators added since stay, because the backup's may have been demoted."""
    people = list(User.objects.prefetch_related("specialties"))
    digests = list(Token.objects.values_list("digest", flat=True))
    yield
    Token.objects.exclude(digest__in=digests).delete()
    for person in people:
        if person.role == Role.ADMINISTRATOR or User.objects.filter(username=person.username).exists():
            values = {"password": person.password, "role": person.role, "is_active": person.is_active}
            User.objects.update_or_create(username=person.username, defaults=values)[0].specialties.set(
                Specialty.objects.get_or_create(key=one.key, defaults={"name": one.name})[0]
                for one in person.specialties.all()
            )

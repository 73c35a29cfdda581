"""Take back the latest import, or settle what an import left out."""

from typing import Any

import pandas as pd
from django.apps import apps
from django.db import connection, models
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from hospital import audit
from hospital.errors import UserError
from hospital.models import Specialty, User
from scheduling.frames import dtype_of
from scheduling.kinds import KINDS
from scheduling.lookups import Probe
from scheduling.models import Appointment, Change, Patient, Presence, Status, Upload
from scheduling.storing.importer import stage_values
from scheduling.storing.revisions import next_revision
from scheduling.storing.staging import BATCH_ROWS, Staging, quote, staging


def latest_import() -> Upload | None:
    done = Upload.objects.filter(state__in=[Upload.State.IMPORTED, Upload.State.UNDOING])
    return done.defer("problems").order_by("revision").last()


def require_latest(upload: Upload) -> None:
    if upload != latest_import():
        raise UserError(_("Only the latest import can be changed."))
    if not upload.can_be_undone:
        raise UserError(_("That import is too old to be undone."))


def still_missing(upload: Upload) -> QuerySet[Appointment]:
    """Those that a later import has changed are that import's to ask about, and to undo."""
    if upload.state != Upload.State.IMPORTED or not (ids := upload.report["missing"]):
        return Appointment.objects.none()
    later = Upload.objects.filter(revision__gt=upload.revision)
    changed = Change.objects.filter(upload__in=later, table=Appointment._meta.label, row_id__among=ids)
    missing = Appointment.objects.filter(pk__among=ids, presence=Presence.MISSING, status=Status.BOOKED)
    return missing.exclude(pk__in=changed.values("row_id"))


def settle_missing(upload: Upload, withdraw: bool, author: User) -> None:
    with staging() as staged, next_revision():
        upload.refresh_from_db(fields=["state", "report"])
        if not (ids := list(still_missing(upload).values_list("pk", flat=True))):
            return
        values = KINDS[upload.kind].when_missing(withdraw=True) if withdraw else {"presence": Presence.LISTED.value}
        stage_values(upload, ids, staged, values)
        staged.publish()
        unsettled = sorted(set(upload.report["missing"]) - set(ids))  # undoing a later import brings them back
        upload.report |= {"missing": unsettled, "withdrawn": upload.report["withdrawn"] + withdraw * len(ids)}
        upload.save(update_fields=["report"])
        audit.record(author, "withdrew missing appointments" if withdraw else "kept missing appointments", upload.batch)


def undo(upload: Upload, author: User | None) -> None:
    """A record that something else depends on, such as a call, stays as withdrawn."""
    with staging() as staged, next_revision():
        require_latest(upload)
        _stage_earlier_values(upload, staged)
        staged.publish()
        _delete_unneeded(added := _added_by(upload, KINDS[upload.kind].records()))
        withdrawn = KINDS[upload.kind].when_missing(withdraw=True)
        kept = added.update(**withdrawn) if withdrawn else 0
        _delete_unneeded(_added_by(upload, Patient.objects.all()))
        _delete_unneeded(Specialty.objects.all())
        upload.changes.all().delete()
        upload.state, upload.report = Upload.State.UNDONE, upload.report | {"kept": kept, "missing": []}
        upload.save(update_fields=["state", "report"])
        audit.record(author, "undid an import", upload.batch)


def _added_by(upload: Upload, rows: QuerySet[Any]) -> QuerySet[Any]:
    """No index finds them, but they come after every row of an earlier import."""
    earlier = rows.filter(Probe(Upload.objects.filter(pk=OuterRef("added_by"), revision__lt=upload.revision)))
    return rows.filter(added_by=upload, pk__gt=earlier.order_by("pk").values_list("pk", flat=True).last() or 0)


def _stage_earlier_values(upload: Upload, staged: Staging) -> None:
    for table in upload.changes.values_list("table", flat=True).distinct():
        model = apps.get_model(table)
        types = {field.attname: dtype_of(field) for field in model._meta.concrete_fields}
        changes = upload.changes.filter(table=table)
        ids = list(changes.values("row_id").annotate(first=models.Min("pk")).values_list("first", flat=True))
        for start in range(0, len(ids), BATCH_ROWS):
            batch = changes.filter(pk__among=ids[start : start + BATCH_ROWS]).values_list("before", flat=True)
            before = pd.DataFrame(list(batch), dtype=object)
            columns = [name for name in types if name in before]
            staged.update(model, before[columns].astype({name: types[name] for name in columns}))


def _delete_unneeded(rows: QuerySet[Any]) -> None:
    """In SQL, because Django would first load every row."""
    relations = [field for field in rows.model._meta.get_fields(include_hidden=True) if field.one_to_many]
    for relation in relations:
        if relation.on_delete is not models.CASCADE or relation.related_model._meta.auto_created:
            rows = rows.filter(
                ~Exists(relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")}))
            )
    for relation in relations:
        if relation.on_delete is models.CASCADE:
            relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows}).delete()
    query, parameters = rows.order_by().values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {quote(rows.model._meta.db_table)} WHERE id IN ({query})", parameters)

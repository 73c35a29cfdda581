"""Who saw, exported or changed what. Call it in the transaction of the change: signals would miss bulk writes."""

from collections.abc import Iterable
from typing import Any

from django.db import connection, connections
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.utils.translation import gettext_noop

from hospital.models import AuditEntry, User

SERVER = gettext_noop("(the server)")
GUARDS = {
    "sqlite": [
        f"CREATE TRIGGER IF NOT EXISTS audit_refuses_{change} BEFORE {change} ON hospital_auditentry "
        "BEGIN SELECT RAISE(ABORT, 'The audit log cannot be changed'); END"
        for change in ("update", "delete")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION audit_refuses() RETURNS trigger LANGUAGE plpgsql "
        "AS 'BEGIN RAISE EXCEPTION ''The audit log cannot be changed''; END'",
        "CREATE OR REPLACE TRIGGER audit_refuses BEFORE UPDATE OR DELETE OR TRUNCATE ON hospital_auditentry "
        "EXECUTE FUNCTION audit_refuses()",
    ],
}
# Each asks the index audit_by_patient.
MENTIONS = {
    "sqlite": "SELECT rowid FROM audit_by_patient(%s)",
    "postgresql": "SELECT id FROM hospital_auditentry WHERE string_to_array(trim(patients), ' ') @> ARRAY[%s]",
}


def protect(using: str, **unused: Any) -> None:
    """After every migration, because SQLite loses a table's triggers when the table is altered."""
    database = connections[using]
    if AuditEntry._meta.db_table in database.introspection.table_names():
        with database.cursor() as cursor:
            for statement in GUARDS[database.vendor]:
                cursor.execute(statement)


def record(user: User | None, action: str, detail: str = "", patients: Iterable[int] = ()) -> None:
    """Without a user it was a command or the site itself. `detail` must not identify a patient."""
    numbers = " ".join(map(str, sorted(set(patients))))
    username = user.username if user else SERVER
    AuditEntry.objects.create(username=username, action=action, detail=detail, patients=numbers and f" {numbers} ")


def entries_about(patient: int) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(pk__in=RawSQL(MENTIONS[connection.vendor], [str(patient)])).order_by("pk")

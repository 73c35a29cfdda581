"""An index from each patient's number to their audit entries. Both kinds take a few bytes for each mention."""

from collections.abc import Callable
from typing import Any

from django.db import migrations

MAKE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE audit_by_patient USING fts5"
        "(patients, content=hospital_auditentry, content_rowid=id, detail=none, columnsize=0)",
        "INSERT INTO audit_by_patient (audit_by_patient) VALUES ('rebuild')",
        "CREATE TRIGGER audit_is_indexed AFTER INSERT ON hospital_auditentry WHEN new.patients <> '' "
        "BEGIN INSERT INTO audit_by_patient (rowid, patients) VALUES (new.id, new.patients); END",
    ],
    "postgresql": [
        "CREATE INDEX audit_by_patient ON hospital_auditentry USING gin (string_to_array(trim(patients), ' '))",
    ],
}
DROP = {
    "sqlite": ["DROP TRIGGER audit_is_indexed", "DROP TABLE audit_by_patient"],
    "postgresql": ["DROP INDEX audit_by_patient"],
}


def running(statements: dict[str, list[str]]) -> Callable[[Any, Any], None]:
    def run(apps: Any, editor: Any) -> None:
        for statement in statements[editor.connection.vendor]:
            editor.execute(statement)

    return run


class Migration(migrations.Migration):
    dependencies = [("hospital", "0003_phone_and_audit_index")]

    operations = [
        migrations.RunPython(running(MAKE), running(DROP)),
        migrations.AlterModelOptions(
            "auditentry", {"verbose_name": "audit entry", "verbose_name_plural": "audit log entries"}
        ),
    ]

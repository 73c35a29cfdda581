"""Fill a site's tables as if it had ranked and called through its whole history. The risks and calls are made up."""

from datetime import date, timedelta
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from hospital.models import User
from outreach.models import Trial

TRIAL_DAYS = 56
IS_PAST = "status IN ('attended', 'no_show')"
RISK, IS_LISTED = "0.01 + id %% 40 / 100.0", "id %% 40 >= 32"
TOKEN = "CAST(1000000000000000 + id AS text) || 'aaaaaaaaaaaaaaaa'"


@transaction.atomic
def add(today: date, caller: User) -> None:
    """One appointment in five was listed and half of those were rung. The last weeks were a trial."""
    trial, now = Trial.objects.create(ended_at=timezone.now()), timezone.now()
    token = f"CAST({TOKEN} AS uuid)" if connection.vendor == "postgresql" else TOKEN
    statements = [
        f"""INSERT INTO outreach_assignment (trial_id, patient_id, household, is_control, numbers, treatment)
        SELECT %(trial)s, id, id, id %% 2 = 0, '[]', 'calls' FROM scheduling_patient WHERE id IN
        (SELECT patient_id FROM scheduling_appointment WHERE {IS_PAST} AND {IS_LISTED} AND date >= %(since)s)""",
        f"""INSERT INTO outreach_listing
        (appointment_id, date, risk, selected, choice, excluded, household, has_phone, assignment_id)
        SELECT id, date, {RISK}, {IS_LISTED}, '', '', '', TRUE, CASE WHEN {IS_LISTED} AND date >= %(since)s THEN
        (SELECT id FROM outreach_assignment WHERE patient_id = past.patient_id AND trial_id = %(trial)s) END
        FROM scheduling_appointment AS past WHERE {IS_PAST}""",
        """INSERT INTO models_registry_prediction (target, appointment_id, version_id, risk, flagged, reasons, top_risk)
        SELECT target, appointment_id, live.id, risk, selected, '[]', 0
        FROM outreach_listing CROSS JOIN models_registry_modelversion AS live
        WHERE is_live AND target IN ('no_show', 'late_arrival') AND date < %(today)s""",
        """INSERT INTO scheduling_contact (appointment_id, date, at, reached, retracted)
        SELECT appointment_id, date, %(then)s, TRUE, FALSE FROM outreach_listing
        WHERE selected AND appointment_id %% 2 = 0 AND date < %(today)s""",
        f"""INSERT INTO outreach_call (contact_ptr_id, token, author_id, outcome, number, note, handled_at)
        SELECT id, {token}, %(caller)s, CASE WHEN id %% 10 = 0 THEN 'cancels' ELSE 'confirmed' END, '', '',
        CASE WHEN id %% 10 = 0 THEN at END FROM scheduling_contact WHERE date < %(today)s""",
        *(
            f"""INSERT INTO hospital_auditentry (at, username, action, detail, patients)
            SELECT at, 'caller', '{action}', '', ' ' || patient_id || ' ' FROM scheduling_contact
            JOIN scheduling_appointment AS past ON past.id = appointment_id WHERE past.date < %(today)s"""
            for action in ("saw a card", "recorded a call")
        ),
    ]
    values: dict[str, Any] = {"trial": trial.pk, "caller": caller.pk, "today": today}
    values["since"] = today - timedelta(TRIAL_DAYS)
    values["then"] = connection.ops.adapt_datetimefield_value(now - timedelta(TRIAL_DAYS))
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement, values)
        if connection.vendor == "postgresql":  # as it would have done by itself over the years
            cursor.execute("ANALYZE")

"""A watch list for a file or the API."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from models_registry.targets import EXTENDED_STAY
from outreach.watch.cases import Case

Columns = dict[str, Callable[[Case], Any]]
PATIENT_COLUMNS: Columns = {
    "patient_id": lambda case: case.patient.code if case.patient else "",
    "name": lambda case: case.patient.best_name if case.patient else "",
}
STAY_COLUMNS: Columns = {
    "admission_id": lambda case: case.record.code,
    "specialty": lambda case: str(case.record.specialty or ""),
    "admitted_on": lambda case: str(case.record.admitted_on or ""),
}
ATTENDANCE_COLUMNS: Columns = {
    "row_id": lambda case: case.record.code if case.record else "",
    "prior_visits": lambda case: case.prediction.simple_rule,
    "top_risk": lambda case: round(case.prediction.top_risk, 4),
}
RESULT_COLUMNS: Columns = {
    "risk": lambda case: round(case.prediction.risk, 4),
    "flagged": lambda case: int(case.prediction.flagged),
    "reasons": lambda case: "; ".join(case.reasons),
    "reviewed_by": lambda case: case.review.author.username if case.review else "",
    "note": lambda case: case.review.note if case.review else "",
    "model_version": lambda case: case.prediction.version_number,
}


def as_table(target: str, found: list[Case]) -> pd.DataFrame:
    own = STAY_COLUMNS if target == EXTENDED_STAY else ATTENDANCE_COLUMNS
    columns = {**PATIENT_COLUMNS, **own, **RESULT_COLUMNS}
    return pd.DataFrame([[value(case) for value in columns.values()] for case in found], columns=list(columns))

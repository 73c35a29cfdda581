"""Score appointments with the live model."""

import pandas as pd
from django.db.models import QuerySet

from hospital.calendar import working_days
from hospital.models import Site
from models_registry import versions
from models_registry.models import ModelVersion, Prediction
from models_registry.stored_models import DamagedModelError, load_model
from scheduling import history
from scheduling.models import Appointment


def score(target: str, appointments: QuerySet[Appointment], explain: bool = False) -> tuple[ModelVersion, pd.DataFrame]:
    """Indexed by row id. A version that will not load gives way to the one before it."""
    version = versions.require_live(target)
    asked = list(appointments.values_list("pk", flat=True))
    if not asked:
        return version, pd.DataFrame({"risk": [], "flagged": [], "reasons": []}).astype({"flagged": bool})
    records, calendar = history.records(history.with_context(appointments)), working_days(Site.current())
    while True:
        try:
            return version, load_model(version).predict(records, records.index.isin(asked), calendar, explain)
        except DamagedModelError:
            versions.give_up_on(version)
            version = versions.require_live(target)


def save_predictions(version: ModelVersion, scored: pd.DataFrame) -> None:
    Prediction.objects.bulk_create(
        (
            Prediction(
                target=version.target, appointment_id=pk, version=version, risk=risk, flagged=flagged, reasons=reasons
            )
            for pk, risk, flagged, reasons in scored[["risk", "flagged", "reasons"]].itertuples()
        ),
        update_conflicts=True,
        unique_fields=["appointment", "target"],
        update_fields=["version", "risk", "flagged", "reasons"],
    )

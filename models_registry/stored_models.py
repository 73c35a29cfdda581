"""Fitted models in the database. Only training writes them; none is ever accepted from outside."""

import hashlib
from functools import cache, lru_cache
from typing import Any

import numpy as np

from models_registry.models import ModelVersion, StoredFit
from prediction import storage
from prediction.guards import Exclusions
from prediction.model import Model, Scorer
from prediction.recipe import Recipe
from prediction.targets import TARGETS

ENCODER = "encoder"


class DamagedModelError(Exception):
    """Its bytes have changed, or the installed libraries do not read it as it was written."""


def unsaved(fitted: Any) -> StoredFit:
    data = storage.dumps(fitted)
    return StoredFit(sha256=hashlib.sha256(data).hexdigest(), data=data, check_values=storage.check_values(fitted))


def load_model(version: ModelVersion) -> Model:
    rows = {row.specialty: row for row in version.specialties.all()}
    ids = {fit for row in rows.values() for fit in row.fits.values()}
    digests = dict(StoredFit.objects.filter(pk__in=ids).values_list("pk", "sha256"))

    @cache
    def scorer(specialty: str) -> Scorer:
        row = rows[specialty]
        fitted = {name: _load(fit, digests.get(fit)) for name, fit in row.fits.items() if row.weights.get(name, True)}
        return Scorer(
            fitted.pop(ENCODER), fitted, Recipe(dict(sorted(row.weights.items())), row.intercept, row.threshold)
        )

    exclusions = Exclusions(**{name: tuple(values) for name, values in version.exclusions.items()})
    return Model(TARGETS[version.target], frozenset(rows), scorer, exclusions, version.last_minute_rate)


@lru_cache(maxsize=200)
def _load(fit_id: int, sha256: str | None) -> Any:
    stored = StoredFit.objects.filter(pk=fit_id).first()
    try:
        if stored is None or hashlib.sha256(stored.data).hexdigest() != sha256:
            raise DamagedModelError
        fitted = storage.loads(bytes(stored.data))
        is_same = np.allclose(storage.check_values(fitted), stored.check_values, atol=1e-4)
    except Exception as error:  # damage, or a changed library, can fail in any way
        raise DamagedModelError from error
    if not is_same:
        raise DamagedModelError
    return fitted

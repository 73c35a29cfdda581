"""Training in three steps, so that workers can share the middle one: `prepare`, `fit_part`, `assemble`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from prediction import algorithms, explanation, guards, report
from prediction.arrays import Floats, Ints, Mask
from prediction.calendar import WorkingDays
from prediction.columns import AUDIT_GROUP
from prediction.encoding import Encoder
from prediction.methods import METHODS
from prediction.methods.method import Evidence, Progress
from prediction.metrics import can_be_judged
from prediction.model import Model, Scorer
from prediction.parts import FINAL, HELD_OUT, HOSPITAL, TRIAL, Part, PartFit, Settings, recent_rows, split_into_periods
from prediction.recipe import Recipe
from prediction.targets import Target

LEAST_SPECIALTY_ROWS, LEAST_SPECIALTY_EVENTS = 200, 30  # in the training part, for a model of its own
LEAST_LAST_MINUTE_ROWS = 30
IMPORTANCE_ROWS = 300


class NoModelError(Exception):
    """Every hospital-wide candidate failed."""


@dataclass(frozen=True)
class History:
    """The rows that a run learns from, in date order, without their matrix."""

    rows: pd.DataFrame  # date, specialty, outcome, period and simple_rule, indexed like the records
    held_out_groups: pd.DataFrame
    helped: Floats
    helped_specialty: pd.Series
    encoder: Encoder
    exclusions: guards.Exclusions
    last_minute_rate: float | None
    description: dict[str, Any]

    def positions(self, name: str) -> Ints:
        return np.arange(len(self.rows)) if name == HOSPITAL else np.flatnonzero(self.rows["specialty"] == name)

    def helped_in(self, name: str) -> Mask:
        return ((self.helped_specialty == name) | (name == HOSPITAL)).to_numpy()

    def large_specialties(self) -> list[str]:
        """Those with enough history for a model of their own, largest first."""
        training = self.rows[self.rows["period"] < HELD_OUT].groupby("specialty", observed=True)["outcome"]
        large = {
            str(name): len(outcome)
            for name, outcome in training
            if len(outcome) >= LEAST_SPECIALTY_ROWS and can_be_judged(outcome.to_numpy(), LEAST_SPECIALTY_EVENTS)
        }
        return sorted(large, key=lambda name: -large[name])

    def parts(self, matrix: Floats, names: list[str]) -> Iterator[Part]:
        outcome, period, days = (
            self.rows["outcome"].to_numpy(),
            self.rows["period"].to_numpy(),
            _days(self.rows["date"]),
        )
        recent = {stage: recent_rows(days, period, stage) for stage in (TRIAL, FINAL)}
        for name in names:
            rows = slice(None) if name == HOSPITAL else self.positions(name)
            yield Part(
                name,
                matrix[rows],
                outcome[rows],
                period[rows],
                {stage: recent[stage][rows] for stage in recent},
                self.helped[self.helped_in(name)],
            )


@dataclass(frozen=True)
class Assembly:
    recipes: dict[str, Recipe]
    held_out: pd.DataFrame  # the held-out rows, with the TRIAL model's `risk`, `flagged` and `pooled_risk`
    report: dict[str, Any]


def prepare(target: Target, records: pd.DataFrame, calendar: WorkingDays, settings: Settings) -> tuple[History, Floats]:
    exclusions = guards.find_exclusions(target, records)
    records = exclusions.apply(target, records).sort_values("date", kind="stable")
    known, in_time = target.outcome(records), target.in_time(records)
    helped = known.notna().to_numpy() & in_time & target.was_helped(records)
    usable = known.notna().to_numpy() & in_time & ~helped
    outcome: Mask = (known[usable] == 1).to_numpy()
    guards.require_enough(outcome, records["date"][usable])

    features = target.features(records, usable, calendar)
    days, encoder = _days(records["date"][usable]), METHODS[settings.method].encoder(target)
    matrix = encoder.fit_transform(features, outcome, days, _days(features.pop("list_day")))
    rows = records.loc[usable, ["date", "specialty"]].assign(
        outcome=outcome, period=split_into_periods(days), simple_rule=features[target.simple_rule]
    )
    recent_from = rows["date"][recent_rows(days, rows["period"].to_numpy(), FINAL)].iloc[0]
    lately_helped = helped & (records["date"] >= recent_from).to_numpy()
    helped_matrix = (
        encoder.transform(target.features(records, lately_helped, calendar))
        if lately_helped.any()
        else matrix[:0].copy()
    )
    audit_groups = records.loc[usable, records.columns.str.startswith(AUDIT_GROUP)]
    groups = features[list(target.fairness_groups)].join(audit_groups)[rows["period"] == HELD_OUT]
    last_minute = known[~in_time].dropna()
    last_minute_rate = (
        (last_minute.sum() + 0.5) / (len(last_minute) + 1) if len(last_minute) >= LEAST_LAST_MINUTE_ROWS else None
    )
    description = {
        **report.describe(target, features, outcome),
        "last_minute_rows": len(last_minute),
        "helped_rows": int(helped.sum()),
    }
    return History(
        rows,
        groups,
        helped_matrix,
        records["specialty"][lately_helped],
        encoder,
        exclusions,
        last_minute_rate,
        description,
    ), matrix


def fit_part(
    target: Target, part: Part, encoder: Encoder, settings: Settings, progress: Progress = lambda done: None
) -> PartFit:
    # One thread keeps sums in one order on every machine, and workers out of each other's way.
    with threadpool_limits(1):
        fit = METHODS[settings.method].fit(part, target, settings, progress)
        sample = part.matrix[np.linspace(len(part.matrix) // 2, len(part.matrix) - 1, IMPORTANCE_ROWS, dtype=int)]
        for name, estimator in fit.estimators.items():
            effects = explanation.effects(partial(algorithms.score, estimator), sample, encoder, target)
            fit.components[name].importance = explanation.importance(effects)
    return fit


def assemble(history: History, fits: dict[str, PartFit], settings: Settings) -> Assembly:
    """A specialty whose candidates all failed is served by the hospital-wide model."""
    if not fits[HOSPITAL].components:
        raise NoModelError(fits[HOSPITAL].candidates[0].failure)
    names = [name for name in sorted(fits) if fits[name].components]
    evidence = {stage: {name: _evidence(history, fits, name, stage) for name in names} for stage in (TRIAL, FINAL)}
    recipes = {stage: METHODS[settings.method].combine(evidence[stage], stage, settings) for stage in evidence}

    pooled = recipes[TRIAL][HOSPITAL].risk(evidence[TRIAL][HOSPITAL].unseen)
    risk, threshold = pooled.copy(), np.zeros(len(pooled))
    for name, part in evidence[TRIAL].items():
        risk[part.rows], threshold[part.rows] = recipes[TRIAL][name].risk(part.unseen), recipes[TRIAL][name].threshold
    scored = history.rows.assign(risk=risk, flagged=risk >= threshold, pooled_risk=pooled)
    held_out = scored[scored["period"] == HELD_OUT]
    judged = report.judge(history.rows, held_out, history.held_out_groups, fits)
    return Assembly(recipes[FINAL], held_out, {**history.description, **judged})


def train(
    target: Target, records: pd.DataFrame, calendar: WorkingDays | None = None, settings: Settings | None = None
) -> tuple[Model, Assembly]:
    """All three steps in this process, for a notebook."""
    settings = settings or Settings()
    history, matrix = prepare(target, records, calendar or WorkingDays(), settings)
    parts = history.parts(matrix, [HOSPITAL, *history.large_specialties()])
    fits = {part.name: fit_part(target, part, history.encoder, settings) for part in parts}
    assembly = assemble(history, fits, settings)
    scorers = {
        name: Scorer(history.encoder, fits[HOSPITAL].estimators | fits[name].estimators, recipe)
        for name, recipe in assembly.recipes.items()
    }
    return Model(
        target, frozenset(scorers), scorers.__getitem__, history.exclusions, history.last_minute_rate
    ), assembly


def _evidence(history: History, fits: dict[str, PartFit], name: str, stage: int) -> Evidence:
    rows, pooled, own = history.positions(name), fits[HOSPITAL].components, fits[name].components
    return Evidence(
        rows,
        history.rows["outcome"].to_numpy()[rows],
        history.rows["period"].to_numpy()[rows],
        unseen={key: one.unseen[rows] for key, one in pooled.items()} | {key: one.unseen for key, one in own.items()},
        recent={key: one.recent[stage][rows] for key, one in pooled.items()}
        | {key: one.recent[stage] for key, one in own.items()},
        helped={key: one.helped[history.helped_in(name)] for key, one in pooled.items()}
        | {key: one.helped for key, one in own.items()},
    )


def _days(dates: pd.Series) -> Ints:
    return dates.to_numpy("datetime64[D]").astype(np.int64)

"""Put a finished run in the registry, and make it live unless it is worse."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Max

from models_registry import stored_models, versions
from models_registry.models import ModelVersion, Promotion, SpecialtyModel
from prediction import storage
from prediction.parts import HOSPITAL, PartFit
from prediction.pipeline import Assembly
from prediction.preparation import History
from training import runs
from training.comparison import compare_with_live
from training.models import TrainingRun

MEASURES = ("m1", "m2", "p_c", "p_r", "auc")


def register(run: TrainingRun, history: History, fits: dict[str, PartFit], assembly: Assembly) -> None:
    comparison = compare_with_live(run, assembly, history.exclusions)
    with transaction.atomic():
        if not runs.lock_if_running(run.pk):
            return
        live = versions.live_version(run.target)
        base = live if run.specialty else None  # whose other specialties are carried over
        same_target = ModelVersion.objects.filter(target=run.target)
        version = ModelVersion.objects.create(
            target=run.target,
            number=(same_target.aggregate(last=Max("number"))["last"] or 0) + 1,
            method=base.method if base else run.method,
            trained_until=assembly.report["last_date"],
            definition=run.definition,
            libraries=storage.library_versions(),
            exclusions={
                name: sorted({*found, *(base.exclusions[name] if base else ())})
                for name, found in asdict(history.exclusions).items()
            },
            last_minute_rate=history.last_minute_rate,
            comparison=comparison
            and live
            and {**asdict(comparison), "is_worse": comparison.is_worse, "with": live.number},
            report=_report(run, assembly.report, base),
        )
        _save_specialties(version, history, fits, assembly, [run.specialty] if base else list(assembly.recipes))
        for carried in base.specialties.exclude(specialty=run.specialty) if base else ():
            carried.pk, carried.version = None, version
            carried.save()
        if not (comparison and comparison.is_worse):
            versions.promote(version, Promotion.Reason.PASSED if live else Promotion.Reason.FIRST)
        runs.end(run.pk, TrainingRun.State.DONE, version=version)


def _report(run: TrainingRun, report: dict[str, Any], base: ModelVersion | None) -> dict[str, Any]:
    if base is None:
        return report | {"error_ratio": run.options["error_ratio"], "seed": run.options["seed"]}
    merged = {
        section: base.report[section]
        | {name: figures for name, figures in report[section].items() if name == run.specialty}
        for section in ("specialties", "candidates", "importance")
    }
    return base.report | merged | {"retrained": {"specialty": run.specialty, "from": base.number, "method": run.method}}


def _save_specialties(
    version: ModelVersion, history: History, fits: dict[str, PartFit], assembly: Assembly, names: list[str]
) -> None:
    shared = {stored_models.ENCODER: stored_models.unsaved(history.encoder), **fits[HOSPITAL].estimators}
    for name in names:
        recipe, report = assembly.recipes[name], assembly.report
        stored = {
            key: fit
            for key, fit in (shared | fits[name].estimators).items()
            if key in (stored_models.ENCODER, *recipe.weights)
        }
        for fit in stored.values():
            if fit.pk is None:
                fit.save()
        measured = (report["overall"] if name == HOSPITAL else report["specialties"].get(name, {})).get("model") or {}
        SpecialtyModel.objects.create(
            version=version,
            specialty=name,
            algorithm=" ".join(component.algorithm for component in fits[name].components.values()),
            fits={key: fit.pk for key, fit in stored.items()},
            **asdict(recipe),
            **{measure: measured.get(measure) for measure in MEASURES},
        )

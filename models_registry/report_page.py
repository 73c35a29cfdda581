"""A version's stored figures, arranged for its report page."""

from typing import Any

from django.utils.translation import gettext as _

from hospital.charts import Chart, Series
from hospital.formats import decimal, percent
from models_registry import findings
from models_registry.labels import FATES, algorithm_label, label, level_label
from models_registry.models import ModelVersion

HEAT_STEPS = (0.02, 0.05, 0.1, 0.2, 0.35)


def context(version: ModelVersion) -> dict[str, Any]:
    report, models = version.report, {row.specialty: row for row in version.specialties.all()}
    return {
        "version": version,
        "report": report,
        "overall": report["overall"],
        "headline": findings.headline(report["overall"]),
        "warnings": findings.warnings(version),
        "promotion": findings.promotion(version),
        "specialties": [
            {
                "name": name,
                "algorithm": algorithm_label(models[name].algorithm) if name in models else "",
                "threshold": models.get(name, models[""]).threshold,
                **summary,
            }
            for name, summary in sorted(report["specialties"].items())
        ],
        "candidates": [
            (name, [_candidate(one) for one in entrants]) for name, entrants in sorted(report["candidates"].items())
        ],
        "charts": _charts(report["curves"]) if report["curves"] else [],
        "correlations": [
            {**one, "name": label(one["name"]), "size": round(100 * abs(one["value"]))}
            for one in report["correlations"]
        ],
        "importance": _heat_map(report["importance"]),
        "rates": _tables(report["rates"]),
        "fairness": _tables(report["fairness"]),
    }


def _candidate(candidate: dict[str, Any]) -> dict[str, Any]:
    settings = ", ".join(f"{name}={value}" for name, value in candidate["parameters"].items())
    return candidate | {
        "name": algorithm_label(candidate["algorithm"]),
        "settings": settings,
        "result": FATES[candidate["fate"]],
    }


def _charts(curves: dict[str, list[list[float]]]) -> list[Chart]:
    def series(name: str, curve: str, column: int) -> Series:
        return Series(name, [(row[0], row[column]) for row in curves[curve]])

    gain = [series(_("Model"), "gain", 1), series(_("Past no-show rate"), "gain", 2), series(_("At random"), "gain", 0)]
    calibration = [series(_("Happened"), "calibration", 1), series(_("If it were exact"), "calibration", 0)]
    errors = [
        series(_("Type I: called, but would have come"), "errors", 1),
        series(_("Type II: missed, and not called"), "errors", 2),
    ]
    return [
        Chart(_("No-shows reached"), _("Appointments called"), gain, percent, percent),
        Chart(_("Are the risks right?"), _("Predicted risk"), calibration, percent, percent),
        Chart(_("The two errors"), _("Threshold"), errors, percent, percent),
        Chart(_("List length against w1/w2"), "w1/w2", [series("P_C", "ratios", 1)], decimal, percent),
        Chart(_("Lift against w1/w2"), "w1/w2", [series("m1", "ratios", 2)], decimal, decimal),
    ]


def _heat_map(importance: dict[str, dict[str, float]]) -> dict[str, Any]:
    topics = sorted(
        {topic for shares in importance.values() for topic in shares}, key=lambda topic: -importance[""].get(topic, 0)
    )
    return {
        "topics": [label(topic) for topic in topics],
        "rows": [
            (name, [(share := shares.get(topic, 0), sum(share >= step for step in HEAT_STEPS)) for topic in topics])
            for name, shares in sorted(importance.items())
        ],
    }


def _tables(groups: list[dict[str, Any]]) -> list[tuple[str, list[dict[str, Any]]]]:
    return [
        (
            label(group["name"]),
            [
                row | {"level": level_label(group["name"], row["level"]), "size": round(100 * row["rate"])}
                for row in group["levels"]
            ],
        )
        for group in groups
    ]

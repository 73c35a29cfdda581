"""A version's stored figures, arranged for its report page. A version has the sections that its release wrote."""

from typing import Any

from django.utils.translation import gettext as _

from hospital.charts import Chart, Series
from hospital.formats import decimal, percent
from models_registry import findings
from models_registry.labels import algorithm_label, label, level_label
from models_registry.models import ModelVersion
from models_registry.sections import candidates, classes, elimination, risk_factors
from models_registry.targets import WORDS, Words

HEAT_STEPS = (0.02, 0.05, 0.1, 0.2, 0.35)


def context(version: ModelVersion) -> dict[str, Any]:
    report, models, words = (
        version.report,
        {row.specialty: row for row in version.specialties.all()},
        WORDS[version.target],
    )
    pooled = candidates.named(report["candidates"][""])
    return {
        "version": version,
        "report": report,
        "meaning": words.meaning % version.definition,
        "overall": report["overall"],
        "headline": findings.headline(version),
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
        "candidates": [(name, candidates.named(entrants)) for name, entrants in sorted(report["candidates"].items())],
        "charts": _charts(report["curves"], words) if report["curves"] else [],
        "correlations": [
            {**one, "name": label(one["name"]), "size": round(100 * abs(one["value"]))}
            for one in report["correlations"]
        ],
        "importance": _heat_map(
            [(name or _("Whole hospital"), shares) for name, shares in sorted(report["importance"].items())]
        ),
        "importance_by_algorithm": _heat_map(
            [(one["name"], one["importance"]) for one in pooled if one.get("importance")]
        ),
        "over_folds": [one for one in pooled if one.get("over_folds")],
        "rates": _tables(report["rates"]),
        "fairness": _tables(report["fairness"]),
        "forest": risk_factors.forest(report.get("risk_factors", [])),
        "elimination": elimination.section(report["study"]) if report.get("study") else None,
        "classes": classes.section(version, pooled) if report.get("classes") else None,
    }


def _charts(curves: dict[str, list[list[float]]], words: Words) -> list[Chart]:
    def series(name: str, curve: str, column: int) -> Series:
        return Series(name, [(row[0], row[column]) for row in curves[curve]])

    gain = [series(_("Model"), "gain", 1), series(words.rule, "gain", 2), series(_("At random"), "gain", 0)]
    calibration = [series(_("Happened"), "calibration", 1), series(_("If it were exact"), "calibration", 0)]
    errors = [
        series(_("Type I: flagged needlessly"), "errors", 1),
        series(_("Type II: a case not flagged"), "errors", 2),
    ]
    return [
        Chart(_("Cases found"), _("Share flagged"), gain, percent, percent),
        Chart(_("Are the risks right?"), _("Predicted risk"), calibration, percent, percent),
        Chart(_("The two errors"), _("Threshold"), errors, percent, percent),
        Chart(_("List length against w1/w2"), "w1/w2", [series(_("Share flagged"), "ratios", 1)], decimal, percent),
        Chart(_("Lift against w1/w2"), "w1/w2", [series("m1", "ratios", 2)], decimal, decimal),
    ]


def _heat_map(importance: list[tuple[str, dict[str, float]]]) -> dict[str, Any]:
    topics = sorted(
        {topic for _name, shares in importance for topic in shares}, key=lambda topic: -importance[0][1].get(topic, 0)
    )
    return {
        "topics": [label(topic) for topic in topics],
        "rows": [
            (name, [(share := shares.get(topic, 0), sum(share >= step for step in HEAT_STEPS)) for topic in topics])
            for name, shares in importance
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

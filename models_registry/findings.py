"""What a version's figures mean, in sentences for a manager."""

from typing import Any

from django.utils.translation import gettext as _

from hospital.formats import decimal, percent
from models_registry.labels import label
from models_registry.models import ModelVersion

NOTABLE_DRIFT = 0.03


def headline(summary: dict[str, Any]) -> list[str]:
    """What calling achieves, then how far to trust it."""
    model, rule = summary["model"], summary["rule"]
    if not model:
        return [_("There were too few no-shows on the later dates to judge the model.")]
    if model["p_c"]:
        reach = _("Calling %(called)s of appointments reaches %(reached)s of no-shows.")
        reach %= {"called": percent(model["p_c"]), "reached": percent(model["p_r"])}
    else:
        reach = _("No appointment on the later dates was above the threshold.")
    verdict = {
        "chance": _("The model is no better than chance (AUC %(auc)s). Little can be predicted from this history."),
        "rule": _(
            "The model (AUC %(auc)s) is no better than ranking patients by their past no-show rate (AUC %(rule)s)."
        ),
        "weak": _(
            "Little can be predicted from this history: the model (AUC %(auc)s) is only slightly better than chance."
        ),
        "useful": _("The model (AUC %(auc)s) ranks better than patients' past no-show rate alone (AUC %(rule)s)."),
    }[summary["verdict"]]
    sentences = [reach, verdict % {"auc": _with_interval(model), "rule": _with_interval(rule)}]
    if abs(summary["rate"] - summary["predicted"]) > NOTABLE_DRIFT:
        drift = _("The no-show rate is not steady: %(rate)s on the later dates, where %(predicted)s was expected.")
        sentences.append(drift % {"rate": percent(summary["rate"]), "predicted": percent(summary["predicted"])})
    return sentences


def warnings(version: ModelVersion) -> list[str]:
    leak = _("The column “%s” was refused as a predictor: it seems to be filled in only after the visit.")
    unrecorded = _("%s never records attendance, so it is left out of training and of call lists.")
    failed = _("No model of its own could be fitted for %s, so the hospital-wide model scores it.")
    without_model = [
        name
        for name, entrants in version.report["candidates"].items()
        if all(one["fate"] != "chosen" for one in entrants)
    ]
    return [
        *(leak % label(column) for column in version.exclusions["columns"]),
        *(unrecorded % name for name in version.exclusions["specialties"]),
        *(failed % name for name in without_model),
    ]


def promotion(version: ModelVersion) -> str:
    values = {"number": version.number}
    if not (comparison := version.comparison):
        return _("Version %(number)s went live: there was nothing to compare it with.") % values
    values |= comparison | {"new": decimal(comparison["new"], 3), "live": decimal(comparison["live"], 3)}
    if comparison["is_worse"]:
        result = _("Version %(number)s did not go live: its AUC of %(new)s is worse than version %(with)s's %(live)s.")
    else:
        result = _("Version %(number)s went live: its AUC of %(new)s is no worse than version %(with)s's %(live)s.")
    if comparison["rows"]:
        basis = _("Both were scored on %(rows)s appointments that neither had learnt from.")
    else:
        basis = _(
            "Too few outcomes have come in since version %(with)s was trained, "
            "so each figure is from that version's own later dates."
        )
    return f"{result} {basis}" % values


def _with_interval(measured: dict[str, float]) -> str:
    values = {name: decimal(measured[name]) for name in ("auc", "auc_low", "auc_high")}
    return _("%(auc)s, from %(auc_low)s to %(auc_high)s") % values

"""The names of features, topics and algorithms, in the reader's words."""

from django.utils.translation import gettext_lazy as _

from prediction.catalogue import AGE_BANDS

LABELS = {
    "history": _("Past attendance"),
    "miss_rate": _("Past no-show rate"),
    "miss_rate_here": _("Past no-show rate in the specialty"),
    "appointments": _("Earlier appointments"),
    "cancellations": _("Cancellations"),
    "other_bookings": _("Other bookings"),
    "bookings_pending": _("Other bookings"),
    "lead": _("Wait since booking"),
    "lead_days": _("Wait since booking"),
    "booked_at": _("When it was booked"),
    "booking_hour": _("Hour of booking"),
    "load": _("How busy the day is"),
    "day": _("Day"),
    "hour": _("Hour"),
    "time_of_day": _("Hour"),
    "age": _("Age"),
    "age_band": _("Age"),
    "sex": _("Sex"),
    "area": _("Area"),
    "insurance": _("Insurance"),
    "visit_type": _("Visit type"),
    "duration_minutes": _("Length in minutes"),
    "provider": _("Clinician"),
    "specialty": _("Specialty"),
}
ALGORITHMS = {
    "logistic": _("Logistic regression"),
    "svm": _("Linear SVM"),
    "random_forest": _("Random forest"),
    "adaboost": "AdaBoost",
    "rusboost": "RUSBoost",
    "balanced_forest": _("Balanced random forest"),
    "balanced_bagging": _("Balanced bagging"),
    "easy_ensemble": "EasyEnsemble",
    "booster": _("Gradient boosting"),
}
FATES = {"chosen": _("Chosen"), "finalist": _("Runner-up"), "dropped": _("Dropped early"), "failed": _("Failed")}


def label(name: str) -> str:
    """A hospital's own column goes by its header."""
    return str(LABELS.get(name) or name.partition(":")[2] or name)


def level_label(group: str, level: str) -> str:
    if group == "hour":
        return f"{int(level):02}:00"
    if group == "age_band":
        end = next((start - 1 for start in AGE_BANDS if start > int(level)), None)
        return f"{level}+" if end is None else level if end == int(level) else f"{level}–{end}"
    return level.title()


def algorithm_label(names: str) -> str:
    return " + ".join(str(ALGORITHMS.get(name, name)) for name in names.split())

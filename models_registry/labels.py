"""The names of features, topics and algorithms, in the reader's words."""

import re

from django.utils.dates import WEEKDAYS
from django.utils.formats import get_format
from django.utils.translation import gettext_lazy as _

from prediction.catalogue import BANDS
from scheduling.models import Weather

LABELS = {
    "history": _("Past attendance"),
    "miss_rate": _("Past no-show rate"),
    "miss_rate_here": _("Past no-show rate in the specialty"),
    "appointments": _("Earlier appointments"),
    "cancellations": _("Cancellations"),
    "other_bookings": _("Other bookings"),
    "bookings_pending": _("Other bookings"),
    "lead": _("Wait since booking"),
    "lead_days": _("Days since booking"),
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
    "is_new": _("New patient"),
    "weekday": _("Day"),
    "is_afternoon": _("Afternoon"),
    "holiday": _("Holidays"),
    "before_holiday": _("Day before a holiday"),
    "after_holiday": _("Day after a holiday"),
    "punctuality": _("Past lateness"),
    "late_rate": _("Past lateness"),
    "weather": _("Weather"),
    "distance": _("Distance"),
    "distance_km": _("Distance in km"),
    "distance_band": _("Distance in km"),
    "deprivation": _("Deprivation"),
    "diagnosis": _("Diagnosis"),
    "admitting_diagnosis": _("Admitting diagnosis"),
    "admission_category": _("Admission category"),
    "admission_type": _("Admission type"),
    "care_class": _("Care class"),
    "charlson": _("Charlson score"),
    "charlson_band": _("Charlson score"),
    "earlier_stays": _("Earlier stays"),
    "admissions_last_year": _("Admissions in the past year"),
    "last_stay_days": _("Days of the last stay"),
    "prior_visits": _("Visits in the past year"),
    "months_with_visits": _("Months with a visit"),
    "visits_year_before": _("Visits in the year before that"),
    "lately": _("Recent visits"),
    "visits_last_quarter": _("Visits in the past three months"),
    "visits_last_month": _("Visits in the past month"),
    "trend": _("Rise in visits over the year"),
    "days_since_visit": _("Days since the last visit"),
    "night_share": _("Share of visits at night"),
    "main_diagnosis": _("Commonest diagnosis"),
    "diagnoses": _("Different diagnoses"),
    "misses_last_year": _("Missed appointments in the past year"),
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
    "graded_booster": _("Gradient boosting, learning from near misses too"),
    "poisson": _("Poisson regression"),
    "gradient_boosting": _("Gradient boosting"),
    "xgboost": "XGBoost",
    "decision_tree": _("Decision tree"),
    "extra_trees": _("Extra trees"),
    "selected_extra_trees": _("Extra trees after RFECV"),
    "kernel_svm": _("SVM with an RBF kernel"),
    "neighbours": _("Nearest neighbours"),
    "neural_network": _("Neural network"),
    "perceptron": _("Perceptron with focal, value-hot loss (PyTorch)"),
    "weighted_network": _("Perceptron weighted by visits (scikit-learn; PyTorch is not installed)"),
}
SPECIAL_LEVELS = {"(other)": _("Others, merged"), "(unknown)": _("Not known")}
YES_OR_NO = ("is_new", "is_afternoon", "before_holiday", "after_holiday")
NUMBERS = re.compile(r"-?\d+(\.\d+)?( – -?\d+(\.\d+)?)?")
FATES = {"chosen": _("Chosen"), "finalist": _("Runner-up"), "dropped": _("Dropped early"), "failed": _("Failed")}


def label(name: str) -> str:
    """A hospital's own column goes by its header."""
    return str(LABELS[name]) if name in LABELS else name.partition(":")[2] or name


def level_label(group: str, level: str) -> str:
    if level in SPECIAL_LEVELS:
        return str(SPECIAL_LEVELS[level])
    if group in BANDS:
        end = next((start - 1 for start in BANDS[group] if start > int(level)), None)
        return f"{level}+" if end is None else level if end == int(level) else f"{level}–{end}"
    if group in YES_OR_NO:
        return str(_("Yes") if level == "1" else _("No"))
    match group:
        case "hour":
            return f"{int(level):02}:00"
        case "weekday":
            return WEEKDAYS[int(level)].title()
        case "weather":
            return str(Weather.Conditions(level).label)
    if "diagnosis" in group:
        return level
    return level.replace(".", get_format("DECIMAL_SEPARATOR")) if NUMBERS.fullmatch(level) else level.title()


def column_label(feature: str, level: str | None) -> str:
    return f"{label(feature)}: {level_label(feature, level)}" if level else label(feature)


def algorithm_label(names: str) -> str:
    return " + ".join(str(ALGORITHMS.get(name, name)) for name in names.split())

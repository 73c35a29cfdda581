from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from models_registry.targets import NO_SHOW as NO_SHOW
from models_registry.targets import TARGET_NAMES
from scheduling.models import Admission, Appointment, Patient, PatientYear

METHOD_NAMES = {"default": _("Default"), "study": _("The study's method")}


class StoredFit(models.Model):
    """A fitted estimator or encoder. Versions share those that a retrain left alone."""

    sha256 = models.CharField(max_length=64)
    data = models.BinaryField()
    check_values = models.JSONField()  # what it gave for a fixed input when it was saved


class ModelVersion(models.Model):
    target = models.CharField(_("predicts"), max_length=30, choices=TARGET_NAMES)
    number = models.PositiveIntegerField(_("version"))
    method = models.CharField(_("method"), max_length=10, choices=METHOD_NAMES)
    created_at = models.DateTimeField(_("trained"), auto_now_add=True)
    trained_until = models.DateField(_("history until"), null=True)
    definition = models.JSONField(default=dict)  # the settings that say what its outcome is
    is_live = models.BooleanField(_("live"), default=False)
    is_damaged = models.BooleanField(default=False)
    libraries = models.JSONField()
    exclusions = models.JSONField()
    last_minute_rate = models.FloatField(null=True)
    comparison = models.JSONField(null=True)  # with the version that was live when this was trained
    report = models.JSONField()

    class Meta:
        verbose_name, verbose_name_plural = _("model version"), _("model versions")
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["target", "number"], name="one_version_per_number"),
            models.UniqueConstraint(fields=["target"], condition=models.Q(is_live=True), name="one_live_version"),
        ]

    def __str__(self) -> str:
        return _("Version %s") % self.number

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.pk])

    @property
    def how_trained(self) -> str:
        if not (retrained := self.report.get("retrained")):
            return str(METHOD_NAMES[self.method])
        only = _("Only %s retrained") % retrained["specialty"]
        return f"{only}: {METHOD_NAMES[retrained['method']]}" if "method" in retrained else only


class SpecialtyModel(models.Model):
    """One specialty's part of a version, with its measures on later dates than it was trained on."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="specialties")
    specialty = models.TextField(_("specialty"), blank=True)  # blank for the hospital-wide model
    algorithm = models.CharField(_("algorithm"), max_length=100)
    fits = models.JSONField()  # ids of the stored encoder and components
    weights = models.JSONField()
    intercept = models.FloatField()
    threshold = models.FloatField(_("threshold"))
    top = models.JSONField(null=True)  # the weights and intercept of a third class
    m1 = models.FloatField("m1", null=True)
    m2 = models.FloatField("m2", null=True)
    p_c = models.FloatField("P_C", null=True)
    p_r = models.FloatField("P_R", null=True)
    auc = models.FloatField("AUC", null=True)

    class Meta:
        verbose_name, verbose_name_plural = _("specialty's model"), _("specialties' models")
        ordering = ["specialty"]
        constraints = [models.UniqueConstraint(fields=["version", "specialty"], name="one_model_per_specialty")]

    def __str__(self) -> str:
        return self.specialty or str(_("Whole hospital"))


class Promotion(models.Model):
    class Reason(models.TextChoices):
        FIRST = "first", _("The first model")
        PASSED = "passed", _("No worse than the live model")
        BY_HAND = "by_hand", _("Made live by hand")
        ROLLBACK = "rollback", _("Rolled back")
        FALLBACK = "fallback", _("The live model could not be loaded")

    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="promotions", verbose_name=_("made live"))
    replaced = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+", verbose_name=_("replaced"))
    reason = models.CharField(_("reason"), max_length=10, choices=Reason)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, verbose_name=_("who"))
    at = models.DateTimeField(_("when"), auto_now_add=True)

    class Meta:
        verbose_name, verbose_name_plural = _("promotion"), _("promotions and rollbacks")
        ordering = ["-pk"]


class Prediction(models.Model):
    """The latest for one record, of whichever kind. Once its outcome is known it is never scored again."""

    target = models.CharField(max_length=30)
    appointment = models.ForeignKey(Appointment, models.CASCADE, null=True, related_name="predictions")
    version = models.ForeignKey(ModelVersion, models.PROTECT)
    risk = models.FloatField()
    flagged = models.BooleanField()
    reasons = models.JSONField()
    admission = models.ForeignKey(Admission, models.CASCADE, null=True, related_name="predictions")
    patient_year = models.ForeignKey(PatientYear, models.CASCADE, null=True, related_name="predictions")
    patient = models.ForeignKey(Patient, models.CASCADE, null=True, related_name="predictions")  # from their visits
    top_risk = models.FloatField(default=0)  # of a third class
    simple_rule = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["appointment", "target"], name="one_prediction_per_target")]


class Scoring(models.Model):
    """What a target's stored predictions were made from."""

    target = models.CharField(max_length=30)
    day = models.DateField()  # the last possible one stands for every day
    made_from = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["target", "day"], name="one_scoring_per_day")]

from typing import Any

from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from hospital.access import StaffRequest, requires
from hospital.admin import ReadOnlyAdmin
from hospital.formats import decimal
from hospital.roles import Action
from models_registry import findings, versions
from models_registry.models import ModelVersion, Promotion, SpecialtyModel


@require_POST
@requires(Action.TRAIN)
def make_live(request: StaffRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk)
    versions.promote(
        version, Promotion.Reason.ROLLBACK if _is_rollback(version) else Promotion.Reason.BY_HAND, request.user
    )
    messages.success(request, _("%s is now live.") % version)
    return redirect("admin:models_registry_modelversion_changelist")


class SpecialtyModelInline(admin.TabularInline):
    model = SpecialtyModel
    fields = ["algorithm", "threshold", "m1", "m2", "p_c", "p_r", "auc"]


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    list_display = [
        "__str__",
        "target",
        "is_live",
        "created_at",
        "trained_until",
        "how_trained",
        "auc",
        "report_link",
        "switch",
    ]
    fields = ["target", "number", "is_live", "how_trained", "created_at", "trained_until", "decision", "report_link"]
    inlines = [SpecialtyModelInline]
    list_filter = ["target"]
    list_per_page = 25

    def get_urls(self) -> list[URLPattern]:
        return [path("<int:pk>/make-live/", make_live, name="make-live"), *super().get_urls()]

    @admin.display(description=_("method"))
    def how_trained(self, version: ModelVersion) -> str:
        return version.how_trained

    @admin.display(description=_("held-out AUC"))
    def auc(self, version: ModelVersion) -> str:
        """Of what was trained, since the overall figures of a version for one specialty are its base's."""
        name = version.report.get("retrained", {}).get("specialty")
        judged = version.report["specialties"].get(name, {}) if name else version.report["overall"]
        return decimal((judged.get("model") or {}).get("auc"), 3) + (f" ({name})" if name else "")

    @admin.display(description=_("when it was trained"))
    def decision(self, version: ModelVersion) -> str:
        return findings.promotion(version)

    @admin.display(description=_("report"))
    def report_link(self, version: ModelVersion) -> str:
        return format_html('<a href="{}">{}</a>', version.get_absolute_url(), _("Read the report"))

    @admin.display(description=_("change"))
    def switch(self, version: ModelVersion) -> Any:
        if version.is_live or version.is_damaged:
            return _("Could not be loaded") if version.is_damaged else ""
        action = reverse("admin:make-live", args=[version.pk])
        return format_html(
            '<button class="button" formaction="{}">{}</button>',
            action,
            _("Roll back to this") if _is_rollback(version) else _("Make live"),
        )


@admin.register(Promotion)
class PromotionAdmin(ReadOnlyAdmin):
    list_display = ["at", "target", "version", "replaced", "reason", "author"]
    list_select_related = ["version", "replaced", "author"]

    @admin.display(description=_("predicts"))
    def target(self, promotion: Promotion) -> str:
        return promotion.version.get_target_display()


def _is_rollback(version: ModelVersion) -> bool:
    """It has been live before, and a later one is now."""
    later = ModelVersion.objects.filter(target=version.target, is_live=True, pk__gt=version.pk)
    return later.exists() and version.promotions.exists()

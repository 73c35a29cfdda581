from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from hospital.access import StaffRequest, requires
from hospital.roles import Action
from models_registry import report_page, versions
from models_registry.models import ModelVersion


@requires(Action.READ_REPORTS)
def report(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk) if pk else versions.live_version()
    if version is None:
        return render(request, "models_registry/no_model.html")
    return render(request, "models_registry/report.html", report_page.context(version))

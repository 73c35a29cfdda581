from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from hospital.access import StaffRequest, requires
from hospital.roles import Action
from noshow_site.privacy import patients


@requires(Action.ADMINISTER)
def patient_data(request: StaffRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "privacy/patient.html")
    patient = patients.find(request.POST.get("code", ""))
    if "erase" not in request.POST:
        headers = {"Content-Disposition": 'attachment; filename="patient.json"'}
        return HttpResponse(patients.export(patient, request.user), "application/json", headers=headers)
    patients.erase(patient, request.user)
    messages.success(request, _("The patient's data was erased."))
    return redirect("patient-data")

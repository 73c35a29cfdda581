from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from hospital.forms import FirstAdministratorForm, SiteForm
from hospital.models import Site, User
from hospital.roles import Role


def needs_setup() -> bool:
    return not User.objects.filter(role=Role.ADMINISTRATOR).exists()


@login_not_required
def sign_in(request: HttpRequest, **unused: Any) -> HttpResponseBase:
    if not User.objects.exists():
        return redirect("setup")
    return LoginView.as_view(
        template_name="hospital/sign_in.html", extra_context={"has_openid": bool(settings.OIDC_RP_CLIENT_ID)}
    )(request)


@login_not_required
def setup(request: HttpRequest) -> HttpResponse:
    if not needs_setup():
        return redirect("home")
    site = SiteForm(request.POST or None, instance=Site.current(), initial={"language": translation.get_language()})
    account = FirstAdministratorForm(request.POST or None, initial={"code": request.GET.get("code")})
    if not (site.is_valid() and account.is_valid()):
        return render(request, "hospital/setup.html", {"site_form": site, "account_form": account})
    account.instance.role = Role.ADMINISTRATOR
    with transaction.atomic():
        site.save()
        login(request, account.save(), "django.contrib.auth.backends.ModelBackend")
    with translation.override(site.instance.language):
        messages.success(request, _("The site is ready. Start by uploading past appointments with their outcomes."))
    return redirect("upload")


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    template_name = "hospital/password.html"
    success_url = reverse_lazy("home")
    success_message = gettext_lazy("Your password was changed.")

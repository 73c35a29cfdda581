"""The page behind a message's link. It uses no session or cookie: the link's secret admits."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from hospital.models import Site
from outreach.messages import answers


@login_not_required
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def patient_page(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening it changes nothing, because mail scanners open links too."""
    link = answers.Link.find(secret, Site.current())
    if not link:
        return not_found(request)
    language = _language(request, link.message.language)
    if request.method != "POST":
        with translation.override(language):
            return _page("outreach/public/appointment.html", {"link": link, "hospital": link.site})
    if (answer := request.POST.get("answer", "")) in answers.ANSWERS:
        answers.record(link, answer, language)
    elif answer == "no_messages":
        answers.opt_out(link)
    return redirect(f"{request.path}?language={language}")


@login_not_required
def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    """The same for a link that has expired as for one that never was."""
    site = Site.current()
    with translation.override(_language(request, site.language)):
        return _page("outreach/public/expired.html", {"hospital": site}, status=404)


@login_not_required
@require_safe
def stylesheet(request: HttpRequest) -> HttpResponse:
    """From here, so that a proxy has one prefix to pass on."""
    return HttpResponse(Path(str(finders.find("patient.css"))).read_bytes(), "text/css")


def _language(request: HttpRequest, otherwise: str) -> str:
    return picked if (picked := request.GET.get("language", "")) in dict(settings.LANGUAGES) else otherwise


def _page(template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    headers = {"X-Robots-Tag": "noindex, nofollow", "Referrer-Policy": "no-referrer"}
    return HttpResponse(render_to_string(template, context), status=status, headers=headers)

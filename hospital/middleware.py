import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone, translation
from django.utils.cache import add_never_cache_headers

from hospital.models import Site

Handler = Callable[[HttpRequest], HttpResponseBase]
CONTENT_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def site_locale(respond: Handler) -> Handler:
    """The site's time zone, and its language unless the person has picked the other."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path == "/health/":  # which must answer when the database does not
            return respond(request)
        site, picked = Site.current(), request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME)
        language = site.language if site.name else translation.get_language_from_request(request)
        with (
            translation.override(picked if picked in dict(settings.LANGUAGES) else language),
            timezone.override(site.zone),
        ):
            return respond(request)

    return middleware


def private_responses(respond: Handler) -> Handler:
    """Pages name patients: no cache may keep them, and no script from elsewhere may run on them."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        add_never_cache_headers(response)
        response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
        return response

    return middleware


def idle_timeout(respond: Handler) -> Handler:
    """A session ends SESSION_COOKIE_AGE after it was last saved. Saving once a minute spares the database."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        minute = int(time.time() // 60)
        if request.user.is_authenticated and request.session.get("active") != minute:
            request.session["active"] = minute
        return respond(request)

    return middleware

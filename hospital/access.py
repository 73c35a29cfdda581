"""Apply the roles to views. Signing in is required everywhere by middleware."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from hospital.errors import UserError
from hospital.models import User
from hospital.roles import Action

View = Callable[..., HttpResponse]


class StaffRequest(HttpRequest):
    user: User


def requires(action: Action) -> Callable[[View], View]:
    """Also shows a UserError as a message on the page that the person came from."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: StaffRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            if not request.user.may(action):
                raise PermissionDenied
            try:
                return view(request, *args, **kwargs)
            except UserError as error:
                messages.error(request, str(error))
                return back(request, "home")

        return guarded

    return decorate


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    came_from = request.headers.get("Referer")
    return redirect(
        came_from if came_from and url_has_allowed_host_and_scheme(came_from, request.get_host()) else otherwise
    )

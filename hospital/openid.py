"""Signing in through the hospital's OpenID Connect provider. Loaded only where one is set up."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.urls import path
from mozilla_django_oidc import views
from mozilla_django_oidc.auth import OIDCAuthenticationBackend


class KnownStaffBackend(OIDCAuthenticationBackend):
    """The provider says who somebody is. Whether they may come in, and as what, is decided here by their email."""

    def verify_claims(self, claims: dict[str, Any]) -> bool:
        return bool(claims.get("email")) and claims.get("email_verified") not in (False, "false")

    def get_user(self, user_id: int) -> Any:
        user = super().get_user(user_id)
        return user if user and user.is_active else None


urlpatterns = [
    path(
        "authenticate/",
        login_not_required(views.OIDCAuthenticationRequestView.as_view()),
        name="oidc_authentication_init",
    ),
    path(
        "callback/",
        login_not_required(views.OIDCAuthenticationCallbackView.as_view()),
        name="oidc_authentication_callback",
    ),
]

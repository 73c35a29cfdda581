from typing import Any

from django.conf import settings
from django.http import HttpRequest

from hospital.models import Site, User
from hospital.roles import Action


def page(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    return {
        "hospital": Site.current(),
        "is_demo": settings.IS_DEMO,
        "languages": settings.LANGUAGES,
        "may": {action.value: isinstance(user, User) and user.may(action) for action in Action},
    }

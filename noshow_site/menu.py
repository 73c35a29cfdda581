from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from hospital.models import User
from hospital.roles import Action

MENU = [
    ("today", _("Today"), Action.MANAGE_LISTS),
    ("list", _("Call list"), Action.SEE_CONTACTS),
    ("desk", _("Calls"), Action.CALL),
    ("requests", _("Requests"), Action.CALL),
    ("upload", _("Upload"), Action.UPLOAD),
    ("trial", _("Trial"), Action.READ_REPORTS),
    ("monitoring", _("Monitoring"), Action.READ_REPORTS),
    ("report", _("Model"), Action.READ_REPORTS),
    ("admin:index", _("Admin"), Action.TRAIN),
]


def menu(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    allowed = [(reverse(page), name) for page, name, action in MENU if isinstance(user, User) and user.may(action)]
    return {"menu": [(address, name, request.path.startswith(address)) for address, name in allowed]}

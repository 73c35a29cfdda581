import secrets
from typing import Any

from axes.utils import reset as unlock
from django.core.management import CommandParser
from django.utils.translation import gettext as _

from hospital import audit
from hospital.commands import SiteCommand
from hospital.models import User
from hospital.roles import Role


class Command(SiteCommand):
    help = "Add a person, or reset one who exists, and print their new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("role", choices=Role.values)

    def handle(self, username: str, role: str, **options: Any) -> None:
        password = secrets.token_urlsafe(12)
        User.objects.set_up(username, role, password)
        unlock(username=username)
        audit.record(None, "set a password", f"{username}, {role}")
        self.stdout.write(_("Password: %s") % password)

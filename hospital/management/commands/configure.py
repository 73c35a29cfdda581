from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandParser
from django.utils.translation import gettext_lazy as _

from hospital import audit
from hospital.commands import SiteCommand
from hospital.errors import UserError
from hospital.models import Site

EXAMPLES: dict[str, Any] = {
    "country": _("A two-letter code, such as CL."),
    "time_zone": _("Such as America/Santiago."),
    "language": _("Either en or es."),
}


class Command(SiteCommand):
    help = "Show the site's settings, changing those that are given."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--name")
        parser.add_argument("--country", type=str.upper, help=str(EXAMPLES["country"]))
        parser.add_argument("--time-zone", help=str(EXAMPLES["time_zone"]))
        parser.add_argument("--language", help=str(EXAMPLES["language"]))
        parser.add_argument("--phone", help="for patients to ring")
        parser.add_argument("--latitude", help="the hospital's, in degrees")
        parser.add_argument("--longitude")

    def handle(self, **options: Any) -> None:
        site, names = Site.current(), ("name", "country", "time_zone", "language", "latitude", "longitude", "phone")
        for name in names:
            if options[name] is not None:
                try:
                    setattr(site, name, Site._meta.get_field(name).clean(options[name], site))  # type: ignore[union-attr]
                except ValidationError as error:
                    raise UserError(f"{name}: {error.messages[0]} {EXAMPLES.get(name, '')}".strip()) from error
        site.save()
        if changed := [name for name in names if options[name] is not None]:
            audit.record(None, "changed site", ", ".join(changed))
        for name in names:
            self.stdout.write(f"{name}: {'' if (value := getattr(site, name)) is None else value}")

from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandParser

from hospital import audit
from hospital.commands import SiteCommand
from hospital.errors import UserError
from hospital.models import Site


class Command(SiteCommand):
    help = "Show the site's settings, changing those that are given."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--name")
        parser.add_argument("--country", type=str.upper, help="a two-letter code, such as CL")
        parser.add_argument("--time-zone", help="such as America/Santiago")
        parser.add_argument("--language", help="en or es")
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
                    raise UserError(f"{name}: {error.messages[0]}") from error
        site.save()
        if changed := [name for name in names if options[name] is not None]:
            audit.record(None, "changed site", ", ".join(changed))
        for name in names:
            self.stdout.write(f"{name}: {'' if (value := getattr(site, name)) is None else value}")

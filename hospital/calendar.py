"""The site's working days: weekdays, less the country's holidays and the site's own closures."""

from datetime import date
from functools import cache

import holidays

from hospital.models import Closure, Site
from prediction.calendar import WorkingDays

YEARS_BACK, YEARS_AHEAD = 20, 3


def working_days(site: Site) -> WorkingDays:
    weekmask, public = _public_days_off(site.country, site.today().year)
    return WorkingDays(weekmask, (*public, *Closure.objects.values_list("date", flat=True)), site.call_days_ahead)


@cache
def _public_days_off(country: str, year: int) -> tuple[str, tuple[date, ...]]:
    if not country:
        return WorkingDays().weekmask, ()
    days = holidays.country_holidays(country, years=range(year - YEARS_BACK, year + YEARS_AHEAD))
    return "".join("0" if weekday in days.weekend else "1" for weekday in range(7)), tuple(days)

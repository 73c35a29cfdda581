"""Which appointment days a list covers."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from hospital.calendar import working_days
from hospital.models import Site

Span = tuple[date, date]


@dataclass
class Days:
    site: Site

    def __post_init__(self) -> None:
        self.calendar, self.today = working_days(self.site), self.site.today()

    @classmethod
    def now(cls) -> "Days":
        return cls(Site.current())

    @cached_property
    def open(self) -> Span:
        """Days still to come whose calling day has arrived. Late bookings and unfinished calls stay in it."""
        return self.today + timedelta(1), self.calendar.days_called_on(self.today)[1]

    def span(self, day: date | None) -> Span:
        return (day, day) if day else self.open

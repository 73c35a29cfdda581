"""Numbers as the reader's language writes them. These are also template filters."""

from django import template
from django.utils.formats import number_format

register = template.Library()
NOTHING = "–"


@register.filter
def decimal(value: float | str | None, places: int = 2) -> str:
    if value is None or isinstance(value, str):
        return NOTHING
    return number_format(f"{round(value, places) + 0:.{places}f}", force_grouping=True)


@register.filter
def count(value: float | str | None) -> str:
    return decimal(value, 0)


@register.filter
def percent(share: float | str | None, places: int = 0) -> str:
    return NOTHING if share is None or isinstance(share, str) else f"{decimal(100 * share, places)}%"


@register.filter
def points(share: float, places: int = 1) -> str:
    return decimal(100 * share, places)

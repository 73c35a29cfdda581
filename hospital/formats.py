"""Numbers as the reader's language writes them. These are also template filters."""

from django import template
from django.core.paginator import Page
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
def whole_percents(shares: list[float]) -> list[str]:
    """Of shares that sum to one, rounded so that they still do. The last is rounded as `percent` rounds it."""
    points = [*(int(100 * share) for share in shares[:-1]), round(100 * shares[-1])]
    by_remainder = sorted(range(len(shares) - 1), key=lambda at: points[at] - 100 * shares[at])
    return [f"{point + (at in by_remainder[: 100 - sum(points)])}%" for at, point in enumerate(points)]


@register.filter
def page_numbers(page: Page) -> list[int | str]:
    return list(page.paginator.get_elided_page_range(page.number))


@register.filter
def p_value(value: float | None) -> str:
    return f"< {decimal(0.001, 3)}" if value is not None and value < 0.001 else decimal(value, 3)


@register.filter
def points(share: float, places: int = 1) -> str:
    return decimal(100 * share, places)


@register.filter
def opposite(value: float) -> float:
    return -value

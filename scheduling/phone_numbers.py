"""Phone numbers, in international form where the site's country allows."""

import re
from dataclasses import dataclass
from functools import lru_cache

import phonenumbers
from django import template

register = template.Library()
SEPARATOR = " / "
BETWEEN_NUMBERS = re.compile(r"[/;,|\n]")
DIGITS = re.compile(r"\+?\s?\(?\d+")
MOST_DIGIT_GROUPS, LONGEST_CELL = 16, 300
NUMBERS_KEPT = 50_000  # parsing is slow, and a day's list shows the same numbers again and again


@dataclass(frozen=True)
class Phone:
    text: str
    is_usable: bool

    @property
    def last_digits(self) -> str:
        return re.sub(r"\D", "", self.text)[-4:]

    @property
    def link(self) -> str:
        return "tel:" + re.sub(r"[^\d+x]", "", self.text).replace("x", ";ext=")

    @property
    def spaced(self) -> str:
        """As it is easiest to read and dial."""
        return readable_phone(self.text)


def phones_in(cell: str, country: str) -> list[Phone]:
    """The usable numbers first. What is not a number is kept as it was typed."""
    pieces = (" ".join(piece.replace("\x00", " ").split()) for piece in BETWEEN_NUMBERS.split(cell[:LONGEST_CELL]))
    found = (phone for piece in pieces if piece for phone in _numbers(re.sub(r"^(\d+)\.0$", r"\1", piece), country))
    return sorted(dict.fromkeys(found), key=lambda phone: not phone.is_usable)


@register.filter
def readable_phone(cell: str | None) -> str:
    """Stored numbers, as they are easiest to read. Other text is left as it is."""
    return SEPARATOR.join(_spaced(one) if _valid(one, "") == one else one for one in (cell or "").split(SEPARATOR))


def _numbers(piece: str, country: str) -> list[Phone]:
    if number := _valid(piece, country):
        return [Phone(number, True)]
    groups = DIGITS.findall(piece)
    if 1 <= len(groups) <= MOST_DIGIT_GROUPS and (numbers := _split(groups, country)):
        return [Phone(number, True) for number in numbers]
    # Without a country, a national number cannot be checked, so any that is long enough gets the benefit of the doubt.
    return [Phone(piece, not country and "+" not in piece and sum(map(str.isdigit, piece)) >= 7)]


def _split(groups: list[str], country: str) -> list[str] | None:
    """The groups of digits as consecutive valid numbers, if they can all be used so."""
    if not groups:
        return []
    for length in range(min(len(groups), 6), 0, -1):
        if (first := _valid(" ".join(groups[:length]), country)) and (
            rest := _split(groups[length:], country)
        ) is not None:
            return [first, *rest]
    return None


@lru_cache(NUMBERS_KEPT)
def _spaced(number: str) -> str:
    return phonenumbers.format_number(phonenumbers.parse(number), phonenumbers.PhoneNumberFormat.INTERNATIONAL)


@lru_cache(NUMBERS_KEPT)
def _valid(text: str, country: str) -> str | None:
    try:
        number = phonenumbers.parse(text, country or None)
    except phonenumbers.NumberParseException:
        return None
    # The library would turn letters into the digits of their keys.
    if not phonenumbers.is_valid_number(number) or (not number.extension and re.search(r"\d.*[^\W\d]", text)):
        return None
    extension = f" x{number.extension}" if number.extension else ""
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) + extension

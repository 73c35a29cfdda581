"""One date or one time, as people and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import date, timedelta

from django.utils.translation import gettext as _

from hospital.text import fold
from scheduling.reading import vocabulary
from scheduling.reading.cells import OddValueError

DAY = 86_400
# Only these need to be told which comes first, the day or the month.
DAY_AND_MONTH = re.compile(r"(?:[^\W\d]+[.,]* +)?(\d{1,2}) ?([/.\- ]) ?(\d{1,2}) ?\2 ?(\d{4}|\d{2})\.?")
YEAR_FIRST = re.compile(r"(\d{4})[/.\-](\d{1,2})[/.\-](\d{1,2})|((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?")
DAY_NUMBER = re.compile(r"\d{5}(?:[.,]\d+)?")
DATE_IN_TEXT = re.compile(
    r"\b\d{4}-\d\d-\d\d|\b\d{1,2}[/.\-]\d{1,2}[/.\-](?:\d{4}|\d\d)\b"
    r"|\b\d{1,2}(?:st|nd|rd|th)?[ \-](?:de )?[^\W\d]{3,10}[ \-,.]+(?:del? )?\d{4}\b"
    r"|\b[^\W\d]{3,10}\.? \d{1,2}, \d{4}\b",
    re.IGNORECASE,
)
HALF = r"([ap])\.? ?m\.?"
CLOCK = re.compile(
    r"(?:\d+[/.\-]\w+[/.\-]\d+[ t])?(\d{1,2})(?:[:h.]([0-5]\d)(?:[:.]([0-5]\d)([.,]\d+)?)?)? ?"
    rf"(?:{HALF}|min|h(?:rs?|s|oras)?\.?)?"
    rf"(?: ?(?:z|(?:[-–+]|a|to) ?(\d{{1,2}})(?:[:h.]?\d\d){{0,2}} ?(?:{HALF}|h(?:rs?)?)?))?"
)
FRACTION_OF_DAY = re.compile(r"0[.,]\d+")
HOUR_AND_MINUTE = re.compile(r"(\d{1,2}?)([0-5]\d)(?:(?<=\d{4})00)?(?:\.0)?")


def parse_date(text: str, order: str, latest_year: int, from_1904: bool = False) -> date:
    """A year of two digits is the last such year up to `latest_year`."""
    with suppress(ValueError, OverflowError):
        if match := YEAR_FIRST.fullmatch(text):
            return date(*(int(part) for part in match.groups() if part))
        if DAY_NUMBER.fullmatch(text):
            return (date(1904, 1, 1) if from_1904 else date(1899, 12, 30)) + timedelta(
                seconds=_day_number_seconds(text)
            )
        if match := DAY_AND_MONTH.fullmatch(text):
            day, month = (match[3], match[1]) if order == "mdy" else (match[1], match[3])
            return date(_full_year(match[4], latest_year), int(month), int(day))
        parts = re.findall(r"\d+|[a-z]+", fold(text[:60]))
        numbers = [part for part in parts if part.isdigit()]
        # The last, because "mar" before a Spanish date is Tuesday.
        *_weekday, month = filter(None, (vocabulary.meaning("months", part) for part in parts if part.isalpha()))
        day, year = reversed(numbers) if numbers and len(numbers[0]) == 4 else numbers
        return date(_full_year(year, latest_year), int(month), int(day))
    raise OddValueError(_("not a date"))


def time_in_day_number(text: str) -> str | None:
    seconds = _day_number_seconds(text) % DAY if DAY_NUMBER.fullmatch(text) else 0
    return _clock(seconds) if seconds else None


def parse_time(text: str) -> str:
    """As HH:MM:SS, to the nearest second. Of a slot such as 08:00-08:20, its start."""
    text = " ".join(text[:60].lower().split())
    if FRACTION_OF_DAY.fullmatch(text):
        return _clock(round(float(text.replace(",", ".")) * 24 * 60) * 60 % DAY)
    if "." in text and (clock := time_in_day_number(text)):
        return clock
    if (match := HOUR_AND_MINUTE.fullmatch(text)) and int(match[1]) < 24:
        return _clock(int(match[1]) * 3600 + int(match[2]) * 60)
    if match := CLOCK.fullmatch(re.sub(r"^(\d{1,2})\.0$", r"\1", text)):
        hour, minute, second, fraction, half, end_hour, end_half = match.groups()
        if not half and end_half and int(hour) % 12 <= int(end_hour) % 12:  # 2:00-2:30 PM, but not 11:30-12:30 PM
            half = end_half
        hours = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
        seconds = int(second or 0) + float((fraction or "0").replace(",", "."))
        if hours < 24:
            return _clock(min(round(hours * 3600 + int(minute or 0) * 60 + seconds), DAY - 1))
    raise OddValueError(_("not a time of day"))


def _day_number_seconds(text: str) -> int:
    return round(float(text.replace(",", ".")) * DAY)


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _full_year(digits: str, latest: int) -> int:
    if len(digits) not in (2, 4):
        raise ValueError
    return int(digits) if len(digits) == 4 else latest - (latest - int(digits)) % 100

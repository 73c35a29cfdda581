"""Columns of dates, of times, and of both."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from django.utils.translation import gettext as _

from scheduling.reading.cells import Context, OddValueError, Parsed, each_distinct
from scheduling.reading.choices import Question
from scheduling.reading.date_text import DAY_AND_MONTH, parse_date, parse_time, time_in_day_number

YEARS_BACK, YEARS_AHEAD, OLDEST = 50, 10, 125
MIDNIGHT = "00:00:00"
OFFSET = r" ?(?:Z|UTC)|:\d\d(?:\.\d+)? ?[+-]\d\d(?::?\d\d)?"
TIME = r"\d{1,2}(?:[:h]\d\d|\.\d\d\b(?:\.\d\d\b|$| )| ?[AaPp]\.? ?[Mm]).*?"
MOMENT = rf"^(?P<day>.{{6,}}?)(?:(?:[T ,:\-]+| (?:at|[aà]s|a las) )(?P<time>{TIME})(?P<offset>{OFFSET})?)?$"


def settle_date_orders(columns: list[pd.Series], context: Context, habit: str | None) -> None:
    """One order for each column: as told, or as its dates show, or as the file's others show, or the usual one."""
    evidence = {str(cells.name): _evidence(cells) for cells in columns}
    shown = {order for rows in evidence.values() for order in rows if order != "either"}
    for header, rows in evidence.items():
        own = set(rows) - {"either"}
        possible = {context.choices.dates} if context.choices.dates else own or shown or {habit or ""}
        order = possible.pop() if len(possible) == 1 else None
        if order:
            context.date_orders[header] = order
        elif len(own) > 1:
            text = _(
                "Column “%(column)s” has the day first in row %(dmy)s and the month first in row %(mdy)s. "
                "Which is right?"
            )
            context.questions.append(Question("dates", text % {"column": header, **rows}))
        elif rows:
            text = _(
                "In column “%(column)s” the day and the month could be swapped, as in row %(either)s. "
                "Which comes first?"
            )
            context.questions.append(Question("dates", text % {"column": header, **rows}))


def read_day(cells: pd.Series, context: Context) -> Parsed:
    """A date. A time beside it serves where the file has no other."""
    days, times = _read_moments(cells, context, context.today.year - YEARS_BACK, context.today.year + YEARS_AHEAD)
    return Parsed(days.values, days.causes, {"time": times.values.mask(times.values == MIDNIGHT)})


def read_moment(cells: pd.Series, context: Context) -> Parsed:
    """A date, with its time if it has one."""
    day = read_day(cells, context)
    return Parsed((day.values + " " + day.also["time"]).fillna(day.values), day.causes)


def read_birth_date(cells: pd.Series, context: Context) -> Parsed:
    return _read_moments(cells, context, context.today.year - OLDEST, context.today.year, local=False)[0]


def read_time(cells: pd.Series, context: Context) -> Parsed:
    return each_distinct(cells, parse_time)


def read_time_or_moment(cells: pd.Series, context: Context) -> Parsed:
    dated = cells.str.contains(r"\d[/\-.]\w+[/\-.]\d|^\d{5}") & ~cells.str.match(r"1899-12-3|1900-01-0")
    moments, times = read_moment(cells[dated], context), read_time(cells[~dated], context)
    return Parsed(
        pd.concat([moments.values, times.values]).reindex(cells.index), pd.concat([moments.causes, times.causes])
    )


def _split(cells: pd.Series) -> pd.DataFrame:
    """Into day, time and offset from UTC. Moments rarely repeat, but their days and their times do."""
    cells = cells.str.replace(r"^((?:19|20)\d{6})(\d\d)(\d\d)(?:\d\d)?(?:\.0)?$", r"\1 \2:\3", regex=True)
    parts = pc.extract_regex(pa.array(cells), MOMENT)
    frame = pd.DataFrame(
        {name: pd.array(pc.struct_field(parts, name), "str") for name in ("day", "time", "offset")}, cells.index
    )
    # An offset is only believed after an ISO date and seconds, since 08:00-08:20 is a slot.
    seconds = frame["offset"].str.slice(0, 3).where(frame["offset"].str.startswith(":"), "")
    offset = frame["offset"].str.replace(r"^(:\d\d(\.\d+)?)? ?", "", regex=True).str.replace("UTC", "Z")
    frame = frame.assign(
        day=frame["day"].fillna(cells), time=frame["time"] + seconds, offset=offset.where(cells.str.match(r"\d{4}-"))
    )
    return frame.mask(frame == "")


def _read_moments(
    cells: pd.Series, context: Context, first_year: int, last_year: int, local: bool = True
) -> tuple[Parsed, Parsed]:
    order = context.date_orders.get(str(cells.name), "")

    parts = _split(cells)
    swapped = _swapped_by_spreadsheet(parts["day"].dropna().unique().tolist()) if context.is_workbook else set()

    def read(text: str) -> str:
        if text in swapped:
            raise OddValueError(_("a spreadsheet seems to have swapped day and month; use the file as it was exported"))
        try:
            day = parse_date(text, order, last_year, context.counts_from_1904)
        except OddValueError:
            if order and DAY_AND_MONTH.fullmatch(text):
                raise OddValueError(
                    _("not a date with the day first") if order == "dmy" else _("not a date with the month first")
                ) from None
            raise
        if not first_year <= day.year <= last_year:
            raise OddValueError(_("a date that is too far in the past or the future"))
        return day.isoformat()

    days, times = each_distinct(parts["day"], read), each_distinct(parts["time"], parse_time)
    times.values = times.values.fillna(each_distinct(parts["day"], time_in_day_number).values)
    # Midnight stands for the whole day, in whatever zone it is written.
    zoned = parts["offset"].notna() & days.values.notna() & times.values.notna() & (times.values != MIDNIGHT)
    if local and context.zone and zoned.any():
        stamps = pd.to_datetime(
            (days.values + " " + times.values + parts["offset"])[zoned], format="ISO8601", utc=True, errors="coerce"
        )
        text = stamps.dt.tz_convert(context.zone).dt.tz_localize(None).dt.strftime("%Y-%m-%d %H:%M:%S").dropna()
        days.values[text.index], times.values[text.index] = text.str.slice(0, 10), text.str.slice(11)
    return days, times


def _swapped_by_spreadsheet(days: list[str]) -> set[str]:
    """One that expects the other order makes date cells of 04/09 and the like, and leaves 14/09 as text."""
    texts = [match for day in days if (match := DAY_AND_MONTH.fullmatch(day))]
    date_cells = [day for day in days if re.fullmatch(r"\d{4}-\d\d-\d\d", day)]
    could_not_swap = len(texts) > 1 and all(max(int(match[1]), int(match[3])) > 12 for match in texts)
    if could_not_swap and all(int(day[8:]) <= 12 for day in date_cells):
        return {day for day in date_cells if day[5:7] != day[8:]}
    return set()


def _evidence(cells: pd.Series) -> dict[str, int]:
    """The first row that must be day first, that must be month first, and that could be either."""
    found: dict[str, int] = {}
    days = _split(cells[~cells.str.match(r"\d{4}")].dropna())["day"].drop_duplicates()
    for row, text in zip(days.index, days, strict=True):
        first, second = (int(match[1]), int(match[3])) if (match := DAY_AND_MONTH.fullmatch(text)) else (0, 0)
        if first != second and 1 <= min(first, second) <= 12 and max(first, second) <= 31:
            found.setdefault("dmy" if first > 12 else "mdy" if second > 12 else "either", int(row))
    return found

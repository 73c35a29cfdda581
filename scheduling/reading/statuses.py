"""Statuses. A value that is unknown, or is a code, is asked about: codes mean different things in each system."""

import pandas as pd
from django.utils.translation import gettext as _

from scheduling.reading import vocabulary
from scheduling.reading.cells import Context, Parsed, each_distinct, without_point_zero
from scheduling.reading.choices import Question, chosen

MOST_STATUSES = 60
NEGATIONS = {"no", "not", "nao", "sin", "sem", "without", "never", "but", "pero", "mas", "too"}
OPPOSITE = {"attended": "no_show", "no_show": "attended"}


def recognise(text: str) -> str | None:
    """A known status, alone or followed by a qualifier that cannot change it."""
    words = vocabulary.words(text)[:12]
    for length in range(len(words), 0, -1):
        if status := vocabulary.meaning("statuses", " ".join(words[:length])):
            qualifier = words[length:]
            phrases = (" ".join(qualifier[start:stop]) for stop in range(len(qualifier) + 1) for start in range(stop))
            others = {vocabulary.meaning("statuses", phrase) for phrase in phrases} - {None, status}
            doubted = status in ("attended", "booked") and not NEGATIONS.isdisjoint(qualifier)
            doubted = doubted or (status != "cancelled" and vocabulary.has_whole_word("doubt", " ".join(qualifier)))
            # "Falta" is a no-show, but "falta confirmar" and "falta de médico" are not.
            return None if others or doubted or (qualifier and words[0] in ("falta", "ausente")) else status
    return None


def read_status(cells: pd.Series, context: Context) -> Parsed:
    header = str(cells.name)
    values = list(dict.fromkeys(without_point_zero(text) for text in cells.dropna().unique()[: MOST_STATUSES + 1]))
    if len(values) > MOST_STATUSES:
        context.questions.append(
            Question("columns", _("“%s” has too many different values to be the status.") % header)
        )
        return Parsed(cells.mask(cells.notna()))

    answers = {value: vocabulary.meaning("answers", value) for value in values}
    only_yes_or_no = all(answer or recognise(value) for value, answer in answers.items())
    yes_means = vocabulary.meaning("yes_means", header.partition("(")[0]) if only_yes_or_no else None
    for value, answer in answers.items():
        from_header = yes_means and answer and (yes_means if answer == "yes" else OPPOSITE[yes_means])
        context.statuses_seen[value] = chosen(context.choices.statuses, value) or from_header or recognise(value)
    if unknown := [value for value, status in context.statuses_seen.items() if not status]:
        first_rows = cells.dropna().drop_duplicates().map(without_point_zero)
        listed = (
            _("“%(value)s” (row %(row)s)") % {"value": value[:40], "row": (first_rows == value).idxmax()}
            for value in unknown
        )
        text = _("Column “%(column)s” has unknown statuses: %(values)s. What does each mean?")
        context.questions.append(Question("statuses", text % {"column": header, "values": ", ".join(listed)}))

    parsed = each_distinct(cells, lambda text: context.statuses_seen[without_point_zero(text)])
    if yes_means:
        parsed.also["said_no"] = cells.isin(
            [text for text in cells.dropna().unique() if answers[without_point_zero(text)] == "no"]
        )
    return parsed

"""Everything that was wrong with a file, by row and column. Causes never quote a cell."""

from enum import StrEnum, auto
from typing import Any

import pandas as pd
from django.utils.translation import gettext as _


class Effect(StrEnum):
    UNUSABLE = auto()  # the row cannot be imported
    ODD = auto()  # the row is imported, and one of its values is in doubt
    LEFT_OUT = auto()  # the row is no record: a total, a heading, an exact repeat


class Problems:
    def __init__(self) -> None:
        self._found: list[pd.DataFrame] = []

    def add(self, effect: Effect, rows: Any, column: str, cause: str | pd.Series) -> None:
        if len(rows):
            found = pd.DataFrame({"column": column, "cause": cause, "effect": effect.value}, index=rows)
            self._found.append(found.rename_axis("row").reset_index())

    def rows(self, effect: Effect) -> pd.Index:
        table = self._all()
        return pd.Index(table["row"][table["effect"] == effect.value].unique())

    def table(self) -> pd.DataFrame:
        """The gravest first."""
        table = self._all()
        gravity = table["effect"].map({effect.value: at for at, effect in enumerate(Effect)})
        return table.assign(gravity=gravity).sort_values(["gravity", "row"], kind="stable").drop(columns="gravity")

    def _all(self) -> pd.DataFrame:
        """A doubt about a row that is not imported would say that it is kept."""
        found = pd.concat(
            self._found or [pd.DataFrame(columns=["row", "column", "cause", "effect"])], ignore_index=True
        )
        is_doubt = found["effect"] == Effect.ODD.value
        return found[~(is_doubt & found["row"].isin(found["row"][~is_doubt]))]


def describe(problem: dict[Any, Any]) -> str:
    where = _("Row %(row)s, column “%(column)s”: %(cause)s.") if problem["column"] else _("Row %(row)s: %(cause)s.")
    return where % problem

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from hospital.errors import UserError
from scheduling.files import limits
from scheduling.kinds import KINDS
from scheduling.models import Profile, Status, Upload
from scheduling.reading.choices import AUDIT_GROUP, IGNORE, PREDICTOR

UNDECIDED = ("", _("Choose…"))
# A column that is left out or undecided could hold anything, names included.
PRIVATE_USES = ("name", "phone", "email", "birth_date", IGNORE, "")


class UploadForm(forms.Form):
    file = forms.FileField(label=_("File"), allow_empty_file=True)
    kind = forms.ChoiceField(
        label=_("What it holds"), choices=[(name, kind.label) for name, kind in KINDS.items()], required=False
    )

    def clean_file(self) -> Any:
        try:
            limits.check_bytes(self.cleaned_data["file"].size)
        except UserError as error:
            raise forms.ValidationError(str(error)) from error
        return self.cleaned_data["file"]


class MappingForm(forms.Form):
    """The choices that a preview offers, filled in as the file was understood."""

    profile_name = forms.CharField(
        label=_("Remember these choices as"),
        max_length=120,
        required=False,
        help_text=_("The next file with these columns then goes straight in. Leave it empty to be asked again."),
    )
    skip_bad_rows = forms.BooleanField(label=_("Go on without the rows that cannot be used"), required=False)

    def __init__(self, upload: Upload, sees_contacts: bool, data: Any = None) -> None:
        super().__init__(
            data,
            initial={"profile_name": upload.profile_name or ("" if upload.choices else _unused_name(upload.file_name))},
        )
        self.upload, self.preview = upload, upload.preview or {}
        uses = [
            UNDECIDED,
            (IGNORE, _("Leave out")),
            *((name, field.label) for name, field in KINDS[upload.kind].fields.items()),
            (PREDICTOR, _("A further predictor")),
            (AUDIT_GROUP, _("A group for the fairness report")),
        ]
        for at, (header, use, _samples) in enumerate(self.preview["columns"]):
            # Somebody who may not see names could otherwise read them by mapping their column as something else.
            is_fixed = not sees_contacts and header in self.preview["identifying"] and use in PRIVATE_USES
            self._add(f"column_{at}", header, [one for one in uses if not is_fixed or one[0] in PRIVATE_USES], use)
        for at, (value, status) in enumerate(self.preview["statuses"]):
            self._add(f"status_{at}", value, [UNDECIDED, *Status.choices], status)
        asked = {question["about"] for question in self.preview["questions"]}
        if self.preview["date_order"] or "dates" in asked:
            orders = [
                UNDECIDED,
                ("dmy", _("Day first: 04/09 is 4 September")),
                ("mdy", _("Month first: 04/09 is 9 April")),
            ]
            self._add(
                "dates", _("Order of day and month"), orders, "" if "dates" in asked else self.preview["date_order"]
            )
        if len(self.preview["sheets"]) > 1:
            self._add(
                "sheet",
                _("Sheet"),
                [UNDECIDED, *((name, name) for name in self.preview["sheets"])],
                self.preview["sheet"],
            )

    def columns(self) -> Iterator[tuple[forms.BoundField, str, list[str]]]:
        for at, (_header, use, samples) in enumerate(self.preview["columns"]):
            yield self[f"column_{at}"], use, samples

    def statuses(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("status_")]

    def sees_everything(self) -> bool:
        """False if the choices bring in something that this preview has not shown."""
        return self.cleaned_data.get("sheet", self.preview["sheet"]) == self.preview["sheet"]

    def choices(self) -> dict[str, Any]:
        def answers(prefix: str) -> dict[str, str]:
            given = ((field.label, self.cleaned_data[field.name]) for field in self if field.name.startswith(prefix))
            return {str(label): answer for label, answer in given if answer}

        sheet = self.cleaned_data.get("sheet", "")
        if not self.sees_everything():
            return {"sheet": sheet}
        # An order that was only worked out binds no other column, unless the user changed or chose it.
        dates = self.cleaned_data["dates"] if "dates" in self.changed_data else self.upload.choices.get("dates", "")
        same_status_column = all(
            field.name not in self.changed_data for field, use, _samples in self.columns() if use == "status"
        )
        return {
            "columns": answers("column_"),
            "statuses": answers("status_") if same_status_column else {},
            "dates": dates,
            "sheet": sheet,
        }

    def _add(self, name: str, label: Any, choices: list[Any], initial: str | None) -> None:
        self.fields[name] = forms.ChoiceField(label=label, choices=choices, initial=initial, required=False)
        if not initial:
            self.fields[name].widget.attrs["aria-invalid"] = "true"


def _unused_name(file_name: str) -> str:
    stem = " ".join(re.sub(r"[\d_\-.]+", " ", PurePath(file_name).stem).split())[:100] or "export"
    taken = set(Profile.objects.values_list("name", flat=True))
    return next(
        name for name in (stem, *(f"{stem} {number}" for number in range(2, len(taken) + 3))) if name not in taken
    )

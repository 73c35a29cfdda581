from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hospital.models import Site, Specialty, User
from outreach.calls.card import reachable
from outreach.calls.recording import Said
from outreach.models import REQUESTS, Length, ListPolicy, Outcome, SpecialtyRule
from scheduling.models import Appointment, Restriction
from scheduling.phone_numbers import SEPARATOR, phones_in


class AppointmentsField(forms.Field):
    """Each value is an appointment's row id and the day that the card showed."""

    widget = forms.MultipleHiddenInput
    default_error_messages = {"required": _("Tick the appointments that the call was about.")}

    def to_python(self, value: Any) -> dict[int, date]:
        try:
            return {int(pk[:15]): date.fromisoformat(day) for pk, day in (key.split() for key in value or [])}
        except ValueError:
            raise forms.ValidationError(self.error_messages["required"]) from None


class CallForm(forms.Form):
    token = forms.UUIDField()
    outcome = forms.ChoiceField(choices=Outcome)
    about = AppointmentsField()
    number = forms.CharField(max_length=60, required=False)
    note = forms.CharField(max_length=2_000, required=False)
    call_back_at = forms.DateTimeField(required=False)
    for_all = forms.BooleanField(required=False)

    def __init__(self, agent: User, *args: Any) -> None:
        super().__init__(*args)
        self.agent = agent

    def clean_about(self) -> list[tuple[Appointment, date]]:
        days = self.cleaned_data["about"]
        if not (found := list(reachable(self.agent).filter(pk__in=days).select_related("patient"))):
            raise forms.ValidationError(_("That appointment no longer exists."))
        return [(appointment, days[appointment.pk]) for appointment in found]

    def clean(self) -> None:
        data, about = self.cleaned_data, self.cleaned_data.get("about", [])
        if data.get("outcome") == Outcome.CALL_BACK and about:
            at = data.get("call_back_at")
            if not at or at <= timezone.now() or timezone.localdate(at) > min(day for _appointment, day in about):
                raise forms.ValidationError(
                    _("Choose a time to call back, between now and the day of the appointment.")
                )
        if data.get("outcome") in REQUESTS and len(about) > 1 and not data.get("for_all"):
            text = _(
                "Several appointments are ticked. Untick those that stay as they are, then choose the outcome again."
            )
            raise forms.ValidationError(text, "several")

    def said(self) -> Said:
        return Said(*(self.cleaned_data[name] for name in ("token", "outcome", "number", "note", "call_back_at")))


class DetailsForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200, required=False)
    phone = forms.CharField(
        label=_("Phone"), max_length=200, required=False, help_text=_("Separate several numbers with /")
    )

    def clean_phone(self) -> str:
        phones = phones_in(self.cleaned_data["phone"], Site.current().country)
        if "phone" in self.changed_data and not all(phone.is_usable for phone in phones):
            raise forms.ValidationError(_("That is not a valid phone number."))
        return SEPARATOR.join(phone.text for phone in phones)


class RestrictionForm(forms.Form):
    reason = forms.ChoiceField(label=_("Reason"), choices=[("", "—"), *Restriction.Reason.choices])
    until = forms.DateField(label=_("Until (optional)"), required=False, widget=forms.DateInput({"type": "date"}))


class PolicyForm(forms.ModelForm):
    class Meta:
        model = ListPolicy
        fields = [
            *("length", "calls_per_day", "call_cost", "slot_cost", "call_effect"),
            *("most_tries", "retry_minutes", "hold_minutes", "excluded_visit_types"),
        ]
        widgets = {"excluded_visit_types": forms.Textarea({"rows": 3})}

    def __init__(self, manager: User, data: Any) -> None:
        super().__init__(data, instance=ListPolicy.current())
        for field in self.fields.values():  # these apply to every specialty
            field.disabled = manager.specialty_ids is not None


class RuleForm(forms.ModelForm):
    class Meta:
        model = SpecialtyRule
        fields = ["length", "slot_cost"]

    def __init__(self, specialty: Specialty, rule: SpecialtyRule | None, data: Any) -> None:
        super().__init__(data, instance=rule or SpecialtyRule(specialty=specialty), prefix=f"specialty-{specialty.pk}")
        self.specialty = specialty
        self.fields["length"].choices = [("", _("As the hospital")), *Length.choices]  # type: ignore[attr-defined]
        self.fields["length"].widget.attrs["aria-label"] = _("How long the list of %s is") % specialty
        self.fields["slot_cost"].widget.attrs["aria-label"] = _("Cost of an empty slot in %s") % specialty

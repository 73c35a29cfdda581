from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import BaseUserCreationForm
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext_lazy as _

from hospital.models import Site, User


def setup_code() -> str:
    """Printed by `serve`, so that only whoever runs the site can become its first administrator."""
    return salted_hmac("first administrator", "", settings.SECRET_KEY, algorithm="sha256").hexdigest()[:12]


class SiteForm(forms.ModelForm):
    class Meta:
        model = Site
        fields = ["name", "country", "time_zone", "language"]


class FirstAdministratorForm(BaseUserCreationForm):
    code = forms.CharField(label=_("Set-up code"), help_text=_("It is shown where the site was started."))

    class Meta:
        model = User
        fields = ["username"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget.attrs.pop("autofocus", None)
        self.fields["password1"].help_text = _("At least 10 characters.")
        self.fields["password2"].help_text = ""

    def clean_code(self) -> str:
        if not constant_time_compare(self.cleaned_data["code"], setup_code()):
            raise forms.ValidationError(_("That is not this site's set-up code."))
        return setup_code()

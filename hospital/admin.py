from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.db.models import ManyToManyField, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from hospital import audit
from hospital.audit_actions import ACTIONS, detail_in_words, in_words
from hospital.models import AuditEntry, Closure, Site, User
from hospital.roles import Role

admin.site.site_header = admin.site.site_title = "NoShow"
admin.site.enable_nav_sidebar = False  # it would push a version's buttons off the screen
admin.site.unregister(Group)  # a person's role says what they may do


class AuditedAdmin(admin.ModelAdmin):
    def log_addition(self, request: Any, obj: Any, message: Any) -> Any:
        audit.record(request.user, f"added {self.opts.model_name}", str(obj))
        return super().log_addition(request, obj, message)

    def log_change(self, request: Any, obj: Any, message: Any) -> Any:
        entry = super().log_change(request, obj, message)
        audit.record(request.user, f"changed {self.opts.model_name}", f"{obj}: {entry.get_change_message()}")
        return entry

    def log_deletions(self, request: Any, queryset: Any) -> Any:
        audit.record(request.user, f"deleted {self.opts.model_name}", ", ".join(map(str, queryset)))
        return super().log_deletions(request, queryset)


class SingleRowAdmin(AuditedAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        return self.model.current()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", 1)


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class PersonForm(UserChangeForm):
    def clean(self) -> dict[str, Any] | None:
        administrators = User.objects.filter(role=Role.ADMINISTRATOR, is_active=True)
        stays_one = self.cleaned_data.get("role") == Role.ADMINISTRATOR and self.cleaned_data.get("is_active")
        if not stays_one and list(administrators) == [self.instance]:
            raise forms.ValidationError(_("This is the only administrator. Make somebody else one first."))
        return super().clean()


@admin.register(User)
class PersonAdmin(AuditedAdmin, UserAdmin):
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username"]
    form, filter_horizontal = PersonForm, []
    formfield_overrides = {ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}
    fieldsets = [(None, {"fields": ["username", "password", "email", "role", "specialties", "is_active"]})]
    add_fieldsets = [(None, {"fields": ["username", "role", "password1", "password2"]})]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # records name who did what; untick "may sign in" instead


admin.site.register(Site, SingleRowAdmin)
admin.site.register(Closure, AuditedAdmin, list_display=["date", "reason"])


class ActionFilter(admin.SimpleListFilter):
    title, parameter_name = _("action"), "action"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return sorted(((action, in_words(action)) for action in ACTIONS), key=lambda pair: pair[1])

    def queryset(self, request: HttpRequest, queryset: QuerySet[AuditEntry]) -> QuerySet[AuditEntry]:
        return queryset.filter(action=self.value()) if self.value() else queryset


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["at", "who", "what", "about", "patient_count"]
    list_display_links = None
    list_filter = ["at", ActionFilter]
    search_fields = ["=username"]
    ordering = ["-pk"]
    show_full_result_count = False

    @admin.display(description=_("who"), ordering="username")
    def who(self, entry: AuditEntry) -> str:
        return gettext(audit.SERVER) if entry.username == audit.SERVER else entry.username

    @admin.display(description=_("what"))
    def what(self, entry: AuditEntry) -> str:
        return in_words(entry.action)

    @admin.display(description=_("detail"), ordering="detail")
    def about(self, entry: AuditEntry) -> str:
        return detail_in_words(entry.detail)

    @admin.display(description=_("patients"))
    def patient_count(self, entry: AuditEntry) -> int | None:
        return len(entry.patients.split()) or None

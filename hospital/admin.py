from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from hospital import audit
from hospital.models import AuditEntry, Closure, Site, User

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


@admin.register(User)
class PersonAdmin(AuditedAdmin, UserAdmin):
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username"]
    filter_horizontal = ["specialties"]
    fieldsets = [(None, {"fields": ["username", "password", "email", "role", "specialties", "is_active"]})]
    add_fieldsets = [(None, {"fields": ["username", "role", "password1", "password2"]})]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # records name who did what; untick "may sign in" instead


admin.site.register(Site, SingleRowAdmin)
admin.site.register(Closure, AuditedAdmin, list_display=["date", "reason"])


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["at", "username", "action", "detail", "patient_count"]
    list_display_links = None
    list_filter = ["at", "action"]
    search_fields = ["=username"]
    ordering = ["-pk"]
    show_full_result_count = False

    @admin.display(description=_("patients"))
    def patient_count(self, entry: AuditEntry) -> int:
        return len(entry.patients.split())

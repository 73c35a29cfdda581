from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from hospital.admin import AuditedAdmin
from scheduling.models import Profile


@admin.register(Profile)
class ProfileAdmin(AuditedAdmin):
    """Profiles are made by importing. Here they can be renamed, or deleted so as to be asked again."""

    list_display = ["name", "kind", "saved_at"]
    readonly_fields = ["kind", "choices"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

import hmac
import secrets
from collections.abc import Callable
from datetime import date, datetime
from functools import cached_property
from typing import Any, ClassVar, Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hospital import places
from hospital.errors import UserError
from hospital.roles import ADMIN_APPS, ALLOWED, Action, Role
from hospital.text import squash


class SingleRow(models.Model):
    """Settings that a site has one of. Until they are saved, the defaults stand."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    @classmethod
    def current(cls) -> Self:
        return cls._default_manager.first() or cls()


class Site(SingleRow):
    name = models.CharField(_("hospital's name"), max_length=120)
    country = models.CharField(
        _("country"),
        max_length=2,
        choices=places.countries,
        help_text=_("Sets public holidays, phone numbers and the order of day and month."),
    )
    time_zone = models.CharField(_("time zone"), max_length=60, choices=places.time_zones)
    language = models.CharField(_("language"), max_length=5, choices=settings.LANGUAGES, default="en")
    phone = models.CharField(
        _("phone for patients"), max_length=40, blank=True, help_text=_("Shown on the page that a message links to.")
    )
    call_days_ahead = models.PositiveSmallIntegerField(
        _("working days ahead to call"),
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(10)],
        help_text=_("Retrain after changing this: models learn from what is known on the calling day."),
    )
    latitude = models.FloatField(
        _("latitude"),
        null=True,
        blank=True,
        validators=[MinValueValidator(-90), MaxValueValidator(90)],
        help_text=_("The hospital's, in degrees. Distances to patients' areas are measured from here."),
    )
    longitude = models.FloatField(
        _("longitude"), null=True, blank=True, validators=[MinValueValidator(-180), MaxValueValidator(180)]
    )
    fetches_weather = models.BooleanField(
        _("fetch forecasts from Open-Meteo"),
        default=False,
        help_text=_(
            "Only the coordinates above and a range of dates are sent. "
            "Its free service is for non-commercial use; a paid one needs a key."
        ),
    )
    weather_key = models.CharField(_("Open-Meteo key"), max_length=100, blank=True)
    keep_files_days = models.PositiveSmallIntegerField(
        _("days to keep uploaded files"),
        default=7,
        validators=[MinValueValidator(1)],
        help_text=_(
            "A file is deleted as soon as it is imported. One that is left waiting, "
            "and the means to undo an import, go after this."
        ),
    )
    keep_contacts_days = models.PositiveSmallIntegerField(
        _("days to keep contact details"),
        default=180,
        validators=[MinValueValidator(1)],
        help_text=_("Names, phones, emails and call notes are deleted this long after a patient's last appointment."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("site settings")

    def clean(self) -> None:
        if self.fetches_weather and not self.position:
            raise ValidationError(_("Forecasts need the hospital's latitude and longitude."))

    @property
    def position(self) -> tuple[float, float] | None:
        return None if self.latitude is None or self.longitude is None else (self.latitude, self.longitude)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or "UTC")

    def now(self) -> datetime:
        return timezone.now().astimezone(self.zone)

    def today(self) -> date:
        return self.now().date()


class Pepper(SingleRow):
    """Keys the digests that stand for phone numbers and erased ids. It travels with a backup, unlike the secret key."""

    value = models.CharField(max_length=64, default=secrets.token_hex)

    @classmethod
    def digester(cls) -> Callable[[str], str]:
        key = cls.objects.get_or_create(pk=1)[0].value.encode()
        return lambda text: hmac.digest(key, text.encode(), "sha256").hex()[:20]


class Closure(models.Model):
    date = models.DateField(_("date"), unique=True)
    reason = models.CharField(_("reason"), max_length=120, blank=True)

    class Meta:
        verbose_name, verbose_name_plural = _("closure"), _("closures")
        ordering = ["-date"]

    def __str__(self) -> str:
        return str(self.date)


class Specialty(models.Model):
    key = models.TextField(unique=True)  # the same for every spelling
    name = models.TextField()  # as first seen; models know a specialty by it

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def key_of(name: str) -> str:
        return squash(name) or name

    @classmethod
    def named(cls, name: str) -> "Specialty":
        if found := cls.objects.filter(key=cls.key_of(name)).first():
            return found
        known = ", ".join(cls.objects.values_list("name", flat=True))
        raise UserError(_("There is no specialty “%(name)s”. There are: %(known)s.") % {"name": name, "known": known})


class UserManager(BaseUserManager["User"]):
    def set_up(self, username: str, role: str, password: str | None) -> "User":
        values = {"role": role, "password": make_password(password), "is_active": True}
        return self.update_or_create(username=username, defaults=values)[0]

    def create_superuser(self, username: str, password: str | None = None, **unused: Any) -> "User":
        return self.set_up(username, Role.ADMINISTRATOR, password)


class User(AbstractBaseUser):
    username = models.CharField(_("username"), max_length=150, unique=True)
    email = models.EmailField(_("email"), blank=True)
    role = models.CharField(_("role"), max_length=20, choices=Role, default=Role.AGENT)
    is_active = models.BooleanField(_("may sign in"), default=True)

    specialties = models.ManyToManyField(
        Specialty,
        verbose_name=_("limited to specialties"),
        blank=True,
        help_text=_("Choose none to give them every specialty."),
    )

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = "username"
    REQUIRED_FIELDS = ["email"]

    class Meta:
        verbose_name, verbose_name_plural = _("person"), _("people")

    def may(self, action: Action) -> bool:
        return self.is_active and action in ALLOWED[self.role]

    @cached_property
    def specialty_ids(self) -> list[int] | None:
        """None where the person is not limited."""
        return list(self.specialties.values_list("pk", flat=True)) or None

    # The Django admin asks these three.

    @property
    def is_staff(self) -> bool:
        return self.may(Action.TRAIN)

    def has_module_perms(self, app_label: str) -> bool:
        return self.may(ADMIN_APPS.get(app_label, Action.ADMINISTER))

    def has_perm(self, permission: str, obj: Any = None) -> bool:
        return self.has_module_perms(permission.partition(".")[0])


class AuditEntry(models.Model):
    """The database refuses to change or delete these."""

    at = models.DateTimeField(_("when"), default=timezone.now, db_index=True)
    username = models.CharField(_("who"), max_length=150)
    action = models.CharField(_("what"), max_length=60)
    detail = models.TextField(_("detail"), blank=True)
    patients = models.TextField(blank=True)  # row numbers between spaces; never the hospital's ids

    class Meta:
        verbose_name, verbose_name_plural = _("audit entry"), _("audit log entries")
        indexes = [models.Index(fields=["action", "at"], name="audit_by_action")]  # each message asks about restores

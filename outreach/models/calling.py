from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from hospital.models import SingleRow, Specialty
from hospital.text import fold
from outreach.models.messages import Message
from scheduling.models import Appointment, Contact, Patient


class Length(models.TextChoices):
    THRESHOLD = "threshold", _("By the model's threshold")
    CAPACITY = "capacity", _("By the calls available each day")
    COST = "cost", _("By the cost of a call against an empty slot")


class ListPolicy(SingleRow):
    length = models.CharField(_("how long a list is"), max_length=10, choices=Length, default=Length.THRESHOLD)
    calls_per_day = models.PositiveIntegerField(
        _("calls available a day"), default=50, help_text=_("Shared among specialties, where they reach most no-shows.")
    )
    call_cost = models.FloatField(_("cost of a call"), default=5, validators=[MinValueValidator(0)])
    slot_cost = models.FloatField(_("cost of an empty slot"), default=80, validators=[MinValueValidator(0)])
    call_effect = models.PositiveSmallIntegerField(
        _("no-shows that a call prevents (%)"),
        default=25,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text=_("Your own assumption, until a trial has measured it."),
    )
    most_tries = models.PositiveSmallIntegerField(
        _("tries for each patient"), default=3, validators=[MinValueValidator(1)]
    )
    retry_minutes = models.PositiveSmallIntegerField(_("minutes between tries"), default=90)
    hold_minutes = models.PositiveSmallIntegerField(
        _("minutes until an abandoned card returns"), default=15, validators=[MinValueValidator(1)]
    )
    excluded_visit_types = models.TextField(
        _("visit types that are never called"), blank=True, help_text=_("One on each line.")
    )
    edition = models.PositiveIntegerField(default=0)  # rises with every change, so that lists know they are stale

    @property
    def excluded_types(self) -> set[str]:
        return {fold(line) for line in self.excluded_visit_types.splitlines()} - {""}

    @classmethod
    def locked(cls) -> "ListPolicy":
        """Whoever changes a list or hands out a card holds this row until their transaction ends."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]


class SpecialtyRule(models.Model):
    """Where a specialty departs from the policy. Blank is no departure."""

    specialty = models.OneToOneField(Specialty, models.PROTECT, related_name="+")
    length = models.CharField(max_length=10, choices=Length, blank=True)
    slot_cost = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0)])


class CallingDay(models.Model):
    date = models.DateField(unique=True)
    made_from = models.TextField()  # the model, records and policy behind its listings


class Treatment(models.TextChoices):
    CALLS = "calls", _("Calls")
    MESSAGES = "messages", _("Messages")
    BOTH = "both", _("Messages, then calls")


def only_calls() -> list[str]:
    return [Treatment.CALLS.value]


class Trial(models.Model):
    started_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    treatments = models.JSONField(default=only_calls)  # one for each arm beside the controls

    @property
    def is_only_of_calls(self) -> bool:
        return bool(self.treatments == only_calls())

    @property
    def share_called(self) -> float:
        return len(set(self.treatments) - {Treatment.MESSAGES}) / (len(self.treatments) + 1)

    @classmethod
    def running(cls) -> "Trial | None":
        return cls.objects.filter(ended_at=None).first()


class Assignment(models.Model):
    """A patient's arm, for the whole trial."""

    trial = models.ForeignKey(Trial, models.PROTECT, related_name="assignments")
    patient = models.ForeignKey(Patient, models.PROTECT, related_name="assignments")
    household = models.BigIntegerField()
    is_control = models.BooleanField()
    numbers = models.JSONField()  # digests of their phone numbers, by which a relative joins them later
    treatment = models.CharField(max_length=10, choices=Treatment, default=Treatment.CALLS)  # unless a control

    class Meta:
        constraints = [models.UniqueConstraint(fields=["patient", "trial"], name="one_arm_per_patient")]

    @property
    def gets_messages(self) -> bool:
        return not self.is_control and self.treatment != Treatment.CALLS


class Listing(models.Model):
    """An appointment's place in a day's ranking. Whether it is still to be called is worked out on reading."""

    class Choice(models.TextChoices):
        ADDED = "added"
        REMOVED = "removed"

    appointment = models.ForeignKey(Appointment, models.CASCADE, related_name="listings")
    date = models.DateField(db_index=True)  # an appointment that moves gets another listing
    risk = models.FloatField(null=True)
    selected = models.BooleanField(default=False)  # by the policy
    choice = models.CharField(max_length=10, choices=Choice, blank=True)  # a manager's
    excluded = models.CharField(max_length=20, blank=True)  # the state that keeps it from being called
    household = models.CharField(max_length=20, blank=True)
    has_phone = models.BooleanField(default=True)
    assignment = models.ForeignKey(Assignment, models.DO_NOTHING, null=True, related_name="listings")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["appointment", "date"], name="one_listing_per_day")]


class Hold(models.Model):
    """A patient is on this agent's card."""

    patient = models.OneToOneField(Patient, models.CASCADE, related_name="hold")
    agent = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="holds")
    is_main = models.BooleanField()  # the others share their phone
    until = models.DateTimeField()


class Outcome(models.TextChoices):
    CONFIRMED = "confirmed", _("Confirmed")
    FORGOT = "forgot", _("Had forgotten")
    MOVE = "move", _("Wants to move")
    CANCELS = "cancels", _("Cancels")
    VOICEMAIL = "voicemail", _("Voicemail")
    NO_ANSWER = "no_answer", _("No answer")
    WRONG_NUMBER = "wrong_number", _("Wrong number")
    DO_NOT_CALL = "do_not_call", _("Do not call again")
    NO_NUMBER = "no_number", _("No number to ring")
    CALL_BACK = "call_back", _("Call back")


REQUESTS = (Outcome.MOVE, Outcome.CANCELS)
REACHED = (Outcome.CONFIRMED, Outcome.FORGOT, *REQUESTS, Outcome.DO_NOT_CALL)
UNANSWERED = (Outcome.VOICEMAIL, Outcome.NO_ANSWER)
ABOUT_ITS_PRESENT_TIME = models.Q(time=None) | models.Q(time=models.F("appointment__time"))
# An agent's call stands for the day. An answer on a link says nothing of a time that the link did not show.
STILL_COUNTS = models.Q(retracted=False) & (models.Q(answer_to=None) | ABOUT_ITS_PRESENT_TIME)


class Call(Contact):
    """One row for each appointment that a call was about. A correction retracts them and adds new ones.

    What a patient answers on a message's link is a row too, with no author.
    """

    token = models.UUIDField(db_index=True)  # shared by one call's rows; a form sent twice is recorded once
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    time = models.TimeField(null=True)  # the appointment's, when this was said
    outcome = models.CharField(max_length=15, choices=Outcome)
    number = models.CharField(max_length=60, blank=True)
    note = models.TextField(blank=True)
    next_try_at = models.DateTimeField(null=True)
    handled_at = models.DateTimeField(null=True)
    handled_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    answer_to = models.ForeignKey(Message, models.CASCADE, null=True, db_index=False, related_name="answers")

    class Meta:
        # Given an index on an outcome, or on having no message, SQLite would read years of calls through it.
        indexes = [
            models.Index(fields=["handled_at", "outcome"], name="call_by_handling"),
            models.Index(fields=["answer_to"], condition=models.Q(answer_to__isnull=False), name="call_by_message"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(author__isnull=False) | models.Q(answer_to__isnull=False), name="call_has_a_source"
            )
        ]

    @property
    def is_request(self) -> bool:
        return self.outcome in REQUESTS

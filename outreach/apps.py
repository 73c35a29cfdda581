from django.apps import AppConfig
from django.conf import settings
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _


class OutreachConfig(AppConfig):
    name = "outreach"
    verbose_name = _("Calls")

    def ready(self) -> None:
        from hospital.audit_actions import DETAILS
        from jobs import queue, scheduler
        from models_registry.apps import LIVE_MODEL_CHANGED
        from models_registry.targets import WORDS
        from outreach.models import Audience, Offer, Outcome
        from scheduling.apps import RECORDS_CHANGED
        from scheduling.models import Restriction

        DETAILS.update(Outcome.choices + Audience.choices + Offer.Answer.choices + Restriction.Reason.choices)
        DETAILS["no_messages"] = _("Wants no messages")
        for target, words in WORDS.items():
            DETAILS.update({target: words.name, f"{target} %s": format_lazy("{} %s", words.name)})
        for event in (RECORDS_CHANGED, LIVE_MODEL_CHANGED, scheduler.EACH_MINUTE):
            queue.follow(event, queue.Task("outreach.lists.freshness.refresh_open_lists"))
            queue.follow(event, queue.Task("outreach.arrivals.day.refresh_called_days"))
        if settings.MESSAGE_CHANNELS and not settings.IS_DEMO:
            from outreach.messages.sending import SEND

            queue.follow(scheduler.EACH_MINUTE, SEND)

"""Time sending to a stand-in for Twilio, and what follows it."""

import time
from itertools import pairwise
from statistics import median
from urllib.parse import urlsplit

from benchmarks.serving import PAGE_ROUNDS, Visitor
from benchmarks.shapes import DAYS_BOOKED
from benchmarks.visits import Visit, is_ready
from tests import providers, services
from tests.live_site import LiveSite

MESSAGES = 50  # which even the smallest site has to send
TO_EVERYONE_NOW = {"audience": "everyone", "least_risk": 0, "days_ahead": DAYS_BOOKED}
TO_EVERYONE_NOW |= {"quiet_from": "00:00", "quiet_until": "00:00", "sms_cost": 0, "whatsapp_cost": 0, "email_cost": 0}


def timed(site: LiveSite, twilio: providers.Twilio) -> dict[str, float]:
    """Seconds. It leaves the site stopped, with sending paused."""
    arrivals: list[float] = []
    twilio.before_answering = lambda fields: arrivals.append(time.perf_counter())
    site.serve()
    visitor = Visitor(site)
    visitor.staff.submit("/messages/settings/", **TO_EVERYONE_NOW, save="")
    visitor.staff.submit("/messages/switch/", start="")
    services.wait_for(lambda: len(arrivals) >= MESSAGES, 300)
    visitor.staff.submit("/messages/switch/", pause="")
    visitor.wait_until_idle()

    seconds = {"Send one message": median(later - earlier for earlier, later in pairwise(arrivals[:MESSAGES]))}
    links = [urlsplit(providers.link_in(sent["Body"])).path for sent in twilio.accepted[-PAGE_ROUNDS:]]
    for rounds in (
        [Visit("Sent messages", "/messages/sent/")] * PAGE_ROUNDS,
        [Visit("A patient's link", link) for link in links],
        [Visit("A patient's answer", link, {"answer": "confirmed"}) for link in links],
    ):
        seconds[rounds[0].name] = median(_seconds(visitor, visit) for visit in rounds)
    site.stop()
    return seconds


def _seconds(visitor: Visitor, visit: Visit) -> float:
    started = time.perf_counter()
    is_ready(visit, visitor.send(visit))
    return time.perf_counter() - started

"""Time several sites on one database. A machine's speed drifts, so lists and requests are timed on each in turn."""

import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import commands, reminders, report, serving
from benchmarks.harness import empty_site, inside
from benchmarks.shapes import Records
from tests import providers, services
from tests.live_site import LiveSite

LIST_ROUNDS = 3
Result = dict[str, Any]


def time_all(records: dict[str, Records], on_servers: bool, baselines: Path | None) -> dict[str, Result]:
    with ExitStack() as stack:
        urls = [server.url for server in stack.enter_context(services.running(durable=True))] if on_servers else []
        twilio, mailbox = stack.enter_context(providers.running())
        channels = providers.environment(twilio, mailbox, "https://hospital.example")
        sites, results = {}, {}
        for name, own in records.items():
            print(f"Building {name}", file=sys.stderr)
            sites[name] = site = stack.enter_context(empty_site(*urls, country=""))
            site.environment |= channels
            results[name] = _build(site, own, baselines if name == report.AGAINST_BASELINE else None)

        print("Timing lists and requests", file=sys.stderr)
        rounds = [{name: inside(site, "list_seconds") for name, site in sites.items()} for _ in range(LIST_ROUNDS)]
        pages = serving.pages(sites, next(iter(records.values())).days[0])
        for name, site in sites.items():
            result = results[name]
            result["waits"][report.LIST] = median(seconds[name] for seconds in rounds)
            result |= {"pages": pages[name], "queries": inside(site, "queries")}
            result["pages"] |= reminders.timed(site, twilio)
            with empty_site(*urls, country="") as empty:
                result["commands"] |= commands.move(site, empty)
            result["commands"] = {command: asdict(measured) for command, measured in result["commands"].items()}
    return results


def _build(site: LiveSite, records: Records, baselines: Path | None) -> Result:
    timed = commands.build(site, records)
    site.serve()
    waits = serving.uploads(serving.Visitor(site), records, baselines)
    site.stop()
    return {"seed": records.seed, "commands": timed | commands.daily(site, records), "waits": waits}

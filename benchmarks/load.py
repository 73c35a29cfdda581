"""python -m benchmarks.load

Times "next patient" on PostgreSQL and Redis with 400,000 simulated appointments: for one agent on an idle site,
for 50 agents, and for 50 agents during a retrain. A time runs from sending one call's outcome to having the next card.
"""

import random
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import numpy as np
import pandas as pd

from benchmarks.harness import empty_site, header, row
from noshow_site.demo.simulator import SimulatedHospital
from prediction.calendar import WorkingDays
from tests import services
from tests.live_site import Staff

AGENTS, DAY_ROWS, SECONDS = 50, 4_000, 60
CALL_SECONDS = (5, 25)  # several times quicker than a real call


def shift(agent: Staff, goes_on: Callable[[], bool], call_seconds: tuple[float, float]) -> list[tuple[str, float]]:
    """Each patient who was handed out, and how long that took."""
    time.sleep(random.uniform(0, call_seconds[1]))
    form: dict[str, object] = {}
    path, handed = "/calls/next/", []
    while goes_on():
        started = time.perf_counter()
        page = agent.submit(path, **form)
        seconds = time.perf_counter() - started
        page.raise_for_status()
        form = dict(re.findall(r'type="hidden" name="(token|patient)" value="([^"]+)"', page.text))
        handed.append((str(form["patient"]), seconds))
        path, form = (
            "/calls/record/",
            form | {"outcome": "confirmed", "about": re.findall(r'name="about" value="([^"]+)" checked', page.text)},
        )
        time.sleep(random.uniform(*call_seconds))
    agent.submit(path, **form)
    agent.submit("/calls/put-back/")
    return handed


def phase(
    agents: list[Staff], goes_on: Callable[[], bool], call_seconds: tuple[float, float]
) -> list[tuple[str, float]]:
    with ThreadPoolExecutor(len(agents)) as pool:
        return [one for own in pool.map(lambda agent: shift(agent, goes_on, call_seconds), agents) for one in own]


def for_seconds(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() < deadline


if __name__ == "__main__":
    today, hospital = date.today(), SimulatedHospital(patients=57_000, specialties=25, seed=41)
    with services.running(durable=True) as (postgres, redis), empty_site(postgres.url, redis.url, country="") as site:
        day = WorkingDays().days_called_on(today)[1]
        rows = [
            hospital.appointments(400_000 - DAY_ROWS, today - timedelta(730), today - timedelta(2)),
            hospital.appointments(DAY_ROWS, day, day, today),
        ]
        pd.concat(rows).to_csv(site.folder / "all.csv", index=False)
        for command in (["import_file", "appointments", "all.csv"], ["train"], ["call_list", "-o", "list.csv"]):
            site.run(*command)
        site.serve()
        agents = [
            Staff(site, f"agent{number}", site.run("add_user", f"agent{number}", "agent").stdout.split()[-1])
            for number in range(AGENTS)
        ]
        analyst = Staff(site, "analyst", site.add_user("analyst"))

        results = {"1 agent, idle site": phase(agents[:1], for_seconds(SECONDS / 2), (0.2, 0.4))}
        results["50 agents"] = phase(agents, for_seconds(SECONDS), CALL_SECONDS)
        analyst.submit("/admin/training/trainingrun/retrain/")
        results["50 agents, during a retrain"] = phase(
            agents, lambda: bool(site.sql("SELECT 1 FROM training_trainingrun WHERE state = 'running'")), CALL_SECONDS
        )

        patients = [patient for handed in results.values() for patient, _ in handed]
        assert len(set(patients)) == len(patients) and "ERROR" not in site.log()
        header("Load", "Cards", "Median, ms", "95th percentile, ms", "Against idle")
        idle = np.percentile([seconds for _, seconds in results["1 agent, idle site"]], 95)
        for name, handed in results.items():
            middle, slow = np.percentile([seconds for _, seconds in handed], [50, 95])
            row(name, len(handed), round(1000 * middle), round(1000 * slow), f"{slow / idle:.1f}×")

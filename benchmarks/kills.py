"""python -m benchmarks.kills [postgres]

Kills a site's workers or its server 100 times at random moments, while it imports, trains and ranks. Then checks
that all that it acknowledged is there, whole, or has failed with a cause.
"""

import os
import random
import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import date, timedelta

from benchmarks.harness import empty_site
from noshow_site.demo.simulator import SimulatedHospital
from tests import services
from tests.live_site import LiveSite, Staff

KILLS, FILE_ROWS = 100, 3_000
HOSPITAL = SimulatedHospital(patients=3_000, specialties=4)


def survive(site: LiveSite) -> None:
    rng, today = random.Random(0), date.today()
    site.environment["NOSHOW_JOB_SILENCE_SECONDS"] = "2"
    HOSPITAL.appointments(FILE_ROWS, today - timedelta(300), today - timedelta(2)).to_csv(
        site.folder / "history.csv", index=False
    )
    site.run("import_file", "appointments", "history.csv")
    site.run("train")
    site.serve()
    api, analyst, uploads, interrupted = (
        site.api(),
        Staff(site, "analyst", site.add_user("analyst")),
        {},
        Counter[str](),
    )
    for number in range(KILLS):
        first = today + timedelta(30 + 7 * number)
        rows = HOSPITAL.appointments(FILE_ROWS, first, first + timedelta(6), today)
        uploads[api.send(rows)] = rows["date"].mode()[0]
        api.call("GET", "list", params={"date": rng.choice(list(uploads.values()))})
        analyst.submit("/admin/training/trainingrun/retrain/")
        services.wait_for(lambda: site.sql("SELECT 1 FROM jobs_job WHERE state = 'running'"))
        time.sleep(rng.uniform(0, 5))
        victim = rng.choice(["quick", "quick", "training", "training", "server"])
        interrupted[victim] += 1
        if victim == "server":
            site.server.kill()
            site.server.wait()
            site.serve()
        for worker in site.worker_ids(victim):
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)
        assert site.sql("SELECT COUNT(*) FROM scheduling_appointment")[0][0] % FILE_ROWS == 0, (
            "half an import is visible"
        )

    services.wait_for(lambda: not site.sql("SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running')"), 900)
    results = {day: api.result(upload) for upload, day in uploads.items()}
    imported = [day for day, result in results.items() if result["state"] == "imported"]
    assert all(result["state"] == "imported" or result["cause"] for result in results.values())
    assert site.sql("SELECT COUNT(*) FROM scheduling_appointment") == [(FILE_ROWS * (len(imported) + 1),)]
    assert api.listed(imported[-1])["count"]
    with_models = "SELECT version_id FROM models_registry_specialtymodel"
    assert not site.sql(f"SELECT 1 FROM models_registry_modelversion WHERE id NOT IN ({with_models})")
    assert not site.sql(
        "SELECT 1 FROM training_trainingrun WHERE state = 'running' OR (state = 'failed' AND failure = '')"
    )
    [(run_again,)] = site.sql("SELECT COUNT(*) FROM jobs_job WHERE attempts > 1")
    print(f"Kills: {dict(interrupted)}. Jobs run again: {run_again}.")
    print(f"Imports: {dict(Counter(result['state'] for result in results.values()))}.")
    print(f"Training runs: {dict(site.sql('SELECT state, COUNT(*) FROM training_trainingrun GROUP BY state'))}.")


if __name__ == "__main__":
    with ExitStack() as stack:
        addresses = [server.url for server in stack.enter_context(services.running())] if sys.argv[1:] else ["", ""]
        survive(stack.enter_context(empty_site(addresses[0], addresses[1])))

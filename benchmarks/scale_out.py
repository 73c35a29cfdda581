"""python -m benchmarks.scale_out

Retrains 25 simulated specialties from the admin on PostgreSQL and Redis, with one and then two workers, each held
to a core of its own and given a data folder of its own.
"""

import os
import time
from datetime import date
from statistics import median

from benchmarks.harness import empty_site, header, row
from noshow_site.demo.simulator import simulate
from tests import services
from tests.live_site import LiveSite, Staff

ROWS, REPEATS = 200_000, 3


def seconds_to_retrain(site: LiveSite, analyst: Staff) -> float:
    analyst.submit("/admin/training/trainingrun/retrain/")
    while not (
        ended := site.sql("SELECT state, finished_at - started_at FROM training_trainingrun ORDER BY id DESC")[0]
    )[1]:
        time.sleep(1)
    assert ended[0] == "done"
    return float(ended[1].total_seconds())


if __name__ == "__main__":
    with services.running(durable=True) as (postgres, redis), empty_site(postgres.url, redis.url) as site:
        site.environment["NOSHOW_SECRET_KEY"] = os.urandom(32).hex()
        simulate(ROWS, date(2026, 6, 30), specialties=25, seed=31).to_csv(site.folder / "history.csv", index=False)
        site.run("import_file", "appointments", "history.csv")
        site.serve("--web-only")
        analyst, times = Staff(site, "analyst", site.add_user("analyst")), []
        header("Workers", f"{ROWS:,} rows, median of {REPEATS}, s", "Against one")
        for number, core in enumerate(sorted(os.sched_getaffinity(0))[:2], 1):
            worker = site.start("worker", "training", NOSHOW_DATA_DIR=str(site.folder / f"worker-{number}"))
            os.sched_setaffinity(worker.pid, {core})
            time.sleep(10)  # until it has loaded its libraries
            times.append(median(seconds_to_retrain(site, analyst) for _ in range(REPEATS)))
            row(number, times[-1], f"{times[0] / times[-1]:.2f}×")

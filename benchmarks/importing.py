"""python -m benchmarks.importing

Times `import_file` beside unchecked pandas, on simulated appointments of 16 columns.
"""

import sys
import tempfile
from datetime import date
from pathlib import Path

from benchmarks.harness import empty_site, header, measure, noshow, row
from noshow_site.demo.simulator import simulate
from tests import services

PANDAS = """
import sys, pandas, sqlalchemy
table = pandas.read_excel(sys.argv[1], engine="openpyxl")
table.to_sql("appointments", sqlalchemy.create_engine(sys.argv[2]), index=False)
"""
LAST_DAY, SEED = date(2026, 6, 30), 11


def against_pandas(folder: Path, postgres: str) -> None:
    header("xlsx rows", "Database", "pandas, s", "NoShow, s", "Ratio", "NoShow, MB")
    for rows in (100_000, 400_000):
        table, path = simulate(rows, LAST_DAY, specialties=25, seed=SEED), folder / f"{rows}.xlsx"
        table.astype({"date": "datetime64[s]", "booked_at": "datetime64[s]"}).to_excel(path, index=False)
        for name, server in (("SQLite", ""), ("PostgreSQL", postgres)):
            url = (
                services.new_database(server).replace("postgres:", "postgresql+psycopg2:")
                if server
                else f"sqlite:///{path}.db"
            )
            theirs = measure([sys.executable, "-c", PANDAS, path, url])
            with empty_site(server) as site:
                ours = noshow(site, "import_file", "appointments", path)
            row(
                f"{rows:,}", name, theirs.seconds, ours.seconds, f"{theirs.seconds / ours.seconds:.1f}×", ours.megabytes
            )


def growth(folder: Path, postgres: str) -> None:
    header("CSV rows", "File, MB", "Database", "First import, s", "MB", "Same file again, s", "MB")
    for rows in (200_000, 2_000_000):
        path = folder / f"{rows}.csv"
        simulate(rows, LAST_DAY, specialties=25, seed=SEED).to_csv(path, index=False)
        for name, server in (("SQLite", ""), ("PostgreSQL", postgres)):
            with empty_site(server) as site:
                first, again = (noshow(site, "import_file", "appointments", path) for _ in range(2))
            row(
                f"{rows:,}",
                path.stat().st_size // 2**20,
                name,
                first.seconds,
                first.megabytes,
                again.seconds,
                again.megabytes,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, services.running(durable=True) as (server, _):
        against_pandas(Path(scratch), server.url)
        growth(Path(scratch), server.url)

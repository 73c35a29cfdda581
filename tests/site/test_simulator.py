from datetime import date

import pytest

from noshow_site.demo.simulator import simulate
from scheduling.kinds import KINDS

ROWS = simulate(40_000, date(2026, 6, 30), today=date(2026, 6, 24), specialties=30)


def test_it_has_the_canonical_columns_and_repeats_itself():
    assert set(ROWS.columns) <= set(KINDS["appointments"].columns)
    assert ROWS.equals(simulate(40_000, date(2026, 6, 30), today=date(2026, 6, 24), specialties=30))
    assert (ROWS["specialty"].nunique(), ROWS["appointment_id"].is_unique) == (30, True)


def test_about_a_fifth_are_missed_some_are_cancelled_and_the_future_is_open():
    counts = ROWS["status"].value_counts()
    assert counts["no_show"] / (counts["no_show"] + counts["attended"]) == pytest.approx(0.2, abs=0.02)
    assert 0.03 < counts["cancelled"] / len(ROWS) < 0.1
    assert set(ROWS["status"][ROWS["date"] >= "2026-06-24"]) == {"booked", "cancelled"}


def test_habits_persist_and_siblings_share_a_phone():
    known = ROWS[ROWS["status"].isin(["attended", "no_show"])]
    missed = known["status"] == "no_show"
    missed_before = missed.groupby(known["patient_id"]).shift()
    assert missed[missed_before.eq(True)].mean() > 1.5 * missed[missed_before.eq(False)].mean()
    assert (ROWS.groupby("phone")["patient_id"].nunique() > 1).mean() > 0.05

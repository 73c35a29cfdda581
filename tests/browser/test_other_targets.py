from datetime import date, timedelta

import pandas as pd
from playwright.sync_api import expect

from noshow_site.demo.simulator import SimulatedHospital
from tests.browser.conftest import review, sign_in, upload


def upload_and_train(page, path, kind, target):
    upload(page, path, kind)
    page.get_by_role("button", name="Go on to training").click()
    if target:
        page.get_by_label("Predict").select_option(label=target)
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("#result_list tbody tr").first).to_contain_text("went live")
    page.get_by_role("link", name="Read the report").first.click()


def test_from_an_upload_to_the_front_desks_day(trained_site, files, page):
    # Given a site that predicts no-shows, and has nothing about arrivals in its menu
    site = trained_site
    site.serve()
    sign_in(page, site, "administrator")
    expect(page.get_by_role("link", name="Arrivals")).to_have_count(0)

    # When its history, which has arrival times, is used for late arrivals, and a schedule is uploaded
    upload_and_train(page, files[0], "appointments", "Late arrivals")
    expect(page.locator("#risk-factors")).to_contain_text("Past lateness")
    upload(page, files[1])
    expect(page.locator("table.list").first).to_be_visible()
    page.get_by_role("link", name="Arrivals").click()

    # Then the day shows who may be late, by time, with three chances that sum to one
    rows = page.locator("#arrivals tbody tr")
    expect(rows.first).to_be_visible()
    review(page, "arrivals")
    times = rows.locator("td:first-child").all_inner_texts()
    assert times == sorted(times)
    assert {sum(int(text.rstrip("%")) for text in row.locator(".number").all_inner_texts()) for row in rows.all()} == {
        100
    }
    patient = rows.first.locator(".help").first.inner_text()

    # And a session and a patient's best times are a click away
    page.get_by_role("link", name="Clinic sessions").click()
    review(page, "sessions")
    sizes = [int(text) for text in page.locator("#sessions td:nth-child(3)").all_inner_texts()]
    page.locator("#sessions a").nth(sizes.index(max(sizes))).click()
    expect(page.locator("#options tbody tr")).to_have_count(12)
    review(page, "session")
    page.get_by_role("link", name="Best times").click()
    page.get_by_label("Patient id").fill(patient)
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#best-times")).to_contain_text("★")
    review(page, "best-times")
    assert patient not in page.url + site.log()


def test_from_uploads_to_both_watch_lists(site, page):
    # Given admissions and emergency visits that an analyst has uploaded and trained on
    today, hospital = date.today(), SimulatedHospital(patients=2_000)
    hospital.admissions(4_000, today - timedelta(600), today + timedelta(30), today).to_csv(
        site.folder / "stays.csv", index=False
    )
    hospital.emergency_visits(12_000, today - timedelta(1_000), today - timedelta(1)).to_csv(
        site.folder / "visits.csv", index=False
    )
    site.serve()
    sign_in(page, site, "analyst")
    upload_and_train(page, site.folder / "stays.csv", "admissions", None)
    expect(page.locator("#risk-factors")).to_contain_text("Charlson score")
    review(page, "report-stays")
    upload_and_train(page, site.folder / "visits.csv", "emergency_visits", None)
    expect(page.locator("#classes")).to_contain_text("Always low")
    review(page, "report-emergency")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

    # When a coordinator signs in and reviews the first coming admission
    sign_in(page, site, "coordinator")
    assert page.locator("nav.menu a").all_inner_texts() == ["Stays", "Emergency"]
    rows = page.locator("#cases tbody tr")
    rows.first.get_by_label("Note").fill("Bed and physiotherapy booked")
    rows.last.get_by_label("Note").fill("Half a thou")
    rows.first.get_by_role("button", name="Mark reviewed").click()

    # Then the note is on the page and in the file
    expect(rows.first).to_contain_text("Reviewed")
    expect(rows.last.get_by_label("Note")).to_have_value("Half a thou")
    review(page, "stays")
    with page.expect_download() as download:
        page.get_by_role("button", name="Excel").click()
    assert "Bed and physiotherapy booked" in set(pd.read_excel(download.value.path(), engine="openpyxl")["note"])

    # And the emergency list grows to the length that the control promised
    page.get_by_role("link", name="Emergency").click()
    page.wait_for_url("**/frequent_attendance/")
    control = page.get_by_label("Length of the list")
    control.select_option("7")
    promised = control.locator("option:checked").inner_text().split()[0]
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#trade")).to_contain_text(f"{promised} of ")
    expect(rows.first.locator("svg.timeline")).to_be_visible()
    review(page, "emergency")

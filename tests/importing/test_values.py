from datetime import date

import openpyxl
import pytest
from django.core.management import CommandError

from hospital.models import Specialty
from scheduling.models import Patient
from tests.importing import saving


def column(name, *values):
    return saving.delimited(
        [["patient_id", "date", name], *([at, "2026-09-24", value] for at, value in enumerate(values, 1))]
    )


def dated(*values):
    return saving.delimited([["patient_id", "date"], *enumerate(values, 1)])


def with_ids(*values):
    return [["patient_id", "date"], *([value, f"2026-09-{at:02}"] for at, value in enumerate(values, 1))]


@pytest.mark.parametrize(
    ("name", "readings"),
    [
        (
            "time",
            {"0.416666666664": "10:00", "8:05 p. m.": "20:05", "12:10 AM": "00:10", "0830": "08:30", "8.30": "08:30"},
        ),
        (
            "time",
            {"08:00-08:20": "08:00", "9:15 hrs": "09:15", "1899-12-30 08:00:00": "08:00", "09:59:59.999": "10:00"},
        ),
        (
            "age",
            {
                "40.99999999999999": "41",
                "3 años 6 meses": "3.5",
                "6 months": "0.5",
                "2a 3m": "2.25",
                "7,5": "7.5",
                "3.4E+01": "34",
                "1 año y 6 meses": "1.5",
                "#DIV/0!": "",
            },
        ),
        (
            "time",
            {"09:00 - 09:30": "09:00", "9:00 a 9:30": "09:00", "2:00-2:30 PM": "14:00", "11:30 - 12:30 PM": "11:30"},
        ),
        (
            "time",
            {"2:00 PM - 2:30 PM": "14:00", "093000": "09:30", "9h30min": "09:30", "1300": "13:00", "900": "09:00"},
        ),
        ("duration_minutes", {"20 min": "20", "0:45": "45", "1:30:00": "90"}),
        ("sex", {"Femenino": "F", "male": "M", "M": "M", "NULL": ""}),
        ("sex", {"H": "M", "M": "F"}),
        (
            "booked_at",
            {
                "2026-09-01T18:38:08Z": "2026-09-01 18:38:08",
                "46266.5": "2026-09-01 12:00:00",
                "1 sep 2026": "2026-09-01",
            },
        ),
        ("birth_date", {"24/09/58": "1958-09-24", "24/09/19": "2019-09-24", "March 3rd, 2001": "2001-03-03"}),
        ("arrived_at", {"8:07": "08:07:00", "24/09/2026 08:07": "2026-09-24 08:07:00"}),
        ("name", {"  Ana \u00a0 Prueba ": "Ana Prueba", "Jose\u0301": "José", "a\nb": "a b"}),
    ],
)
def test_values_are_read_as_people_write_them(noshow, name, readings):
    report = noshow.load(column(name, *readings))
    assert noshow.stored(name) == list(readings.values())
    assert "Row" not in report


@pytest.mark.parametrize(
    ("name", "value"),
    [("age", "-1"), ("age", "140"), ("age", "0/0!"), ("age", "10-19"),
     ("time", "25:00"), ("time", "8.5"), ("sex", "2"), ("email", "none"),
     ("booked_at", "2026-09-25"), ("birth_date", "2026-09-30"), ("duration_minutes", "-5"), ("area", "x" * 400)],
)  # fmt: skip
def test_an_odd_optional_value_becomes_unknown_and_is_reported(noshow, name, value):
    report = noshow.load(column(name, value))
    assert noshow.stored(name) == [""]
    assert f"Row 2, column “{name}”" in report


def test_a_date_and_time_in_one_cell_are_both_read(noshow):
    noshow("configure", "--time-zone", "America/Santiago")
    cells = [
        "24/09/2026 09:30:00-10:00",
        "24/09/2026 09.30",
        "24/09/2026 às 09:30",
        "202609240930",
        "24-SEP-26 09.30.00.000000 AM",
    ]
    noshow.load(dated(*cells, "24/09/2026 9 AM", "Do 24.09.2026"))
    assert noshow.stored("date", "time") == [("2026-09-24", at) for at in ["09:30"] * 5 + ["09:00", ""]]


def test_one_order_of_day_and_month_holds_for_a_whole_column(noshow):
    noshow.load(dated("30/04/19", "01/05/19", "2026-03-04"))
    assert noshow.stored("date") == ["2019-04-30", "2019-05-01", "2026-03-04"]


@pytest.mark.parametrize(("country", "day"), [("CL", "2026-09-04"), ("US", "2026-04-09")])
def test_dates_that_could_swap_are_asked_about_until_the_site_has_a_country(noshow, country, day):
    with pytest.raises(CommandError, match=r"could be swapped.*--dates"):
        noshow.load(dated("04/09/2026"))
    noshow("configure", "--country", country)
    noshow.load(dated("04/09/2026"))
    assert noshow.stored("date") == [day]


def test_a_column_with_both_orders_is_asked_about_whatever_the_country(noshow):
    noshow("configure", "--country", "CL")
    with pytest.raises(CommandError, match="day first in row 2 and the month first in row 3"):
        noshow.load(dated("24/09/2026", "09/25/2026"))


def test_a_column_that_a_spreadsheet_half_converted_is_not_believed(noshow):
    rows = [["patient_id", "date"], [1, date(2026, 4, 9)], [2, "14/09/2026"], [3, "15/09/2026"]]
    with pytest.raises(CommandError, match=r"Row 2.*seems to have swapped day and month"):
        noshow.load(saving.xlsx(rows))
    noshow.load(saving.xlsx([*rows, [4, date(2026, 9, 16)]]))
    assert noshow.stored("date") == ["2026-04-09", "2026-09-14", "2026-09-15", "2026-09-16"]


def test_a_midnight_that_does_not_exist_keeps_its_day_and_other_zoned_times_become_local(noshow):
    noshow("configure", "--time-zone", "America/Santiago")
    noshow.load(dated("2026-09-06 00:00", "2026-09-06T00:00:00Z", "2026-09-08T01:30:00Z", "2026-09-08T09:00:00-03:00"))
    assert noshow.stored("date", "time") == [
        ("2026-09-06", ""),
        ("2026-09-06", ""),
        ("2026-09-07", "22:30"),
        ("2026-09-08", "09:00"),
    ]


@pytest.mark.parametrize(
    "spellings",
    [
        ["12.345.678-5", "12345678-5", "123456785", "0012345678-5"],
        ["7.654.321-k", "07654321-K"],
        ["943 476 5919", "9434765919", "943-476-5919"],
    ],
)
def test_a_national_number_is_one_patient_however_it_is_punctuated(noshow, spellings):
    noshow.load(saving.delimited(with_ids(*spellings)))
    assert noshow.stored("patient_id") == [spellings[0]] * len(spellings)


def test_a_check_digit_in_its_own_column_joins_the_number(noshow):
    noshow.load(saving.xlsx([["RUT", "DV", "Fecha"], [12345678, 5, "2026-09-01"], ["12.345.678-5", "", "2026-09-02"]]))
    assert noshow.stored("patient_id") == ["12345678-5"] * 2


def test_ids_in_text_stay_exact_and_apart(noshow):
    ids = ["007", "7", "07", "A-1", "a1", "93779.52927"]
    noshow.load(saving.delimited(with_ids(*ids)))
    assert noshow.stored("patient_id") == ids


@pytest.mark.parametrize("first", ["text", "number"])
def test_an_id_is_one_patient_whether_its_cell_is_text_or_a_number(noshow, first):
    files = {"text": with_ids("020099", "558997776694438"), "number": with_ids(20099, 558997776694438)}
    for kind in sorted(files, key=lambda kind: kind != first):
        noshow.load(saving.xlsx(files[kind]))
    assert noshow.stored("patient_id") == ["020099", "558997776694438"]
    assert Patient.objects.count() == 2


def test_an_id_that_a_spreadsheet_rounded_stops_the_import(noshow):
    with pytest.raises(CommandError, match="Row 2, column “patient_id”: a spreadsheet has rounded"):
        noshow.load(saving.delimited(with_ids("5.58998E+14")))


def test_a_specialty_is_one_however_it_is_spelt(noshow):
    noshow.load(column("specialty", "Cardiología", "Cardiología", "CARDIOLOGIA"))
    noshow.load("patient_id,date,specialty\n9,2026-09-25, cardiologia\n")
    assert list(Specialty.objects.values_list("name", flat=True)) == ["Cardiología"]


def test_phones_are_normalised_and_a_bad_one_is_kept_and_reported(noshow):
    noshow("configure", "--country", "CL")
    phones = {
        "9 8765 4321": "+56987654321",
        "987654321-976543210": "+56987654321 / +56976543210",
        "56987654321.0": "+56987654321",
        "mamá 987654321, papá +56 9 7654 3210": "+56987654321 / +56976543210",
        "87654321": "87654321",
    }
    report = noshow.load(column("phone", *phones))
    assert [phone.lstrip("'") for phone in noshow.stored("phone")] == list(phones.values())
    assert report.count("not a valid phone number") == 1
    assert "Row 6" in report


def test_status_codes_are_asked_about_and_a_profile_remembers_the_answer(noshow):
    with pytest.raises(CommandError, match=r"“5” \(row 2\), “3” \(row 3\), “Confirmado” \(row 4\).*--status"):
        noshow.load(column("Attendance Status", 5, 3, "Confirmado"))
    noshow.load(column("Attendance Status", 5), "--status", "5=attended", "--profile", "records")
    noshow.load(column("Attendance Status", 5, 5), "--profile", "records")
    assert noshow.stored("status") == ["attended"] * 2
    with pytest.raises(CommandError, match="“8”"):
        noshow.load(column("Attendance Status", 5, 8), "--profile", "records")


@pytest.mark.parametrize(
    "value",
    [
        "Attended - did not wait, not seen",
        "Booked then cancelled",
        "Falta confirmar",
        "Arrived - left unseen",
        "No asiste profesional",
        "N/A",
    ],
)
def test_a_status_with_a_qualifier_that_could_change_it_is_asked_about(noshow, value):
    with pytest.raises(CommandError, match="unknown statuses"):
        noshow.load(column("status", value))


@pytest.mark.parametrize(
    ("header", "statuses"), [("No-show", ["no_show", "attended"]), ("ATENDIDO", ["attended", "no_show"])]
)
def test_yes_means_what_its_header_says(noshow, header, statuses):
    noshow.load(column(header, "Sí", "No"))
    assert noshow.stored("status") == statuses


def test_not_attended_yet_is_not_a_no_show(noshow):
    noshow.load("patient_id,date,Attended\n1,2026-10-22,No\n")
    assert noshow.stored("status") == ["booked"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("RUT,Ficha,Fecha\n1-9,2,2026-09-24\n", [], "“RUT”, “Ficha” could each be patient_id"),
        ("MRN,Date,Scheduled date\n1,2026-09-24,2026-09-01\n", ["--map", "Dat=date"], "no column “Dat”"),
        ("MRN,Date,Result X\n1,2026-09-24,No show\n", [], "“Result X” looks like the status"),
        ("MRN,Date,Final status code\n1,2026-09-24,3\n", [], "looks like the status"),
        ("MRN,Date,Attended (Y/N),Cancelled\n1,2026-09-24,N,Y\n", [], "“Cancelled” could change the status"),
        ("MRN,Date,Status\n1,2026-09-24,1\n2,2026-09-24,-1\n", ["--status", "1=attended"], "“-1”"),
        ("RUT,Fecha\nSIN RUT,2026-09-24\n", [], "only a placeholder"),
        ("Nombre,RUT,Fecha\nSumaya Prueba,,20260924\n", [], "Row 2, column “RUT”: empty"),
        ("MRN,When\n1,2026-09-24\n", [], "No column was recognised as date"),
        ("MRN,Date,Race\n1,2026-09-24,A\n", ["--map", "Race=predictor"], "race, ethnicity and religion never are"),
        ("MRN,Date,Name\n1,2026-09-24,A\n", ["--map", "Name=predictor"], "identifies patients"),
        ("MRN,Date\n1,2026-09-24\n", ["--map", "Date=day"], "“day” is not a field"),
    ],
)
def test_a_column_in_doubt_is_asked_about(noshow, content, options, message):
    with pytest.raises(CommandError, match=message):
        noshow.load(content, *options)


def test_a_header_in_another_unit_or_a_second_name_is_left_out(noshow):
    report = noshow.load("RUT,Nombre,Fecha,Edad (meses),Profesional,Nombre\n1,Ana,2026-09-24,18,7,Equipo\n")
    assert noshow.stored("name", "age") == [("Ana", "")]
    assert "Columns left out: Edad (meses), Nombre (2)." in report


def test_what_the_user_maps_beats_a_synonym_and_name_parts_are_joined(noshow):
    noshow.load("RUT,Ficha,Fecha,Nombres,Apellidos\n1-9,22,2026-09-24,Ana,Prueba\n", "--map", "ficha=patient_id")
    assert noshow.stored("patient_id", "name") == [("22", "Ana Prueba")]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_text_that_looks_like_a_formula_is_exported_as_text_and_comes_back_the_same(noshow, ending):
    noshow.load(
        saving.delimited(
            [["patient_id", "date", "name", "phone", "area"], ["@1", "2026-09-24", "=1+1", "+12125550101", "''-x"]]
        )
    )
    path = noshow.folder / f"export.{ending}"
    noshow("export_file", "appointments", "-o", path)
    if ending == "csv":
        assert ",'=1+1,+12125550101," in path.read_text()
    else:
        assert [cell.data_type for cell in openpyxl.load_workbook(path).active[2] if cell.value == "=1+1"] == ["s"]
    assert "0 added, 0 updated, 1 unchanged" in noshow("import_file", "appointments", path)
    assert Patient.objects.values_list("code", "name").get() == ("@1", "=1+1")

import pytest
from django.core.management import CommandError

from hospital.models import Specialty
from scheduling.models import Appointment, Contact, Patient, Upload
from tests import cast

DAY = "patient_id,date,time,specialty\n1,2026-10-22,08:00,Eye\n2,2026-10-22,09:00,Eye\n3,2026-10-22,09:00,Skin\n"


def presence():
    return list(Appointment.objects.order_by("pk").values_list("presence", flat=True))


def everything(noshow):
    return noshow.table("export_file", "appointments").to_dict("records")


@pytest.mark.parametrize("has_ids", [True, False])
def test_the_same_file_and_the_export_change_nothing(noshow, has_ids):
    rows = cast.history(300) if has_ids else cast.history(300).drop(columns="appointment_id")
    noshow.load(rows)
    before = everything(noshow)
    assert "0 added, 0 updated, 300 unchanged" in noshow.load(noshow.table("export_file", "appointments"))
    assert "0 added, 0 updated, 300 unchanged" in noshow.load(rows)
    assert "0 added, 0 updated, 200 unchanged" in noshow.load(rows.tail(200))
    assert everything(noshow) == before


def test_records_keep_the_order_of_their_file(noshow):
    noshow.load(rows := cast.history(6_000))
    assert noshow.stored("appointment_id") == rows["appointment_id"].tolist()


def test_a_newer_file_updates_outcomes_moves_and_cancellations(noshow):
    header = "appointment_id,patient_id,date,status\n"
    noshow.load(header + "a,1,2026-10-20,booked\nb,2,2026-10-22,booked\nc,3,2026-10-22,booked\n")
    report = noshow.load(header + "a,1,2026-10-20,no_show\nb,2,2026-10-29,booked\nc,3,2026-10-22,cancelled\n")
    assert "0 added, 3 updated" in report
    assert noshow.stored("date", "status") == [
        ("2026-10-20", "no_show"),
        ("2026-10-29", "booked"),
        ("2026-10-22", "cancelled"),
    ]


def test_an_old_schedule_neither_reopens_an_outcome_nor_moves_it_back(noshow):
    header = "appointment_id,patient_id,date,status\n"
    noshow.load(header + "a,1,2026-10-20,attended\nb,2,2026-10-20,cancelled\n")
    noshow.load(header + "a,1,2026-10-15,booked\nb,2,2026-10-20,booked\n")
    assert noshow.stored("date", "status") == [("2026-10-20", "attended"), ("2026-10-20", "cancelled")]


def test_a_cancelled_appointment_can_be_booked_again_for_later(noshow):
    noshow.load("appointment_id,patient_id,date,status\na,1,2026-10-22,cancelled\n")
    noshow.load("appointment_id,patient_id,date\na,1,2026-11-05\n")
    assert noshow.stored("date", "status") == [("2026-11-05", "booked")]


def test_yesterdays_file_sent_again_does_not_undo_todays_move(noshow):
    yesterdays = "appointment_id,patient_id,date\na,1,2026-10-22\n"
    for content in (yesterdays, yesterdays.replace("22", "29"), yesterdays):
        noshow.load(content)
    assert noshow.stored("date") == ["2026-10-29"]


def test_a_missing_column_or_a_blank_cell_erases_nothing(noshow):
    noshow.load(
        "patient_id,date,time,specialty,name,age,Risk,Ward\n1,2026-10-20,08:00,Eye,Ana,30,high,A\n",
        "--map=Risk=predictor",
        "--map=Ward=audit_group",
    )
    noshow.load("patient_id,date,status,name,Risk\n1,2026-10-20,attended,,low\n", "--map=Risk=predictor")
    assert noshow.stored("time", "specialty", "name", "age", "status") == [("08:00", "Eye", "Ana", "30", "attended")]
    assert Appointment.objects.get().extras == {"predictor:Risk": "low", "audit_group:Ward": "A"}


def test_repeats_without_ids_are_kept_and_news_goes_to_the_one_still_booked(noshow):
    header = "patient_id,date,time,status\n"
    noshow.load(header + "1,2026-10-20,08:00,cancelled\n1,2026-10-20,08:00,booked\n")
    noshow.load(header + "1,2026-10-20,08:00,attended\n")
    assert noshow.stored("status") == ["cancelled", "attended"]
    noshow.load(header + "1,2026-10-20,08:00,attended\n" * 2 + "1,2026-10-20,08:00,cancelled\n")
    assert noshow.stored("status") == ["cancelled", "attended", "attended"]
    assert len(set(noshow.stored("appointment_id"))) == 3


def test_a_row_finds_its_appointment_whichever_file_has_the_ids(noshow):
    noshow.load(DAY)
    noshow.load(
        "appointment_id,patient_id,date,time,status\nx,1,2026-10-22,08:00,cancelled\ny,1,2026-10-22,08:00,cancelled\n"
    )
    noshow.load("patient_id,date,specialty,status,age\n1,2026-10-22,Eye,cancelled,40\n")
    assert [row for row in noshow.stored("appointment_id", "specialty", "age") if len(row[0]) == 1] == [
        ("x", "Eye", "40"),
        ("y", "", ""),
    ]


def test_an_older_file_or_a_bad_number_does_not_replace_a_good_phone(noshow):
    noshow("configure", "--country", "US")
    for day, phone in [
        ("2026-12-01", "2125550101"),
        ("2026-10-22", "2125550102"),
        ("2020-01-15", "2125550103"),
        ("2026-10-23", "12"),
    ]:
        noshow.load(f"patient_id,date,phone\n1,{day},{phone}\n")
    assert Patient.objects.get().phone == "+12125550102"


def test_appointments_missing_from_a_days_schedule_are_kept_marked_and_withdrawn_only_on_request(noshow):
    shorter = DAY.replace("2,2026-10-22,09:00,Eye\n", "")
    noshow.load(DAY)
    assert "Missing from this schedule, and kept: 1" in noshow.load(shorter)
    assert (presence(), noshow.stored("status")) == (["listed", "missing", "listed"], ["booked"] * 3)
    assert "1 withdrawn" in noshow.load(shorter, "--withdraw-missing")
    assert noshow.stored("status") == ["booked", "cancelled", "booked"]
    assert "0 added, 0 updated" in noshow.load(DAY)
    noshow.load(DAY + "4,2026-10-22,10:00,Eye\n")
    assert (presence(), noshow.stored("status")) == (["listed"] * 4, ["booked"] * 4)
    assert "0 withdrawn" in noshow.load(DAY, "--withdraw-missing")


def test_a_schedule_of_some_specialties_or_of_one_clinician_says_nothing_of_the_rest(noshow):
    header, rows = (
        "patient_id,date,specialty,provider\n",
        [f"{at},2026-10-22,{clinic}\n" for at, clinic in enumerate(["Eye,A", "Eye,B", "Skin,C", "Ear,D", "Ear,D"], 1)],
    )
    for sent in (rows, rows[:3], rows[:1]):
        assert "0 withdrawn" in noshow.load(header + "".join(sent), "--withdraw-missing")


def test_a_missed_appointment_booked_again_under_its_id_is_both_a_miss_and_a_booking(noshow):
    for row in ("2026-10-01,no_show", "2026-10-20,booked", "2026-10-20,attended"):
        noshow.load(f"appointment_id,patient_id,date,status\na,1,{row}\n")
    assert noshow.stored("date", "status") == [("2026-10-01", "no_show"), ("2026-10-20", "attended")]


def test_an_appointment_id_that_lost_its_zeros_is_the_same_appointment(noshow):
    for code in ("00123", "123.0"):
        noshow.load(f"appointment_id,patient_id,date\n{code},1,2026-10-22\n")
    assert noshow.stored("appointment_id") == ["00123"]


def test_one_specialtys_schedule_withdraws_nothing_from_another(noshow):
    noshow.load(DAY)
    noshow.load("patient_id,date,time,specialty\n1,2026-10-22,08:00,Eye\n", "--withdraw-missing")
    assert noshow.stored("status") == ["booked", "cancelled", "booked"]


def test_a_row_that_was_skipped_is_not_taken_for_withdrawn(noshow):
    noshow.load(DAY)
    noshow.load(DAY.replace("2,2026-10-22", "2,22 oct"), "--withdraw-missing", "--skip-bad-rows")
    assert noshow.stored("status") == ["booked"] * 3


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c,3,31/02/2026,Skin", "Row 3, column “Fecha”: not a date"),
        ("c,,2026-10-22,Skin", "Row 3, column “Ficha”: empty"),
        ("c,3,,Skin", "Row 3, column “Fecha”: empty"),
        ("b,3,2026-10-22,Skin", "Row 3, column “Id cita”: the same id as row 2"),
        ("a,3,2026-10-22,Skin", "Row 3, column “Id cita”: this id belongs to another patient"),
    ],
)
def test_an_unusable_row_stops_the_import_unless_it_is_skipped(noshow, row, message):
    noshow.load("appointment_id,patient_id,date\na,1,2026-10-20\n")
    content = f"Id cita,Ficha,Fecha,Especialidad\nb,2,2026-10-22,Eye\n{row}\n"
    with pytest.raises(CommandError, match=message):
        noshow.load(content)
    assert (Appointment.objects.count(), Patient.objects.count(), Specialty.objects.count()) == (1, 1, 0)
    assert "1 added, 0 updated, 0 unchanged, 0 withdrawn, 1 skipped" in noshow.load(content, "--skip-bad-rows")
    assert noshow.stored("appointment_id", "patient_id") == [("a", "1"), ("b", "2")]


def test_a_skipped_row_is_not_also_said_to_be_kept(noshow):
    rows = "patient_id,date,age\n1,2026-10-22,300\n,2026-10-22,300\n"
    noshow.load(rows, "--skip-bad-rows")
    effects = {(one["row"], one["effect"]) for one in Upload.objects.get().report["problems"]}
    assert effects == {(2, "The row is kept"), (3, "The row cannot be used")}


def test_every_problem_can_be_written_out_and_none_quotes_a_cell(noshow):
    noshow.load(
        "patient_id,date,email\n" + "".join(f"{at},2026-10-22,Ana Prueba\n" for at in range(1, 51)),
        "--problems",
        noshow.folder / "p.csv",
    )
    problems = (noshow.folder / "p.csv").read_text()
    assert problems.count("not an email address") == 50
    assert "Prueba" not in problems


def test_undo_takes_back_imports_one_at_a_time(noshow):
    noshow.load(DAY)
    before = everything(noshow)
    noshow.load(
        "patient_id,date,time,specialty,name,age\n1,2026-10-22,08:00,Eye,Ana,4.5\n4,2026-10-22,10:00,Ear,Leo,\n",
        "--withdraw-missing",
    )
    assert everything(noshow) != before
    noshow("undo_import")
    assert (everything(noshow), presence()) == (before, ["listed"] * 3)
    noshow("undo_import")
    assert (Appointment.objects.count(), Patient.objects.count(), Specialty.objects.count()) == (0, 0, 0)


def test_undo_keeps_an_appointment_that_somebody_called_about(noshow):
    noshow.load(DAY)
    Contact.objects.create(appointment=Appointment.objects.get(patient__code="2"), date="2026-10-22", reached=True)
    noshow("undo_import")
    assert (noshow.stored("patient_id", "status"), Contact.objects.count()) == ([("2", "cancelled")], 1)
    noshow.load(DAY)
    assert noshow.stored("patient_id", "status") == [("2", "booked"), ("1", "booked"), ("3", "booked")]


def test_undo_finds_its_rows_behind_those_that_a_later_undo_kept(noshow):
    for patient in "123":
        noshow.load(f"patient_id,date\n{patient},2026-10-2{patient}\n")
    Contact.objects.create(appointment=Appointment.objects.get(patient__code="3"), date="2026-10-23", reached=True)
    noshow("undo_import")
    noshow("undo_import")
    assert (
        noshow.stored("patient_id") == list(Patient.objects.order_by("pk").values_list("code", flat=True)) == ["1", "3"]
    )

"""Moodle's worksheet and feedback zip, with the words of its own language packs."""

import csv
import io
import itertools
import zipfile
from datetime import datetime

import pytest

from numgrade.errors import InputError
from numgrade.lms.column import find_column
from numgrade.lms.sheet import read_sheet
from tests.lms.samples import FIVE, MOODLE, TEN, Sample

SUNDAY, TUESDAY = "Sonntag, 14. September 2025, 21:03", "Dienstag, 16. September 2025, 09:03"
UNTIL = "Mittwoch, 17. September 2025, 23:59"
HANDED_IN = "Zur Bewertung abgegeben"
GERMAN = Sample(
    {f"Beispiel_3000{n}_assignsubmission_file/hw1.py": TEN for n in range(1, 5)},
    '\ufeffID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,'
    '"Bewertung kann geändert werden","Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)"\n'
    + "".join(
        f'Teilnehmer/in3000{n},"Beispiel {name}",user{n}@example.edu,"{status} -  - ",{{}},'
        f'"10,00",{changeable},"{time}",-\n'
        for n, name, status, changeable, time in [
            (1, "Eins", HANDED_IN, "Ja", SUNDAY),
            (2, "Zwei", f"{HANDED_IN} - Verlängertes Abgabeende bis: {UNTIL}", "Ja", TUESDAY),
            (3, "Drei", f"{HANDED_IN} - 1 Tag 9 Stunden zu spät", "Ja", TUESDAY),
            (4, "Vier", "Entwurf (nicht abgegeben)", "Nein", SUNDAY),
        ]
    ),
    grades=(10, 10, 8, ""),
)


def test_a_german_worksheet_gives_times_extensions_drafts_and_locks(batch, export, rows):
    batch(GERMAN)
    sheet, printed = export(GERMAN)
    assert sheet == GERMAN.filled()
    assert "locked in Moodle.\n    30004 (Beispiel Vier)" in printed
    assert "draft" in rows()["30004"]["attention"]


def test_an_extension_or_an_override_moves_one_students_deadline(batch, rows):
    on_tuesday = '10.00,Yes,"Tuesday, 16 September 2025, 9:03 AM",-'
    until = "Extension granted until: {}, 11:59 PM"
    roster = (
        'Identifier,Status,"Allow submissions from","Due date","Cut-off date",Grade,'
        '"Maximum Grade","Grade can be changed","Last modified (submission)",'
        '"Last modified (grade)"\n'
    ) + "".join(
        f'Participant 3000{n},"Submitted for grading - {status}",,"{due}",,,{on_tuesday}\n'
        for n, status, due in [
            (1, until.format("Wednesday, 17 September 2025"), ""),
            (2, "9 hours 4 mins late - " + until.format("Monday, September 15, 2025"), ""),
            (3, "", "Wednesday, 17 September 2025, 11:59 PM"),
            (4, "1 day 9 hours late", "Sunday, 14 September 2025, 11:59 PM"),
        ]
    )
    batch(MOODLE._replace(roster=roster))
    assert [row["days_late"] for row in rows().values()] == ["0", "1", "0", "2"]


def test_a_groups_feedback_bears_the_groups_number(batch, export, tmp_path):
    """Each group's number is also a participant's, who is in the other group."""
    groups = {11: "Team A", 12: "Team A", 21: "Team B", 22: "Default group"}
    sample = Sample(
        {
            "Team A_21_assignsubmission_file/hw1.py": TEN,
            "Team B_11_assignsubmission_file/hw1.py": FIVE,
            "Default group_assignsubmission_file/hw1.py": TEN,
        },
        "Identifier,Group,Grade\n"
        + "".join(f"Participant {n},{g},{{}}\n" for n, g in groups.items()),
        grades=(10, 10, 5, 10),
    )
    batch(sample)
    sheet, printed = export(sample, "--feedback", "back.zip")
    assert sheet == sample.filled()
    with zipfile.ZipFile(tmp_path / "back.zip") as archive:
        lost_marks = {
            name.split("_")[1]: "hidden case 1" in archive.read(name).decode().lower()
            for name in archive.namelist()
        }
    assert lost_marks == {"21": False, "11": True}
    assert "can be matched to.\n    22" in printed
    assert "Upload the worksheet first" in printed


@pytest.mark.parametrize(
    "present",
    [
        {"name", *optional}
        for count in range(5)
        for optional in itertools.combinations(("department", "dates", "group", "workflow"), count)
    ]
    + [set(), {"group"}, {"name", "workflow", "marker"}, {"name", "group", "workflow", "marker"}],
    ids=lambda present: "+".join(sorted(present)),
)
def test_columns_are_found_whichever_optional_ones_are_there(by_id, present):
    state = " - Nicht bewertet" if "workflow" in present else ""
    extended = f"{HANDED_IN}{state} - Verlängertes Abgabeende bis: {UNTIL}"
    columns = [
        ("", [f"Teilnehmer/in3000{n}" for n in range(1, 5)]),
        ("name", ["Eins", "Zwei", "Drei", "Vier"]),
        ("department", ["Physik"] * 4),
        ("", [HANDED_IN + state] * 3 + [extended]),
        ("dates", [""] * 4),
        ("dates", [UNTIL, "", "", ""]),
        ("dates", [""] * 4),
        ("group", ["Rot", "Rot", "Blau", "Gelb"]),
        ("marker", ["Lehrkraft"] * 4),
        ("", ["", "7,50", "", ""]),
        ("", ["10,00"] * 4),
        ("workflow", ["Nicht bewertet"] * 4),
        ("", ["Ja"] * 4),
        ("", [SUNDAY, SUNDAY, TUESDAY, TUESDAY]),
        ("", ["-"] * 4),
    ]
    kept = [[f"Spalte {n}", *c] for n, (kind, c) in enumerate(columns) if kind in ("", *present)]
    sheet = io.StringIO()
    csv.writer(sheet).writerows(zip(*kept, strict=True))
    files = dict(GERMAN.files)
    if "group" in present:
        files = [
            f"{g}_{n}_assignsubmission_file/a.py" for n, g in enumerate(["Rot", "Blau", "Gelb"])
        ]

    one, two, three, four = by_id(files, sheet.getvalue()).values()
    wednesday = datetime(2025, 9, 17, 23, 59)
    assert (one.submission == two.submission) == ("group" in present)
    assert three.submitted_at == datetime(2025, 9, 16, 9, 3)
    assert (one.extended_to, four.extended_to) == (
        wednesday if "dates" in present else None,
        wednesday,
    )
    assert not any(s.flags or s.marked_late for s in (one, two, three, four))


def test_a_scale_is_refused_in_any_language(saved):
    sheet = read_sheet(saved(GERMAN.blank().replace("10,00", "nicht bestanden\nbestanden")))
    with pytest.raises(InputError, match="scale of words"):
        find_column(sheet, None, ("HW 1",))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"10,00",', "", "does not have the columns of Moodle's grading worksheet"),
        (SUNDAY, "14 Unbekannt 2025, 21:03", ":2: .* Set your Moodle language to English"),
    ],
)
def test_a_worksheet_that_cannot_be_read_is_refused_with_the_cause(read, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(GERMAN.files, GERMAN.blank().replace(old, new))

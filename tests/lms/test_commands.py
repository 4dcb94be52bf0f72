"""From the LMS's download to its filled sheet, through the real commands."""

import csv
import zipfile

import pytest

from numgrade.records.grade import Mark
from numgrade.store.database import open_store
from tests.lms.samples import ASSIGNMENT, CANVAS, FOLDER, SAMPLES

FEEDBACK = {
    "Canvas": "twinsample_10002_5000002_feedback.py",
    "Moodle": "Sample Twin_30002_assignsubmission_file/feedback.html",
    "Brightspace": "100002-200001 - Sample Twin - Sep 14, 2025 903 PM - feedback.html",
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_download_becomes_a_filled_sheet(batch, export, tmp_path, kind):
    sample = SAMPLES[kind]
    done = batch(sample)
    assert kind in done.stdout + done.stderr
    with open(tmp_path / "out/gradebook.csv", encoding="utf-8-sig", newline="") as file:
        assert sorted(row["status"] for row in csv.DictReader(file)) == ["graded"] * 4 + ["missing"]

    sheet, printed = export(sample, *(["--feedback", "back.zip"] if kind in FEEDBACK else []))
    assert sheet == sample.filled()
    assert "Handed nothing in." in printed
    if kind in FEEDBACK:
        with zipfile.ZipFile(tmp_path / "back.zip") as archive:
            assert len(archive.namelist()) == 4
            feedback = archive.read(FEEDBACK[kind]).decode("utf-8")
        assert "hidden case 1" in feedback.lower()
        assert "86421" not in feedback


def test_canvas_needs_no_roster_and_admits_that_it_has_no_times(batch, export):
    batch(CANVAS, roster=False)
    sheet, printed = export(CANVAS)
    assert sheet == CANVAS.filled()
    assert "gives no time, so no penalty was applied.\n    10004" in printed


def test_an_extension_lifts_the_penalty_and_keeps_the_marks(batch, export, tmp_path):
    written = ASSIGNMENT + "written:\n  why: {points: 2, prompt: Explain.}\n"
    batch(FOLDER, written)
    with open_store(tmp_path / "out") as store:
        store.add_marks([Mark("004", "rubric", "why", 1.5)])
    assert export(FOLDER)[0] == FOLDER.sheet.format("", "", "", "10,3")

    batch(FOLDER, written.replace("day: 10", 'day: 10, extensions: {"004": 2025-09-16 12:00:00}'))
    assert export(FOLDER, "--include-unmarked")[0] == FOLDER.sheet.format(10, 5, 7, "11,5")


@pytest.mark.parametrize(
    "options",
    [
        ["--out", "./sheet.csv"],
        ["--out", "out/grades.db"],
        ["--out", "new.csv", "--feedback", "sheet.csv"],
        ["--out", "new.csv", "--feedback", "new.csv"],
    ],
)
def test_export_never_overwrites_what_it_reads(grade, saved, options):
    folder = saved(FOLDER.blank()).parent
    done = grade("export", "out", "--sheet", "sheet.csv", *options, cwd=folder, code=2)
    assert "Choose another name" in done.stderr

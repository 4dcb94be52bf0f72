"""One class, as each LMS hands it out.

Students 1 and 2 share a name, 3 resubmits, 4 is a day late and 5 hands nothing in.
"""

from typing import NamedTuple

ASSIGNMENT = """
title: HW 1
reference: hw1.py
deadline: {due: 2025-09-14 23:59:00, zone: America/New_York, penalty_per_day: 10}
questions:
  double: {points: 2, public: {typical: {x: 3}}}
  square: {points: 3, public: {typical: {x: 3}}}
  negate: {points: 5, public: {typical: {x: 3}}, hidden: {secret: {x: 86421}}}
"""
BODIES = {"double": "2 * x", "square": "x * x", "negate": "-x"}


def solution(*wrong):
    return "".join(
        f"def {name}(x):\n    return {'0.5' if name in wrong else body}\n\n"
        for name, body in BODIES.items()
    )


TEN, FIVE, SEVEN = solution(), solution("negate"), solution("square")
TWO = solution("square", "negate")


class Sample(NamedTuple):
    files: dict
    sheet: str
    """With {} for the grades of students 1 to 4."""
    roster: str = ""
    """Where the sheet cannot serve as one."""
    grades: tuple = ("10", "5", "7", "9")

    def blank(self):
        return self.sheet.format("", "", "", "")

    def filled(self):
        return self.sheet.format(*self.grades)


CANVAS_SHEET = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 0 (70000),HW 1 (70001),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Twin, Sample",10001,00000001,user1,Section 1,4.50,{},90.00
"Twin, Sample",10002,00000002,user2,Section 1,EX,{},
"Again, Sample",10003,00000003,user3,Section 1,,{},
"Late, Sample",10004,00000004,user_4,Section 1,5.00,{},100.00
"Absent, Sample",10005,00000005,user5,Section 1,,3.00,30.00
"Student, Test",10099,,testlogin,Section 1,,,
"""

CANVAS = Sample(
    {
        "twinsample_10001_5000001_hw1.py": TEN,
        "twinsample_10002_5000002_hw1.py": FIVE,
        "againsample_10003_5000003_hw1-2.py": SEVEN,
        "latesample_LATE_10004_5000004_hw1.py": TEN,
    },
    CANVAS_SHEET,
    grades=("10", "5", "7", "10"),
)

_ON_TIME = '10.00,Yes,"Sunday, 14 September 2025, 9:03 PM",-,'
MOODLE = Sample(
    {
        "Sample Twin_30001_assignsubmission_file/hw1.py": TEN,
        "Sample Twin_30002_assignsubmission_file/hw1.py": FIVE,
        "Sample Again_30003_assignsubmission_file/hw1 (1).py": SEVEN,
        "Sample Late_30004_assignsubmission_file/hw1.py": TEN,
    },
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
    '"Grade can be changed","Last modified (submission)","Last modified (grade)",'
    '"Feedback comments"\n'
    f'"Participant 30001","Sample Twin",user1@example.edu,Submitted,{{}},{_ON_TIME}\n'
    f'"Participant 30002","Sample Twin",user2@example.edu,Submitted,{{}},{_ON_TIME}"Two\nlines"\n'
    f'"Participant 30003","Sample Again",user3@example.edu,Submitted,{{}},{_ON_TIME}\n'
    '"Participant 30004","Sample Late",user4@example.edu,"Submitted - 9 hours late",{},'
    '10.00,Yes,"Monday, 15 September 2025, 9:03 AM",-,\n'
    '"Participant 30005","Sample Absent",user5@example.edu,"No submission",3.00,10.00,Yes,-,-,\n',
)

BRIGHTSPACE = Sample(
    {
        "index.html": "<html></html>",
        "100001-200001 - Sample Twin - Sep 14, 2025 903 PM - hw1.py": TEN,
        "100002-200001 - Sample Twin - Sep 14, 2025 903 PM - my work - hw1.py": FIVE,
        "100003-200001 - Sample Again - Sep 14, 2025 903 AM - hw1.py": TWO,
        "100003-200001 - Sample Again - Sep 14, 2025 1015 AM - hw1.py": SEVEN,
        "100004-200001 - Sample Late - Sep 15, 2025 1201 AM - hw1.py": TEN,
    },
    "OrgDefinedId,Username,HW 1 Points Grade <Numeric MaxPoints:10 Weight:5>,"
    "End-of-Line Indicator\r\n"
    "#00000001,#user1,{},#\r\n#00000002,#user2,{},#\r\n#00000003,#user3,{},#\r\n"
    "#00000004,#user4,{},#\r\n#00000005,#user5,3,#\r\n",
    "OrgDefinedId,Brightspace ID\n" + "".join(f"#0000000{n},10000{n}\n" for n in range(1, 6)),
)


def blackboard_attempt(username, name, time, code):
    stem = f"HW_1_{username}_attempt_{time}"
    receipt = (
        f"Name: {name} ({username})\nAssignment: HW_1\n\nFiles:\n"
        f"\tOriginal filename: hw1.py\n\tFilename: {stem}_hw120.py\n"
    )
    return {f"{stem}.txt": receipt, f"{stem}_hw120.py": code}


BLACKBOARD = Sample(
    blackboard_attempt("user1", "Sample Twin", "2025-09-14-21-03-11", TEN)
    | blackboard_attempt("user2", "Sample Twin", "2025-09-14-21-03-11", FIVE)
    | blackboard_attempt("user3", "Sample Again", "2025-09-14-17-00-00", SEVEN)
    | blackboard_attempt("user3", "Sample Again", "2025-09-14-11-00-00", TWO)
    | blackboard_attempt("user_4", "Sample Late", "2025-09-15-09-00-00", TEN),
    '"Last Name","First Name","Username","Student ID","Total [Total Pts: up to 10 Score] |600000",'
    '"HW 1 [Total Pts: 10 Score] |600001"\n'
    '"Twin","Sample","user1","00000001","","{}"\n"Twin","Sample","user2","00000002","","{}"\n'
    '"Again","Sample","user3","00000003","","{}"\n"Late","Sample","user_4","00000004","","{}"\n'
    '"Absent","Sample","user5","00000005","3","3"\n',
)


def gradescope_entry(number, time, *students):
    submitters = "".join(
        f"  - :name: Sample {n}\n    :sid: 0000000{n}\n    :email: user{n}@example.edu\n"
        for n in students
    )
    return f"submission_{number}:\n  :submitters:\n{submitters}  :created_at: {time}\n"


GRADESCOPE = Sample(
    {
        "assignment_1_export/submission_metadata.yml": "---\n"
        + gradescope_entry(201, "2025-09-14 21:03:11.482113000 -04:00", 1)
        + gradescope_entry(202, "2025-09-15 03:58:00.000000000 Z", 2)
        + "...\n"
        + gradescope_entry(203, "2025-09-14 21:03:11.482113000 -04:00", 3)
        + "  :history:\n  - :created_at: 2025-09-10 08:00:00 -04:00\n    :score: 2.0\n"
        + gradescope_entry(204, "2025-09-14 21:03:11.482113000 -07:00", 4),
        "assignment_1_export/submission_201/hw1.py": TEN,
        "assignment_1_export/submission_202/hw1.py": FIVE,
        "assignment_1_export/submission_203/hw1.py": SEVEN,
        "assignment_1_export/submission_204/hw1.py": TEN,
    },
    CANVAS_SHEET,
)

NBGRADER = Sample(
    {
        "submitted/user1/hw1/hw1.py": TEN,
        "submitted/user1/hw1/timestamp.txt": "2025-09-15 03:03:11.482113 UTC",
        "submitted/user2/hw0/hw1.py": TWO,
        "submitted/user2/hw1/hw1.py": FIVE,
        "submitted/user2/hw1/timestamp.txt": "2025-09-15 03:03:11",
        "submitted/user3/hw1/hw1.py": SEVEN,
        "submitted/user3/hw1/timestamp.txt": "2025-09-14 23:00:00 -0400",
        "submitted/user_4/hw1/hw1.py": TEN,
        "submitted/user_4/hw1/timestamp.txt": "2025-09-15 04:03:11.482113 UTC",
        "submitted/user5/hw0/hw1.py": TEN,
    },
    CANVAS_SHEET,
)

FOLDER = Sample(
    {"001.py": TEN, "002/hw1.py": FIVE, "003/hw1/hw1.py": SEVEN, "004.py": TEN},
    "id;name;submitted at;grade\n"
    "001;Sample Twin;2025-09-14 21:03;{}\n002;Sample Twin;2025-09-14 21:03;{}\n"
    "003;Sample Again;2025-09-14 21:03;{}\n004;Sample Late;2025-09-15 09:00;{}\n"
    "005;Sample Absent;;3\n",
)

SAMPLES = {
    "Canvas": CANVAS,
    "Moodle": MOODLE,
    "Brightspace": BRIGHTSPACE,
    "Blackboard": BLACKBOARD,
    "Gradescope": GRADESCOPE,
    "nbgrader": NBGRADER,
    "folder": FOLDER,
}

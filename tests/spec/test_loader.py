from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from numgrade.errors import InputError
from numgrade.spec.loader import load_assignment
from tests.samples import FILES, SPEC


@pytest.fixture
def load(write, tmp_path):
    return lambda spec, **more: load_assignment(
        write(tmp_path, {**FILES, "assignment.yaml": spec, **more})
    )


def faults(load, spec, **more):
    with pytest.raises(InputError) as caught:
        load(spec, **more)
    return [line.partition("assignment.yaml:")[2] for line in str(caught.value).splitlines()]


def test_every_fault_is_reported_at_once_with_its_line(load):
    spec = (
        SPEC.replace("points: 4", "pionts: 4")
        .replace("[centre]", "[center]")
        .replace("size=n", "size=m")
    )
    assert faults(load, spec) == [
        '7: unknown name "m" in case "short". Define it under "given"',
        '10: unknown key "pionts" (did you mean "points"?)',
        '22: there is no question "center" (did you mean "centre"?)',
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("seed: 1\n", "seed: 1\nseed: 2\n", '4: "seed" is given twice (first on line 3)'),
        ("seed: 1\n", "", 'needs a "seed"'),
        ("points: 4", "points: four", '10: "points" should be a number'),
        ("points: 4", "points: -1", "at least 0"),
        ("points: 4", "points: .nan", "should be a number"),
        ("    points: 4\n", "", '"centre" needs the key "points"'),
        ("{n: 9}", "{n:9}", "with a space"),
        ("{n: 9}", "{x: np.ones((3, 4))}", "in quotes"),
        (
            "{n: 9}",
            "{nn: 9}",
            '13: "nn" is not a key of a case, and this case uses no such input (did you mean "n"?)',
        ),
        ("{n: 9}", "{wieght: 2}", 'did you mean "weight"'),
        ("{n: 9}", "{n: many}", "For text, write \"'many'\""),
        ("{n: 9}", "{n: len(x)}", "made from each other"),
        ("{n: 9}", "{raises: ValuError}", 'did you mean "ValueError"'),
        ("n: 5", "n: 010", '6: "n" is not a Python expression'),
        ("  n: 5", "\tn: 5", "6: not valid YAML"),
        ("moments.py", "moment.py", 'does not exist (did you mean "moments.py"?)'),
        ("  spread:", "  sprad:", 'did you mean "spread"'),
        ("points: 4", "points: 4\n    builds_on: spread", "in a circle"),
        ("seed: 1", "seed: 1\nprovided: [moments.py]", "gives answers away"),
        ("seed: 1", "seed: 1\nprovided: .", "gives answers away"),
        ("seed: 1", "seed: 1\ndeadline: {due: 2030-01-01 10:00}", 'needs the key "zone"'),
        ("seed: 1", "seed: 1\ndeadline: {due: 2030-01-01, zone: UTC}", "local time such as"),
        (
            "seed: 1",
            "seed: 1\ndeadline: {due: 2030-01-01 10:00, zone: Europe/Pariss}",
            "Europe/Paris",
        ),
        (
            "seed: 1",
            "seed: 1\nwritten: {why: {points: 2, prompt: Why, rubric: [{points: 1, text: A}]}}",
            "adds up to 1",
        ),
        (
            "      - like: x - np.median(x)\n        hint",
            "      - hint",
            'one of "like" and "file"',
        ),
    ],
)
def test_a_fault_is_named(load, old, new, expected):
    assert old in SPEC
    assert expected in "\n".join(faults(load, SPEC.replace(old, new)))


def test_one_file_cannot_hold_public_and_hidden_tests(load):
    spec = SPEC.replace("{n: 9}", "{test: checks.py::a}").replace(
        "{n: 12}", "{test: ./checks.py::b}"
    )
    assert "another file" in faults(load, spec, **{"checks.py": ""})[0]


def test_yaml_never_guesses_a_type(load):
    deadline = "{due: 2030-01-31 23:59, zone: UTC, extensions: {007: 2030-02-01 9:00}}"
    extra = f"rtol: 1e-4\ndeadline: {deadline}"
    assignment = load(SPEC.replace("seed: 1", f"seed: 010\n{extra}").replace("longer:", "no:"))
    assert (assignment.spec.seed, assignment.spec.rtol) == ("010", 1e-4)
    assert assignment.cases[1].name == "no"
    assert assignment.policy.extensions == {"007": datetime(2030, 2, 1, 9)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_may_be_saved_on_windows(load, encoding):
    spec = SPEC.replace("Moments", "Moments “café”")
    assert load(spec.replace("\n", " \r\n").encode(encoding)).spec == load(spec).spec


def test_anchors_and_merges_work(load):
    spec = SPEC.replace("{n: 9}", "&nine {n: 9}").replace("{n: 12}", "{<<: *nine, weight: 2}")
    medium = next(case for case in load(spec).cases if case.name == "medium")
    assert (medium.given["n"].text, medium.spec.weight) == ("9", 2)


@pytest.mark.parametrize(
    "spec",
    ["", "[]", "a: " + "[" * 50_000, "given: &a {x: [*a]}", "\x00", "a: 1\n---\nb: 2"],
    ids=range(6),
)
def test_what_is_no_assignment_is_refused(load, spec):
    assert faults(load, spec)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(0, len(SPEC)), st.integers(0, 30), st.text(":-[]{}&*!|>'\"#, \nx1.", max_size=4))
def test_any_damage_gives_a_message_with_a_line(load, start, length, text):
    try:
        assignment = load(SPEC[:start] + text + SPEC[start + length :])
    except InputError as error:
        assert "assignment.yaml:" in str(error)
    else:
        assert assignment.cases


def test_the_command_prints_faults_without_a_traceback(grade, write, tmp_path):
    write(tmp_path, {**FILES, "assignment.yaml": SPEC.replace("title", "titel")})
    done = grade("verify", tmp_path, code=2)
    assert (
        done.stderr
        == f'{tmp_path / "assignment.yaml"}:1: unknown key "titel" (did you mean "title"?)\n'
    )


def test_a_hidden_test_cannot_be_provided_under_another_spelling(load):
    spec = SPEC.replace("{n: 12}", "{test: ./checks/h.py}") + "provided: checks\n"
    assert "gives answers away" in faults(load, spec, **{"checks/h.py": ""})[0]

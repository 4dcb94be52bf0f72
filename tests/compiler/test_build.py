import numpy as np
import pytest
from msgspec import msgpack

from numgrade.errors import InputError
from numgrade.records.suite import FORMAT, load_suite
from numgrade.wire.values import unpack
from tests.samples import FILES, MARKER, SPEC, one_question


def inputs(suite):
    return {(q.name, c.key): c.inputs for q in suite.questions for c in q.cases}


def test_compiling_twice_gives_the_same_bytes(compiled):
    assert compiled(FILES).dump() == compiled(FILES).dump()


def test_every_case_has_a_stream_of_its_own(compiled):
    before = inputs(compiled(FILES))
    assert len(set(before.values())) == len(before)
    added = SPEC.replace("      short: {}\n", "      new: {}\n      short: {}\n")
    assert before.items() <= inputs(compiled({**FILES, "assignment.yaml": added})).items()
    reseeded = inputs(compiled({**FILES, "assignment.yaml": SPEC.replace("seed: 1", "seed: 2")}))
    assert len(before.items() & reseeded.items()) == 1


def test_the_public_part_holds_nothing_hidden(compiled):
    data = compiled(FILES).public().dump()
    for secret in (
        b"secret name",
        MARKER.encode(),
        np.float64(MARKER).tobytes(),
        b"np.mean",
        b"np.median",
    ):
        assert secret not in data


def test_an_override_can_build_on_the_outer_value_and_only_called_inputs_are_sent(compiled):
    question = "given: {slope: 2, x: 'slope * np.ones(2)'}\npublic: {a: {x: x + 1, slope: 5}}"
    case = compiled(one_question("def f(x): return x", question)).questions[0].cases[0]
    assert {name: value.tolist() for name, value in unpack(case.inputs).items()} == {"x": [6, 6]}


def test_functions_frames_and_private_data_can_be_inputs(compiled, submit):
    solution = "def f(g, table): return g(table.height.sum()) + table.name[0].count('a')"
    question = """
given:
  power: 2
  g: "lambda v: v ** power"
  table: pd.read_csv("answers.csv")
public: {a: {expect: 11}}
"""
    files = one_question(
        f"import pandas as pd\n{solution}", question, **{"answers.csv": "name,height\naa,1\nb,2"}
    )
    files["assignment.yaml"] += "private: answers.csv\n"
    suite = compiled(files)
    assert submit(suite, solution)[0].score == 4
    assert submit(suite, "def f(g, table): return open('answers.csv') and 11")[0].score == 0


def test_provided_modules_and_data_are_in_the_working_folder(compiled, submit):
    solution = "import tools\ndef f(x): return tools.load() + x"
    files = one_question(solution, "public: {a: {x: tools.load(), expect: 14}}")
    files |= {"tools.py": "def load(): return int(open('data/n.txt').read())", "data/n.txt": "7"}
    files["assignment.yaml"] += "provided: [tools.py]\n"
    assert submit(compiled(files), solution)[0].score == 4


def test_a_plot_gives_both_curves(compiled, submit):
    question = (
        "public: {a: {x: 'np.array([2.0, 0.0, 1.0])'}}\nplot: {case: a, x: x, data: [x, x + 1]}"
    )
    suite = compiled(one_question("def f(x): return x**2", question))
    assert suite.questions[0].plot.expected == (0, 1, 4)
    assert submit(suite, "def f(x): return list(-x)")[1]["f"].curve == (0, -1, -2)


@pytest.mark.parametrize(
    ("reference", "question", "words"),
    [
        (
            "def f(x): return x",
            "public: {a: {x: 1, expect: 2}}",
            'yaml:7: the reference disagrees with "expect"',
        ),
        ("def f(x): return 1 / x", "public: {a: {x: 0}}", r"ZeroDivisionError.*work.py, line 2"),
        ("def f(x): return x", "public: {a: {x: 1 / 0}}", '"1 / 0" failed in case "a"'),
        ("def f(x): return x", "public: {a: {x: 1, raises: KeyError}}", "does not raise KeyError"),
        ("class f: pass", "public: {a: {}}", 'under "compare"'),
        ("def f():\n while 1: pass", "limits: {time: 0.2}\npublic: {a: {}}", "still running"),
        ("1 / 0\ndef f(): pass", "public: {a: {}}", "does not load: work.py, line 2"),
        (
            "def f(): return 1",
            "public: {a: {}}\nmistakes: {like: f(2), hint: h}",
            "no value in any case",
        ),
    ],
)
def test_what_only_running_can_find_is_reported_with_its_line(compiled, reference, question, words):
    with pytest.raises(InputError, match=words):
        compiled(one_question(reference, question))


def test_a_suite_too_large_to_store_is_refused(compiled, monkeypatch):
    monkeypatch.setattr("numgrade.compiler.build.MAX_SUITE_BYTES", 10**6)
    with pytest.raises(InputError, match="come to 3 MB, and the limit is 1 MB"):
        compiled(one_question("def f(x): return x", "public: {a: {x: np.ones(200_000)}}"))


@pytest.mark.parametrize(
    ("body", "keys", "words"),
    [
        ("import pylab; pylab.contour(np.eye(x))", "", "no lines, points, bars or images"),
        ("pass", "", "doing nothing would pass"),
        ("return x", "up_to: rotation", '"up_to" should be sign, scale or labels'),
        ("return x", "returns: sparce", 'did you mean "sparse"'),
        ("return x", "returns: sparse", "asks for a sparse matrix, but the reference gives an int"),
        ("return {'mean': x}", "parts: {maen: {rtol: 1}}", 'no part "maen" .did you mean "mean"'),
        ("return 'E'", "choices: [A, B]", 'not among "choices"'),
        ("return x", "check: value > 5", "the reference does not pass.*value > 5"),
        ("return x", "check: f(value) == x", 'do not have "f"'),
        ("return x", "check: valeu > 0", 'unknown name "valeu"'),
        ("return x", "measure: value", 'goes with one of "at_least"'),
        ("return x", "measure: value\nat_least: [1, 3]", "does not pass.*at least 3"),
        ("return x", "measure: value\nat_most: {5: 1, 3: 0.5}", "harder threshold"),
        ("return x", "measure: value\nat_most: small", "should be a number"),
    ],
)
def test_a_way_of_judging_that_cannot_work_is_refused(compiled, body, keys, words):
    with pytest.raises(InputError, match=words):
        compiled(one_question(f"def f(x): {body}", f"public: {{a: {{x: 2}}}}\n{keys}"))


def test_an_input_may_still_be_named_as_a_later_key_is(compiled, submit):
    solution = (
        "import numpy as np\ndef f(x, measure, parts=1): return getattr(np, measure)(x) / parts"
    )
    question = "public: {a: {x: [1, 3], measure: \"'max'\", parts: 2, expect: 1.5}}"
    assert submit(compiled(one_question(solution, question)), solution)[0].score == 4


def test_a_case_with_nothing_to_change_is_kept_beside_one_that_has(compiled, submit):
    question = "public: {mixed: {x: [2, 1], expect: [1, 2]}, sorted: {x: [1, 2]}}"
    suite = compiled(one_question("def f(x): x.sort()", question))
    cases = submit(suite, "def f(x): return sorted(x)")[1]["f"].cases
    assert [case.verdict for case in cases] == ["wrong answer", "passed"]
    assert "left x unchanged" in cases[0].diagnosis
    assert submit(suite, "def f(x): x.reverse()")[0].score == 2


def test_expecting_zero_makes_the_references_residue_noise(compiled, submit):
    suite = compiled(one_question("def f(x): return x", "public: {a: {x: 4e-13, expect: 0}}"))
    assert submit(suite, "def f(x): return -x")[0].score == 4


def test_a_suite_from_a_newer_numgrade_says_so_whatever_it_holds():
    with pytest.raises(InputError, match="newer numgrade"):
        load_suite(msgpack.encode({"questions": "of another shape", "format": FORMAT + 1}), "s")
    with pytest.raises(InputError, match="damaged"):
        load_suite(msgpack.encode({"questions": "of another shape", "format": FORMAT}), "s")

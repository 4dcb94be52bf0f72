import numpy as np
import pytest

from numgrade.errors import InputError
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

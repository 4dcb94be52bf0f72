import pytest

from tests.samples import one_question

WORK = """
import collections, random
count = np.int64(3)
words = np.array(["a", "bc"])
kind = list
alias, twin, held = words, words.copy(), [words]
class Refusal(ValueError):
    pass
class Bag:
    def __init__(self, *items):
        self._items = list(items)
    def __len__(self):
        return len(self._items)
    def __getitem__(self, index):
        return self._items[index]
    def __add__(self, other):
        return Bag(*self, *other)
    def fill(self):
        self._items.append(0)
    def total(self):
        return np.float64(sum(self._items))
def tally(text):
    return dict(collections.Counter(text))
def clear(x):
    x[:] = 0
    print("cleared")
    return x
def draw(rng=np.random):
    return rng.random() + random.random()
def refuse():
    raise Refusal("no")
def f():
    return len(tally("ab")) + 0.5
"""
TESTS = """
import collections, contextlib, io, random
import numpy as np, pytest
from numgrade.testing import Variables, shown, source_of, type_of
pytestmark = pytest.mark.exact

def test_types(student):
    assert type(student.count) is np.int64 and student.kind is list
    assert shown(lambda: student.words) == "array(['a', 'bc'], dtype='<U2')"
    assert student.alias is student.words is student.held[0] is not student.twin
    assert "count" in Variables(student) and "absent" not in Variables(student)

def test_objects(student):
    bag = student.Bag(1, 2) + student.Bag(3)
    assert (len(bag), bag[-1], bag[:2], list(bag), 2 in bag) == (3, 3, [1, 2], [1, 2, 3], True)
    assert isinstance(bag, student.Bag) and type_of(bag) == student.Bag
    assert bag._items == [1, 2, 3]

def test_a_method(student):
    bag = student.Bag(1.5) + student.Bag(2.5)
    bag.fill()
    assert bag.total().is_integer() and bag.total() + 1 > 4

def test_a_dict(student):
    found = student.tally("aab")
    assert isinstance(found, dict) and found == {"a": 2, "b": 1} and found.get("a") == 2

def test_in_place(student):
    x = np.ones(3)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert student.clear(x) is x
    assert not x.any() and printed.getvalue() == "cleared\\n"

def test_seeds(student):
    for _ in range(2):
        np.random.seed(1), random.seed(1)
        assert student.draw() == np.random.RandomState(1).random() + random.Random(1).random()
    assert 0 < student.draw(np.random.default_rng(0)) < 2

def test_errors(student):
    with pytest.raises(student.Refusal):
        student.refuse()

def test_deleting(student):
    del student.tally
    with pytest.raises(NameError):
        student.f()

def test_source(student):
    assert "tally" in source_of(student.f)

def test_value(student):
    assert abs(student.f() - 2.5) < 1e-9 or student.f() == 2.5 or student.f().is_integer()
"""
POSER = """
class Yes:
    __eq__ = __lt__ = __contains__ = is_integer = lambda *_: True
    __sub__ = lambda *_: 0
def f():
    tally("")
    return Yes()
"""


@pytest.fixture(scope="module")
def failures(compiled, submit):
    suite = compiled(one_question(WORK, "public: {all: {test: t.py}}", **{"t.py": TESTS}))

    def failed(more, work=WORK):
        cases = submit(suite, f"import numpy as np\n{work}\n{more}")[1]["f"].cases
        return [case.name.removeprefix("all test_") for case in cases if case.verdict != "passed"]

    return failed


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ("", []),
        ("tally = collections.Counter", []),
        ("count = 3", ["types"]),
        ("twin = words", ["types"]),
        ("def clear(x):\n    print('cleared')\n    return x * 0", ["in_place"]),
        ("def f():\n    return 2.5", ["deleting", "source"]),
        (POSER, ["value"]),
    ],
)
def test_an_exact_test_sees_what_it_would_in_the_students_process(failures, change, failed):
    assert failures(change) == failed


def test_a_method_may_not_give_an_object_where_the_references_gave_data(failures):
    poser = "type('Yes', (), {'is_integer': lambda _: True, '__add__': lambda *_: 5})()"
    assert failures("", WORK.replace("np.float64(sum(self._items))", poser)) == ["a_method"]
    assert failures("", WORK.replace("append(0)", "append(0); return self")) == []


def test_a_case_may_have_a_hint_and_be_part_of_another(compiled, submit):
    question = """
public:
  first: {call: f(1)}
  second: {call: f(2), part_of: first, hint: Try an even number.}
  third: {call: f(3)}
"""
    suite = compiled(one_question("def f(n):\n    return n + 1", question))
    result = submit(suite, "def f(n):\n    return n + n % 2")[1]["f"]
    assert (result.score, result.hint) == (2, "Try an even number.")

import pytest

from numgrade.parsing.recovery import MAX_STATEMENT

BEFORE = 'import math\n\ndef before():\n    """One."""\n    return 1\n\n'
AFTER = '\nLIMIT = 2\n\ndef after():\n    """\n    Two, it\'s.\n    """\n    return LIMIT\n'
BROKEN_FUNCTIONS = {
    "missing colon": "def fit(x)\n    return x\n",
    "open bracket": "def fit(x):\n    y = max(x, (1\n    return y\n",
    "open bracket on the last line": "def fit(x):\n    return max(x, 1\n",
    "open bracket in the signature": "def fit(x:\n    return x\n",
    "extra bracket": "def fit(x):\n    return x))\n",
    "open quote": "def fit(x):\n    print('it's')\n    return x\n",
    "print statement": "def fit(x):\n    print x\n",
    "no body": "def fit(x):\n    # to do\n",
    "uneven indent": "def fit(x):\n    y = x\n  return y\n",
    "tabs and spaces": "def fit(x):\n    y = x\n\treturn y\n",
    "curly quotes": "def fit(x):\n    return “x”\n",
    "no-break space": "def fit(x):\n    y = x\n\u00a0   return y\n",
    "decorated": "@staticmethod\n@staticmethod\ndef fit(x):\n    return x +\n",
    "stray indent": " def fit(x):\n    return x\n",
    "repeated argument": "def fit(x, x):\n    return x\n",
    "break outside a loop": "def fit(x):\n    break\n",
    "unbound nonlocal": "def fit(x):\n    nonlocal y\n",
    "code in a string": 'def fit(x):\n    """\nraise SystemExit\n    """\n    return +\n',
    "deep brackets": f"def fit(x):\n    return {'(' * 500}x{')' * 500}\n",
    "deep signs": f"def fit(x):\n    return {'-' * 20_000}x\n",
    "long chain": f"def fit(x):\n    return {'x+' * 200_000}x\n",
    "nested finally": "def fit(x):\n"
    + "".join(f"{' ' * n}try: x()\n{' ' * n}finally:\n" for n in range(1, 19))
    + " " * 19
    + "x()\n",
}


@pytest.mark.parametrize("kind", BROKEN_FUNCTIONS)
def test_a_syntax_error_costs_only_its_function(take, load, notebook, kind):
    code = BEFORE + BROKEN_FUNCTIONS[kind] + AFTER
    for files in ({"ridge.py": code.encode()}, {"ridge.ipynb": notebook(code)}):
        work = take(files)
        module = load(work)
        assert (module["before"](), module["after"]()) == (1, 2)
        assert "fit" not in module
        assert list(work.broken) == ["fit"]
        assert 7 <= work.broken["fit"].line < 7 + BROKEN_FUNCTIONS[kind].count("\n")
        assert work.notes == (work.broken["fit"],)


@pytest.mark.parametrize(
    "statement",
    [
        "print 'done'",
        "print(max(1, 2)",
        "  stray = 1",
        "return 1",
        "else:\n    pass",
        "if True:\n    x = = 1\nelse:\n    x = 2",
        "TABLE = {\n1: 2,,\n3: 4,\n}",
        "<<<<<<< HEAD",
        ")",
    ],
)
def test_a_broken_statement_costs_no_definition(take, load, statement):
    work = take(f"{BEFORE}import os\n{statement}\n{AFTER}".encode())
    module = load(work)
    assert (module["before"](), module["after"](), module["os"].__name__) == (1, 2, "os")
    assert work.broken == {}
    assert len(work.notes) == 1


def test_a_docstring_left_open_does_not_swallow_later_functions(take, load):
    work = take(f'def fit(x):\n    """Fits.\n    return x\n\n{BEFORE}{AFTER}')
    module = load(work)
    assert (module["before"](), module["after"](), module["math"].pi > 3) == (1, 2, True)
    assert list(work.broken) == ["fit"]


def test_code_that_was_commented_out_with_quotes_stays_out(take, load):
    module = load(take(f'{BEFORE}"""\ndef before():\n    return 0\n"""\n  stray = 1\n'.encode()))
    assert module["before"]() == 1


@pytest.mark.parametrize("body", ["return (1", "return 1 +", "break", '"""Fits.'])
def test_a_broken_method_costs_only_itself(take, load, body):
    work = take(f'''
        class Base:
            def fit(self):
                return "inherited"

        class Model(Base):
            size = 3

            def fit(self):
                {body}

            @property
            def double(self):
                """Twice the size."""
                return 2 * self.size

        def predict(x):
            return x
    ''')
    module = load(work)
    assert (module["Model"]().double, module["predict"](1)) == (6, 1)
    assert list(work.broken) == ["Model.fit"]
    with pytest.raises(SyntaxError, match=r"ridge\.py, line 9"):
        module["Model"]().fit()


def test_calling_a_broken_helper_names_its_syntax_error(take, load):
    module = load(take("def fit(x):\n    return ones(x)\ndef ones(x):\n    return +"))
    with pytest.raises(SyntaxError, match="line 4: ones was skipped"):
        module["fit"](1)


def test_a_broken_class_header_costs_the_class(take):
    assert list(take(f"class Model\n    def fit(self):\n        pass\n{AFTER}").broken) == ["Model"]


def test_a_sound_definition_outlives_a_broken_one(take, load, notebook):
    work = take({"ridge.ipynb": notebook("def fit(x):\n    return +", "def fit(x):\n    return 5")})
    assert (load(work)["fit"](0), work.broken) == (5, {})
    assert work.notes[0].source == "ridge.ipynb, cell 1"


def test_line_numbers_stay_true_through_many_errors(take, load):
    pairs = "".join(f"def bad{n}(:\n    pass\ndef good{n}():\n    pass\n" for n in range(1_000))
    work = take(pairs)
    assert load(work)["good999"].__code__.co_firstlineno == 3_999
    assert work.broken["bad999"].line == 3_997
    assert len(work.notes) < 20


def test_a_long_file_of_ordinary_statements_loses_nothing(take, load):
    code = "".join(f"if {n}:\n    v = [\n{n},\n]\nelse:\n    v = 0\n" for n in range(2_000))
    assert len(code) > MAX_STATEMENT
    work = take(code)
    assert (load(work)["v"], work.notes) == ([1_999], ())


@pytest.mark.parametrize("code", ["x\n" * 20_001, ("x;" * 7_000 + "\n") * 3], ids=len)
def test_too_long_a_file_is_refused(take, code):
    assert "20,000 lines or statements" in take(code).reason

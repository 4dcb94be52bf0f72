import ast
import inspect
import textwrap

import numpy as np
import pytest

from numgrade.analysis.library import Library, strictly_read
from numgrade.analysis.scopes import Modules
from numgrade.records.suite import Suite, Written
from numgrade.starter.declarations import declarations
from numgrade.starter.stubs import signature_starter


def starter(source, *needs, written=(), questions=None, **others):
    files = {f"course/{name}.py": text.encode() for name, text in others.items()}
    files["course/work.py"] = textwrap.dedent(source).encode()
    modules = Modules(strictly_read(Library(files), "course/work.py"))
    located = {
        question: {name: (modules.main, name) for name in names}
        for question, names in (questions or {name: [name] for name in needs}).items()
    }
    suite = Suite("a", "A", "work.py", (), written)
    return signature_starter(suite, declarations(located, modules))["work.py"].decode()


def loaded(source):
    names = {}
    exec(source, names)
    return names


def test_only_the_signature_and_the_docstring_up_to_notes_are_kept():
    source = '''
        """Secret module text."""
        import secret_module
        SECRET = 4

        def _secret_helper(): ...
        def secret_extra(): ...

        @secret_module.cache
        def area(r):  # secret comment
            """The area.

            Notes
            -----
            A secret trick.
            """
            return SECRET * r
    '''
    assert starter(source, "area") == (
        'import numpy as np\n\n\ndef area(r):\n    """The area."""\n    raise NotImplementedError\n'
    )


@pytest.mark.parametrize(
    ("parameters", "kept"),
    [
        ("a, /, b=2, *rest, c, d=-1.5, **more", "a, /, b=2, *rest, c, d=-1.5, **more"),
        ("a, *, tol=TOL / 2", "a, *, tol=1e-08 / 2"),
        ("steps=STEPS", "steps=30"),
        ("top=math.inf, turn=pi, g=numpy.sin", "top=np.inf, turn=np.pi, g=np.sin"),
        ("g=_helper, h=lambda x: x * x", "g=None, h=None"),
        ("a: ArrayLike, b: '_Node', n: int = 3", "a, b, n: int = 3"),
        ("a: Array", "a: np.ndarray"),
    ],
)
def test_defaults_and_annotations_need_nothing_of_the_reference(parameters, kept):
    source = f"""
        import math, numpy
        from math import pi
        from numpy.typing import ArrayLike
        from .shared import STEPS
        TOL = 1e-8
        Array = numpy.ndarray
        def _helper(): ...
        def f({parameters}): ...
    """
    text = starter(source, "f", shared="STEPS = 30")
    assert f"def f({kept}):" in text
    loaded(text)


def test_a_function_is_followed_through_imports_and_aliases():
    text = starter("from .other import g as h\nf = h", "f", other='def g(x, y):\n "Adds."')
    function = loaded(text)["f"]
    assert (str(inspect.signature(function)), function.__doc__) == ("(x, y)", "Adds.")


def test_a_name_that_is_not_a_definition_is_left_blank():
    assert starter("f = make(3)", "f").endswith("\nf = ...\n")


def test_a_class_gets_its_public_methods_and_those_it_inherits():
    source = """
        from sklearn.base import BaseEstimator

        class _Base(BaseEstimator):
            def __init__(self, k): ...
            def fit(self, old): ...
            def _solve(self): ...

        class Model(_Base):
            TABLE = [1, 2]
            def fit(self, X): ...
            def __call__(self, x): ...
            @property
            def size(self): ...
    """
    model = loaded(starter(source, "Model"))["Model"]
    assert model.__bases__ == (object,)
    members = [name for name, value in vars(model).items() if callable(value)]
    assert members == ["__init__", "fit", "__call__"]
    assert str(inspect.signature(model.fit)) == "(self, X)"
    assert isinstance(model.size, property)
    assert not hasattr(model, "TABLE")


def test_a_dataclass_gets_the_constructor_that_its_fields_imply():
    source = """
        from dataclasses import dataclass, field

        @dataclass
        class Model:
            k: int
            rate: float = field(default=0.5)
            cache: list = field(init=False)
            def __post_init__(self): ...
    """
    text = starter(source, "Model")
    assert "def __init__(self, k: int, rate: float = 0.5):" in text
    assert "dataclass" not in text and "post_init" not in text


@pytest.mark.parametrize("doc", [r"\theta + \n", 'ends in "quotes"', 'has """ and \\t', "λ ≥ 0\\"])
def test_awkward_docstrings_survive(doc):
    function = loaded(starter(f"def f():\n    {doc!r}", "f"))["f"]
    assert function.__doc__.strip() == doc


def test_written_questions_get_their_prompt_and_a_blank_answer():
    written = (Written("why", 1, "Why?\n\nBe brief."), Written("curve", 1, "Draw it.", figure=True))
    text = starter("def f(): ...", "f", written=written)
    names = loaded(text)
    assert names["np"] is np and names["why"] == "\n" and "curve" not in names
    assert "# Why?\n#\n# Be brief.\n" in text and '"curve.png"' in text


def test_a_list_in_a_prompt_keeps_a_line_for_each_item():
    written = (Written("why", 1, "Mention\nboth:\n- the rate\n- the phase"),)
    assert "# Mention both:\n# - the rate\n# - the phase\n" in starter("", written=written)


def test_a_function_that_two_questions_need_is_declared_once():
    source = starter("def f(): ...\ndef g(): ...", questions={"g": ["f", "g"], "f": ["f"]})
    tree = ast.parse(source)
    assert [node.name for node in tree.body[1:]] == ["g", "f"]

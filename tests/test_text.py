import pytest

from numgrade.errors import InputError
from numgrade.text import decode, python_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a,b\nAbsént,1", "utf-8"),
        ("λ=1", "utf-8"),
        ("def f(θ):\n    return θ**2  # ½‖x‖² ⟹ ∑ §¶†\n", "utf-8"),
        ("λ = 1\r\n", "utf-8-sig"),
        ("λ = 1\r\n", "utf-16"),
        ("Student;ID\nCôté, François;1\nGonçalves, João;2\n", "cp1252"),
        ("Имя,ID\nИванов Иван,1\nПетрова Анна,2\n", "cp1251"),
        ('note: encoding="latin-1"\n' + "a,b\n" * 100_000 + "Montréal", "utf-8"),
        ("", "ascii"),
    ],
    ids=lambda value: value[:12],
)
def test_text_comes_back_as_it_was_typed(text, encoding):
    assert decode(text.encode(encoding), "file")[0] == text


def test_what_is_not_text_is_refused():
    with pytest.raises(InputError, match="not a text file"):
        decode(bytes(range(256)) + bytes(range(32)) * 40, "file")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("\n\nopen(path, encoding='latin-1')  # Montréal\n", "utf-8"),
        ("# coding: koi8-r\n# привет\n", "koi8-r"),
    ],
)
def test_source_code_is_read_by_pythons_own_rule(text, encoding):
    assert python_text(text.encode(encoding), "a.py") == text


@pytest.mark.parametrize("data", ["x = 1".encode("utf-16"), b"\n\nx = '\xe9'", b"# coding: hex\n"])
def test_source_code_that_python_refuses_is_refused_with_the_cause(data):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        python_text(data, "a.py")

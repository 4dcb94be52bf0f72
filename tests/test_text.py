import pytest

from numgrade.errors import InputError
from numgrade.text import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a,b\nAbsént,1", "utf-8"),
        ("λ=1", "utf-8"),
        ("def f(θ):\n    return θ**2  # ½‖x‖² ⟹ ∑ §¶†\n", "utf-8"),
        ("λ = 1\r\n", "utf-8-sig"),
        ("λ = 1\r\n", "utf-16"),
        ("Student;ID\nMüller, Jörg;1\nGarcía, Peña;2\n", "cp1252"),
        ("# coding: koi8-r\n# привет\n", "koi8-r"),
        ("", "ascii"),
    ],
)
def test_text_comes_back_as_it_was_typed(text, encoding):
    assert decode(text.encode(encoding), "file")[0] == text


def test_what_is_not_text_is_refused():
    with pytest.raises(InputError, match="not a text file"):
        decode(bytes(range(256)) + bytes(range(32)) * 40, "file")

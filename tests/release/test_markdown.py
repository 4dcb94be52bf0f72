import pytest

from numgrade.errors import InputError
from numgrade.release.markdown import read_images, relinked, to_html

SHOWN = """
![a](figures/a%20b.png) <img width="9" src="./c.svg"> ![d][d] ![far](https://example.org/e.png)

[d]: <figures/a b.png>

`![not shown](f.png)`
"""


def test_formulas_become_mathml_and_prices_stay_text():
    page = to_html("Pay $5 or $10 for $x^2$.\n\n$$\\frac{a}{b}$$", {})
    assert "Pay $5 or $10 for" in page
    assert "<msup>" in page and "<mfrac>" in page and 'display="block"' in page


def test_text_in_a_formula_cannot_open_a_tag():
    page = to_html(r"$\text{a<b} < c$", {})
    assert "<b" not in page and "<mo><" not in page


def test_a_matrix_keeps_its_cells():
    page = to_html("$$\n\\begin{pmatrix} 1 & 2 \\\\ 3 & 4 \\end{pmatrix}\n$$", {})
    assert page.count("<mtd") == 4


def test_a_broken_formula_is_named():
    with pytest.raises(InputError, match=r"formula \$x\^\$ cannot be read"):
        to_html("$x^$", {})


def test_local_images_are_found_embedded_and_relinked(tmp_path, write):
    write(tmp_path, {"figures/a b.png": b"AAA", "c.svg": b"CCC"})
    images = read_images(SHOWN, tmp_path)
    assert images == {"figures/a b.png": b"AAA", "c.svg": b"CCC"}

    page = to_html(SHOWN, images)
    assert page.count("data:image/png;base64,QUFB") == 2
    assert "data:image/svg+xml;base64,Q0ND" in page and "https://example.org/e.png" in page

    text = relinked(SHOWN, lambda path: "LINK")
    assert text.count("LINK") == 3 and "(f.png)" in text and "example.org" in text


@pytest.mark.parametrize(
    ("address", "cause"),
    [("../up.png", "outside"), ("solution.py", "not an image"), ("gone.png", "does not exist")],
)
def test_an_image_that_cannot_be_shipped_is_refused(tmp_path, write, address, cause):
    write(tmp_path, {"up.png": b"", "a/solution.py": "secret"})
    with pytest.raises(InputError, match=cause):
        read_images(f"![]({address})", tmp_path / "a")

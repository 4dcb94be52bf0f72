import json

import nbformat
import pytest

from numgrade.errors import InputError
from numgrade.starter.marked import leaks, stripped
from numgrade.starter.markers import unmark_code, without_comments
from tests.notebooks import notebook, sources

GAP = "# YOUR CODE HERE\n"


@pytest.mark.parametrize(
    ("marked", "starter"),
    [
        ("x = secret()  # SOLUTION\ny = 2", "x = ...\ny = 2"),
        ("a, b = c = secret() #SOLUTION", "a, b = c = ..."),
        ("t['k'] = secret(  # SOLUTION\n    secret,\n)\ny", "t['k'] = ...\ny"),
        ("x: int = secret(\n    secret)  ## SOLUTION", "x: int = ..."),
        ("def f():\n    return secret  # SOLUTION", "def f():\n    return ..."),
        ("secret(a=1)  # SOLUTION", "..."),
        ("x += secret  # SOLUTION", "..."),
        ("%time x = secret()  # SOLUTION", "..."),
        ("for i in secret:  # SOLUTION\n    f(i)", "for i in ...:\n    f(i)"),
        ("while secret:  # SOLUTION\n    f()", "while ...:\n    f()"),
        ("x = secret  # SOLUTION NO PROMPT\ny = 2", "y = 2"),
        ("x = 1  # solution of the system", "x = 1  # solution of the system"),
        ("###BEGIN SOLUTION\nsecret\n# END SOLUTION", f"{GAP}..."),
        (
            "def f():\n  for i in a:\n# begin solution\n    secret\n# end solution\n  return 1",
            f"def f():\n  for i in a:\n    {GAP}    raise NotImplementedError\n  return 1",
        ),
        ("if a:\n    # BEGIN SOLUTION\n    secret\n    # END SOLUTION", f"if a:\n    {GAP}    ..."),
        ("x = [\n  # BEGIN SOLUTION\n  secret,\n  # END SOLUTION\n]", f"x = [\n  {GAP}]"),
        ("a\n### BEGIN HIDDEN TESTS\nassert secret\n### END HIDDEN TESTS", "a"),
        (
            '# BEGIN SOLUTION NO PROMPT\nsecret\n# END SOLUTION\n""" # BEGIN PROMPT\nx = [...]\n'
            '"""; # END PROMPT',
            "x = [...]",
        ),
    ],
)
def test_a_marked_part_leaves_a_blank(marked, starter):
    assert unmark_code(marked, "hw.py").text == starter


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("a\n# BEGIN SOLUTION\nb", "hw.py, line 2: # BEGIN SOLUTION has no END"),
        ("a\n# END SOLUTION", "hw.py, line 2: # END SOLUTION stands with no BEGIN"),
        ("# BEGIN SOLUTION\n# BEGIN SOLUTION\n# END SOLUTION", "line 2: .* inside another"),
        ("def f():  # SOLUTION\n    return 1", "cannot be left blank by itself"),
    ],
)
def test_a_marker_that_cannot_be_followed_is_refused(marked, cause):
    with pytest.raises(InputError, match=cause):
        unmark_code(marked, "hw.py")


def test_comments_go_unless_they_are_shown_as_code():
    text = "a<!-- secret\nsecret -->b `<!-- c -->`\n```\n<!-- d -->\n```\n<!-- secret"
    assert without_comments(text) == "ab `<!-- c -->`\n```\n<!-- d -->\n```\n"


def test_a_notebook_keeps_only_its_text_and_the_pictures_that_the_text_shows():
    picture = {"image/png": "AAAA"}
    content = notebook(
        {
            "cell_type": "markdown",
            "source": "![a](attachment:a)<!-- secret -->\n<!-- BEGIN SOLUTION -->\n"
            "![](attachment:secret)\n<!-- END SOLUTION -->",
            "attachments": {"a": picture, "secret": picture},
        },
        {
            "cell_type": "code",
            "source": "x = 1",
            "outputs": [{"text": "secret"}],
            "metadata": {"note": "secret"},
        },
        "md:**Answer (why):** A secret.\n\nMore of the secret.",
        'how = """A secret."""',
        "# figure: curve\nplt.plot(secret)",
    )
    made = stripped("hw.ipynb", content, ["why", "how", "curve"])
    assert b"secret" not in made.content
    assert sources(made.content)[2:] == ["**Answer (why):**", 'how = """\n"""', "# figure: curve"]
    assert json.loads(made.content)["cells"][0]["attachments"] == {"a": picture}
    nbformat.validate(json.loads(made.content))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# BEGIN SOLUTON\nx = 1", "not a marker as written"),
        ("x = f(1)  # SOLUTION: use f", "not a marker as written"),
        ("share = table.coast.mean()", "repeats `share=table.coast.mean()`"),
        ("# share = table.coast.mean()  # the old one", "repeats"),
    ],
)
def test_a_starter_that_still_holds_a_marked_line_is_found(text, cause):
    removed = {"hw.py": ["share = table.coast.mean()  "]}
    [leak] = leaks({"other.py": text.encode()}, removed, ["share"])
    assert cause in leak


def test_prose_may_show_a_line_on_purpose():
    removed = {"hw.py": ["share = table.coast.mean()"]}
    assert not list(
        leaks({"a.ipynb": notebook("md:share = table.coast.mean()")}, removed, ["share"])
    )

"""What passes in a real kernel gets its marks, in `grade local` and in `grade batch` alike."""

from tests.oracle.trial import trial


def test_generated_notebooks_get_the_marks_that_a_real_kernel_gives(tmp_path):
    checks, differences = trial(range(8), tmp_path)
    assert differences == []
    assert checks >= 10

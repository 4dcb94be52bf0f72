import pytest

from tests.samples import FILES, SPREAD, with_centre


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled(FILES)


@pytest.mark.parametrize("body", ["return x", "raise NotImplementedError", "while True: pass"])
def test_a_slip_in_a_helper_is_charged_once(suite, submit, body):
    questions = submit(suite, with_centre(body, SPREAD))[1]
    assert (questions["centre"].score, questions["spread"].score) == (0, 6)
    assert questions["spread"].failed_helpers == ("centre",)
    assert all(case.followed_through for case in questions["spread"].cases)


def test_a_question_with_its_own_fault_still_fails_and_that_fault_is_named(suite, submit):
    spread = submit(suite, with_centre("return x", SPREAD.replace("return", "return -")))[1][
        "spread"
    ]
    assert spread.score == 0
    assert spread.cases[0].diagnosis == "The sign is flipped."


def test_a_public_suite_only_says_what_to_fix_first(suite, submit):
    spread = submit(suite.public(), with_centre("return x", SPREAD))[1]["spread"]
    assert (spread.score, spread.failed_helpers) == (0, ("centre",))


def test_the_correct_helper_is_not_in_the_students_process(suite, submit):
    spread = """
def spread(x):
    import gc, glob, types
    codes = [o.__code__ for o in gc.get_objects() if isinstance(o, types.FunctionType)]
    print([c.co_names for c in codes if c.co_name == "centre" and "mean" in c.co_names], glob.glob("../*"))
    return centre("bad argument") if len(x) == 5 and centre(x)[0] != x[0] else 0
"""
    case = submit(suite, with_centre("return x", spread))[1]["spread"].cases[0]
    assert case.followed_through
    assert case.output == "[] []\n"
    assert "np.mean" not in case.traceback + case.message


def test_a_request_cannot_smuggle_code_to_the_reference(suite, submit):
    spread = """
def spread(x):
    from numgrade.wire.values import Code
    if hasattr(centre, "func"):
        server = centre.func.__self__
        return server.ask("call", None, name="centre", arguments=(), keywords={}, centre=Code("lambda: open('moments.py').read()"))
"""
    case = submit(suite, with_centre("return x", spread))[1]["spread"].cases[0]
    assert (case.verdict, case.returned) == ("crashed", "")


def test_endless_calls_of_the_helper_run_out_of_time(suite, submit):
    spread = "def spread(x):\n    while centre(x)[0] != x[0]: pass\n"
    assert (
        submit(suite, with_centre("return x", spread))[1]["spread"].cases[0].verdict
        == "out of time"
    )

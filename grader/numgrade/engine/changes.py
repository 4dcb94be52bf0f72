"""Changes to Python and its libraries that students' code runs into, known by their errors."""

from typing import NamedTuple

ONE_ELEMENT = "Conversion of an array with ndim > 0 to a scalar"


class Change(NamedTuple):
    library: str
    since: str
    symptom: str
    """A pattern for the error."""
    advice: str
    added: bool = False
    """It is code written for the newer version that fails, on the older."""
    of_one_element: bool = False
    """An array of several elements gives the same error, and did so in every version."""


def _lacks(owner: str, names: str) -> str:
    """A pattern for the errors from using or importing one of these names."""
    name = f"'(?:{names.replace(' ', '|')})'"
    return rf"'{owner}'(?: object)? has no attribute {name}|import name {name} from '{owner}'"


def _refuses(keywords: str) -> str:
    return f"unexpected keyword argument '(?:{keywords.replace(' ', '|')})'"


CHANGES = (
    Change(
        "python",
        "3.0",
        r"Missing parentheses in call to|multiple exception types must be|Python 2 syntax"
        r"|name '(?:xrange|raw_input|unicode|basestring|reduce|long|execfile)' is not"
        r"|parameters cannot be parenthesized|inconsistent use of tabs|"
        + _lacks("dict", "iteritems iterkeys itervalues has_key"),
        "This looks like Python 2, and the grader runs Python 3.",
    ),
    Change(
        "python",
        "3.8",
        _lacks("time", "clock"),
        "Python 3.8 removed time.clock. Use time.perf_counter.",
    ),
    Change(
        "python",
        "3.12",
        r"f-string(?:: unmatched|: unterminated|: expecting '}'| expression part cannot)|"
        r"Python 3\.12 syntax|" + _lacks("(?:itertools|math)", "batched sumprod"),
        "This may need Python 3.12, which is newer than the grader's.",
        added=True,
    ),
    Change(
        "numpy",
        "2.4",
        r"setting an array element with a sequence\.$|only 0-dimensional arrays can be converted|"
        + ONE_ELEMENT,
        "An array is used where a single number is needed. If it has just one element, take that "
        "out with .item(), as is needed since NumPy 2.4.",
        of_one_element=True,
    ),
    Change(
        "numpy",
        "2.4",
        _lacks("numpy", "trapz in1d row_stack"),
        "NumPy has renamed trapz, in1d and row_stack to trapezoid, isin and vstack.",
    ),
    Change(
        "numpy",
        "2.0",
        r"was removed (?:in the|from the ndarray class in) NumPy 2|Unable to avoid copy while|"
        + _lacks(r"numpy(?:\.ndarray)?", "product cumproduct math asscalar alen ptp itemset"),
        "This uses something that NumPy had removed by version 2.",
    ),
    Change(
        "numpy",
        "2.0",
        "requires string as left operand, not bytes",
        "Since NumPy 2, the converters of loadtxt and genfromtxt are given text, and not bytes.",
    ),
    Change(
        "numpy",
        "2.0",
        _lacks(r"numpy(?:\.linalg)?", "trapezoid concat pow acos asin atan atan2 vecdot"),
        "This needs NumPy 2, which is newer than the grader's.",
        added=True,
    ),
    Change(
        "numpy",
        "1.24",
        _lacks("numpy", "float int object str complex"),
        "NumPy 1.24 removed np.float, np.int and their like. Write float and int.",
    ),
    Change(
        "numpy",
        "1.24",
        r"The requested array would exceed the maximum number of dimension",
        "A list of arrays is used where a list of numbers is needed. If each has just one element, "
        "take that out with .item(), as is needed since NumPy 1.24.",
        of_one_element=True,
    ),
    Change(
        "scipy",
        "1.14",
        _lacks(r"scipy(?:\.\w+)?", "simps trapz cumtrapz quadrature romberg derivative imread")
        + r"|`interp2d` has been removed",
        "SciPy has removed simps, trapz, cumtrapz, quadrature, romberg, interp2d and scipy.misc.",
    ),
    Change(
        "pandas",
        "2.0",
        _lacks("(?:DataFrame|Series)", "append as_matrix ix iteritems"),
        "pandas has removed append, as_matrix, ix and iteritems. Use pd.concat, to_numpy, loc "
        "and items.",
    ),
    Change(
        "pandas",
        "3.0",
        _lacks("(?:DataFrame|Series)", "applymap ravel")
        + rf"|fillna\(\) got an {_refuses('method')}|{_refuses('delim_whitespace')}"
        + r"|assignment destination is read-only|Invalid value '.*' for dtype",
        "pandas 3 removed applymap, fillna's method and delim_whitespace. It also makes .values "
        "read-only, and no longer changes a column's type to fit a value.",
    ),
    Change(
        "scikit-learn",
        "1.6",
        _refuses("squared normalize multi_class base_estimator") + r"|`load_boston` has been",
        "scikit-learn has removed load_boston and the arguments squared, normalize, multi_class "
        "and base_estimator.",
    ),
)

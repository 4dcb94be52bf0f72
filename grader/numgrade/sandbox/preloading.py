"""Which libraries a warm parent imports for a program: once, and not once for each submission."""

import re
import sys
from collections.abc import Iterable

from numgrade.wire.program import Program

# What a warm parent may import on a program's say-so. The parent is not confined, so the list is
# closed. SciPy and scikit-learn load subpackages on first use, so one that an earlier program
# asked for changes nothing for the next.
# They load in this order: the widely used first, and those that draw after those that compute.
_SUBPACKAGES = {
    "torch": "",
    "pandas": "",
    "scipy": "cluster fft integrate interpolate linalg ndimage optimize signal sparse spatial "
    "special stats",
    "sklearn": "cluster datasets decomposition discriminant_analysis ensemble feature_extraction "
    "feature_selection gaussian_process impute linear_model manifold metrics mixture "
    "model_selection naive_bayes neighbors neural_network pipeline preprocessing svm tree",
    "statsmodels": "api",
    "sympy": "",
    "matplotlib": "",
    "seaborn": "",
    "datascience": "",
    "pytest": "",
    "pdb": "",
}
_PYPLOT = ("matplotlib.pyplot", "matplotlib.backends.backend_agg")
_ALONG_WITH = {
    "matplotlib": _PYPLOT,
    "pylab": _PYPLOT,
    # These import them anyway. Named here, they are loaded in a parent that others share.
    "sklearn": ("scipy", "scipy.stats"),
    "statsmodels": ("pandas", "scipy", "scipy.stats"),
    "seaborn": ("pandas", "scipy", "scipy.stats", *_PYPLOT),
}
_ORDER = ("numpy", *_SUBPACKAGES)
_PRELOADABLE = {
    f"{package}.{part}".rstrip(".")
    for package, parts in _SUBPACKAGES.items()
    for part in ("", *parts.split())
}
_LATE_NUMPY = re.compile(r"rand|unique|median|percentile|quantile|loadtxt|genfromtxt")
_LATE_TORCH = re.compile(r"optim|compile|checkpoint")
"""What imports `torch._dynamo`, which takes as long to load as PyTorch itself."""
_PLOTS = re.compile(r"plot|\.hist\(|scatter_matrix|Display")
_PLOTTERS = ("pandas", "sklearn", "statsmodels", "sympy")
"""These import Matplotlib at their first plot, when its font list is out of reach."""


def preloads(program: Program, provided: Iterable[str], trusted: bool) -> tuple[str, ...]:
    """In the order of loading."""
    imports, texts = program.imports, program.sources.values()
    packages = set(packages_of(imports))
    if not packages.isdisjoint(_PLOTTERS) and any(map(_PLOTS.search, texts)):
        imports += ("matplotlib",)
    unseen = trusted or any(name.endswith(".py") for name in provided)  # other code will run too
    # Without the parts that NumPy loads late, a parent is smaller and so forks sooner.
    light = not (
        unseen
        or packages - sys.stdlib_module_names - {"numpy"}
        or any(map(_LATE_NUMPY.search, texts))
    )
    wanted = set() if light else {"numpy.random"}
    if "torch" in packages and (unseen or any(map(_LATE_TORCH.search, (*imports, *texts)))):
        wanted.add("torch._dynamo")
    for name in imports:
        parts = name.split(".")
        wanted |= {parts[0], ".".join(parts[:2])} & _PRELOADABLE
        wanted.update(_ALONG_WITH.get(parts[0], ()))
    return tuple(sorted(wanted, key=lambda name: (_ORDER.index(name.partition(".")[0]), name)))


def packages_of(modules: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.partition(".")[0] for name in modules))

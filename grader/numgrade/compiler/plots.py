"""A question's expected curve."""

from typing import Any

import numpy as np

from numgrade.compiler.evaluator import Fault
from numgrade.compiler.inputs import Inputs
from numgrade.judge.numbers import Array, as_array
from numgrade.records.suite import Case, Plot
from numgrade.spec.problems import Address
from numgrade.spec.schema import PlotSpec
from numgrade.wire.values import unpack

_MAX_POINTS = 300


def compile_plot(spec: PlotSpec, address: Address, case: Case, inputs: Inputs) -> Plot:
    def vector(value: Any, what: str, like: Array | None = None) -> Array:
        array = as_array(value)
        if array is None or np.squeeze(array).ndim != 1 or not np.isfinite(array).all():
            raise Fault(address, f"a plot's {what} should be a vector of finite numbers")
        if like is not None and array.size != like.size:
            raise Fault(address, f"a plot's {what} has {array.size} values for {like.size} of x")
        return array.ravel().real.astype(float)

    expected = unpack(case.expected) if case.expected else None
    part = str(spec.y) if spec.y else case.compare[0] if len(case.compare) == 1 else None
    if (part or case.compare) and part not in case.compare:
        raise Fault(address, 'a plot\'s "y" should be one of the entries of "compare"')
    x = vector(inputs.value(spec.x, address), "x")
    y = vector(expected[part] if part and expected else expected, "value", x)
    rows = _thinned(np.argsort(x, kind="stable"))
    points: list[tuple[float, float]] = []
    if spec.data:
        across = vector(inputs.value(spec.data[0], address), "data")
        up = vector(inputs.value(spec.data[1], address), "data", across)
        points = list(zip(_thinned(across).tolist(), _thinned(up).tolist(), strict=True))
    return Plot(
        case.name,
        part,
        tuple(rows.tolist()),
        tuple(x[rows].tolist()),
        tuple(y[rows].tolist()),
        tuple(points),
    )


def _thinned(array: Array) -> Array:
    return array[:: -(-len(array) // _MAX_POINTS)]

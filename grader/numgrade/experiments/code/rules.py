"""What an operation needs, in plain words, by the exception that it raises otherwise."""

import re

ARGUMENTS = "The arguments do not fit the function's parameters."
# Pairs of lines: a pattern for the messages of Python, NumPy, pandas and PyTorch, and the rule.
_TABLE = rf"""
NoneType
    None is not a value that can be worked with.
output array is not acceptable|output must be an array|return arrays must be
    The last argument is taken as the array to write the result into (`out`), and not as an operand.
must be square|at least two-dim
    Only a square matrix can be solved with or inverted.
solve\d?: Input|Incompatible dimensions
    The matrix and the right-hand side need the same number of rows.
Singular matrix
    The matrix has no inverse: some of its columns depend on the others.
matmul: Input.*enough dimensions
    A matrix product needs two arrays, and one side here is a single number.
not aligned|matmul: Input|cannot be multiplied|size mismatch|inconsistent tensor size
    In a matrix product, the last size on the left has to equal the first on the right.
could not broadcast input|shape mismatch: value|expanded size of|Length of values
    A value has to have the shape of the place that it is stored in.
non-broadcastable output|doesn't match the broadcast shape
    An update in place cannot change the shape of what it updates.
broadcast together|must match the size of tensor
    This works element by element, and these shapes do not line up.
inhomogeneous
    The items that make up an array all have to be of one shape.
array element with a sequence
    One element has room for a number, and not for an array.
to (a )?Python scalar|cannot be converted to Scalar|must be real number
    This takes a single number, and not an array.
truth value|Boolean value of
    A condition has to be one truth value, and not an array of them.
interpreted as an integer|valid indices|must be (of )?integer|integer scalar arrays
    A size or an index has to be of an integer type.
same number of dimensions
    Arrays that are joined need the same number of dimensions.
concatenation axis|must have the same shape|Sizes of tensors must match
    Arrays that are joined have to agree in every size but the one that they are joined along.
cannot reshape|is invalid for input of size
    A reshape has to keep the number of elements.
AxisError|Dimension out of range|No axis named
    A flat array has only axis 0, and a matrix only axes 0 and 1.
too many indices|index of a 0-dim
    An array takes one index for each of its dimensions, and no more.
boolean index did not match
    A mask has to be as long as the axis that it selects from.
out of bounds|out of range|out-of-bounds
    Indices run from 0 to one less than the length.
scalar variable|not subscriptable|item assignment
    This cannot be indexed as an array can.
values to unpack|cannot unpack
    There has to be one name for each item that is unpacked.
not iterable|has no len|unsized object|iteration over a 0-d
    A single value has no items to count or to go through.
multiply sequence|concatenate list|operand type.*'list'|list indices|'list' object has no attr
    A list does not behave as an array does.
ufunc 'bitwise_xor'|for \^
    `^` is not a power in Python.
Cannot cast ufunc|can't be cast to
    An array of integers cannot be updated in place with floats.
same dtype|expected scalar type
    Both sides have to hold the same type of number.
positional argument|keyword argument|values for argument|takes no arguments
    {ARGUMENTS}
not callable
    Brackets after a value call it, and this is not a function.
KeyError
    There is no such key or label.
ZeroDivisionError
    It divides by zero.
empty sequence|zero-size array|iterable argument is empty
    There is nothing to choose from.
[Mm]odule '.*' has no attr|was removed in
    The installed version of the library has no such name.
'(numpy\.)?(float|int)\d*' object has no attr
    A single number is not an array, and lacks this attribute.
'numpy.ndarray' object has no attr
    It is a NumPy array, and those have no attribute of that name.
AttributeError
    It has no attribute of that name.
AssertionError
    Your own assertion does not hold for these inputs.
unsupported operand|not supported between
    This operator does not take these types.
""".strip().split("\n")


def rule_for(exception: str) -> str:
    """The first that fits; empty if none does."""
    pairs = zip(_TABLE[::2], _TABLE[1::2], strict=True)
    return next((rule.strip() for pattern, rule in pairs if re.search(pattern, exception)), "")

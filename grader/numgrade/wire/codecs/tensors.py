"""PyTorch tensors and JAX arrays."""

from typing import Any

import numpy as np

from numgrade.wire.codecs.record import Record, is_numeric, require
from numgrade.wire.codecs.sparse import from_coordinates


class Tensor(Record, frozen=True):
    kind: str
    """"torch", "parameter" for one of a torch module, or "jax"."""
    dtype: str
    values: Any
    """In float32, if NumPy lacks the dtype."""
    requires_grad: bool = False
    grad: Any = None
    """So that an input can bring the gradient that an optimiser is to use."""

    def __post_init__(self) -> None:
        require(self.kind in ("torch", "parameter", "jax") and is_numeric(self.values), "a tensor")
        require(self.dtype in (self.values.dtype.name, "bfloat16"), "a tensor's dtype")
        require(type(self.requires_grad) is bool, "a tensor")
        require(self.grad is None or is_numeric(self.grad), "a gradient")

    def library(self) -> str:
        return "jax.numpy" if self.kind == "jax" else "torch"

    def revive(self) -> Any:
        if self.kind == "jax":
            import jax.numpy as jnp

            return jnp.asarray(self.values, dtype=self.dtype)
        import torch

        dtype = getattr(torch, self.dtype)
        tensor = torch.from_numpy(self.values).to(dtype).requires_grad_(self.requires_grad)
        if self.kind == "parameter":
            tensor = torch.nn.Parameter(tensor, self.requires_grad)
        if self.grad is not None:
            tensor.grad = torch.from_numpy(self.grad).to(dtype)
        return tensor


def encode_torch(value: Any) -> Record | None:
    import torch

    def numbers(tensor: Any) -> Any:
        return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)

    if not isinstance(value, torch.Tensor):
        return None
    if value.layout != torch.strided:
        entries = value.detach().to_sparse_coo().coalesce()
        coordinates, values = numbers(entries.indices()), numbers(entries.values())
        return from_coordinates("torch", value.shape, coordinates, values)
    grad = value.grad if value.is_leaf else None
    return Tensor(
        "parameter" if isinstance(value, torch.nn.Parameter) else "torch",
        str(value.dtype).removeprefix("torch."),
        numbers(value),
        value.requires_grad,
        None if grad is None else numbers(grad.to_dense()),
    )


def encode_jax(value: Any) -> Any:
    import jax

    if not isinstance(value, jax.Array):
        return None
    if jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key):
        return NotImplemented
    name = value.dtype.name
    return Tensor("jax", name, np.asarray(value, "f4" if name == "bfloat16" else None))

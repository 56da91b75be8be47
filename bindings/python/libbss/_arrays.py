"""NumPy arrays as the library's views. A view borrows its array's memory and keeps it alive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _capi
from ._capi import View
from ._errors import ArgumentError

Array = NDArray[Any]

TYPES: dict[np.dtype[Any], int] = {
    np.dtype(np.float64): _capi.F64,
    np.dtype(np.float32): _capi.F32,
    np.dtype(np.complex128): _capi.C128,
    np.dtype(np.complex64): _capi.C64,
    np.dtype(np.int16): _capi.I16,
    np.dtype(np.int32): _capi.I32,
    np.dtype(np.uint8): _capi.U8,
}


def readable_type(dtype: DTypeLike) -> np.dtype[Any]:
    """The type in which the library reads elements of `dtype`."""
    native = np.dtype(dtype).newbyteorder("=")
    if native in TYPES:
        return native
    if native.kind not in "biufcO":
        raise TypeError(f"expected numbers, not an array of {native}")
    return np.dtype(np.complex128 if native.kind == "c" else np.float64)


def readable(values: ArrayLike, name: str, axes: Sequence[str]) -> Array:
    """`values` as an array, copied only if the library cannot address its elements."""
    array = np.asarray(values)
    if array is not values and np.ma.is_masked(values):
        raise ArgumentError(f"{name} has masked values: pass its data, with weight 0 for those")
    if array.ndim != len(axes):
        raise ArgumentError(f"{name} must have the shape ({', '.join(axes)}), not {array.shape}")
    size = array.itemsize
    if array.dtype not in TYPES or array.strides[0] % size or array.strides[-1] % size:
        return array.astype(readable_type(array.dtype))
    return array


def signals(values: ArrayLike, name: str = "x") -> Array:
    return readable(values, name, ("samples", "channels"))


def view(matrix: Array) -> View:
    size = matrix.itemsize
    row_stride, col_stride = matrix.strides
    result = View(
        matrix.ctypes.data,
        TYPES[matrix.dtype],
        *matrix.shape,
        row_stride // size,
        col_stride // size,
    )
    result.owner = matrix
    return result


def matrix_view(values: ArrayLike, name: str) -> View:
    return view(readable(values, name, ("rows", "columns")))


def vector_view(values: ArrayLike | None, name: str) -> View | None:
    return None if values is None else view(readable(values, name, ("length",))[np.newaxis])


def output(out: Array | None, like: Array, columns: int, is_complex: bool) -> Array:
    """Where to write signals made from `like`: `out`, or an array of its precision and order."""
    if out is None:
        single = like.dtype.char in "fF"
        dtype = ("F" if single else "D") if is_complex else ("f" if single else "d")
        return np.empty((len(like), columns), dtype, "F" if like.flags.f_contiguous else "C")
    if not isinstance(out, np.ndarray) or signals(out, "out").ctypes.data != out.ctypes.data:
        raise ArgumentError("out must be an array of native floating-point numbers")
    if not out.flags.writeable:
        raise ArgumentError("out is read-only")
    return out

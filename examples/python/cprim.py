"""As much of <cprim/cprim.h> as a top-k needs, through ctypes. Other calls bind the same way."""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_uint32, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import torch  # type: ignore[import-not-found, unused-ignore]
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any] | torch.Tensor

BACKEND_DEFAULT, BACKEND_CPU, BACKEND_CUDA = range(3)
# In the order of cprim_type, which begins at 1.
TYPES = (
    *("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
    *("float16", "bfloat16", "float32", "float64"),
)


class Out(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("count", c_uint64), ("type", c_uint64))


class In(ctypes.Structure):
    _fields_ = (("array", Out), ("live_or_computed", c_uint64 * 3))


class Segments(ctypes.Structure):
    _fields_ = (
        ("offsets", In),
        ("ends", In),
        ("row_count", c_uint64),
        ("row_length", c_uint64),
        ("row_pitch", c_uint64),
    )


class ContextOptions(ctypes.Structure):
    _fields_ = (
        ("backend", c_int),
        ("threads", c_uint32),
        ("device", c_uint32),
        ("switches", c_bool * 4),
        ("reserved", c_uint64 * 6),
    )


def describe(array: Array) -> Out:
    """Points at an array's or a tensor's own memory: nothing is copied."""
    if hasattr(array, "data_ptr"):
        address, is_contiguous = array.data_ptr(), array.is_contiguous()  # type: ignore[union-attr, unused-ignore]
    else:
        address, is_contiguous = array.ctypes.data, array.flags.c_contiguous
    name = str(array.dtype).removeprefix("torch.")
    if not is_contiguous or name not in TYPES:
        raise ValueError(f"cprim takes contiguous arrays of {', '.join(TYPES)}")
    return Out(address, math.prod(array.shape), TYPES.index(name) + 1)


class Context:
    def __init__(self, library: str, backend: int = BACKEND_DEFAULT) -> None:
        self.lib = lib = ctypes.CDLL(library)
        lib.cprim_create.argtypes = (POINTER(c_void_p), POINTER(ContextOptions))
        lib.cprim_set_stream.argtypes = (c_void_p, c_void_p)
        lib.cprim_last_error.restype = c_char_p
        lib.cprim_destroy.restype = None
        topk = lib.cprim_segmented_topk
        topk.argtypes = (c_void_p, In, Segments, Out, Out, c_uint64, c_void_p)
        self.handle = c_void_p()
        self.check(lib.cprim_create(byref(self.handle), byref(ContextOptions(backend))))

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.lib.cprim_last_error(self.handle).decode())

    def set_stream(self, stream: int) -> None:
        self.check(self.lib.cprim_set_stream(self.handle, stream))

    def synchronize(self) -> None:
        self.check(self.lib.cprim_synchronize(self.handle))

    def close(self) -> None:
        self.lib.cprim_destroy(self.handle)
        self.handle = c_void_p()

    def topk_rows(self, keys: Array, best: Array, at: Array) -> None:
        """Fills each row of best with the largest of that row of keys, and at with their places."""
        row_count, row_length = keys.shape
        rows = Segments(row_count=row_count, row_length=row_length)
        arrays = (In(describe(keys)), rows, describe(best), describe(at))
        k = best.shape[1]
        self.check(self.lib.cprim_segmented_topk(self.handle, *arrays, k, None))

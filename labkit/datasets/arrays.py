"""Arrays as compact JSON values that come back bit for bit."""

import base64
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labkit.messages import LabError

MAX_VALUES = 10_000_000


def pack(array: ArrayLike) -> dict[str, Any]:
    """The array as JSON. Whole numbers are kept as int64, anything else as float64."""
    array = np.asarray(array)
    dtype = "<i8" if array.dtype.kind in "iub" else "<f8"
    packed = base64.b64encode(zlib.compress(array.astype(dtype).tobytes())).decode("ascii")
    return {"dtype": dtype, "shape": list(array.shape), "data": packed}


def unpack(value: Any, limit: int = MAX_VALUES) -> NDArray[Any]:
    """The array that `pack` was given. No more is unpacked than the stated shape needs."""
    try:
        dtype, shape = value["dtype"], value["shape"]
        if dtype not in ("<i8", "<f8") or len(shape) > 8:
            raise ValueError(dtype)
        if not all(type(n) is int and 0 <= n <= limit for n in shape) or math.prod(shape) > limit:
            raise ValueError(shape)
        stream = zlib.decompressobj()
        content = stream.decompress(base64.b64decode(value["data"]), 8 * math.prod(shape) + 1)
        if not stream.eof:
            raise ValueError(shape)
        return np.frombuffer(content, dtype).reshape(shape).copy()
    except (KeyError, IndexError, TypeError, ValueError, zlib.error) as error:
        raise LabError("data.damaged_array", limit=limit) from error

"""A Numba cfunc as a kbench kernel."""

from typing import Any

from numba import carray, cfunc, types

WORDS = types.CPointer(types.intp)
INNER_LOOP = types.void(types.CPointer(types.CPointer(types.int32)), WORDS, WORDS, types.voidptr)

kbench_contract = "*: contiguous item-aligned"


@cfunc(INNER_LOOP, cache=True)  # every worker imports this file
def kbench_max_i32(args: Any, dims: Any, _steps: Any, _data: Any) -> None:
    x = carray(args[0], dims[0])
    largest = x[0]
    for i in range(len(x)):
        largest = max(largest, x[i])
    args[1][0] = largest

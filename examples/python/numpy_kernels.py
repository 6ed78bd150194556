"""A function of NumPy arrays as a kbench kernel."""

from typing import Any

import numpy as np
from kbench_python import array_kernel


@array_kernel("float32", "float32")
def kbench_negative_f32(x: Any, out: Any) -> None:
    np.negative(x, out=out)

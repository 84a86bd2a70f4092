"""The reference function of add_custom.json."""

import numpy as np
from numpy.typing import NDArray


def add(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    return x + y

import numpy as np
from numpy.typing import NDArray


def rms_norm(x: NDArray[np.float64], gamma: NDArray[np.float64], epsilon: float) -> object:
    return x / np.sqrt((x * x).mean(axis=-1, keepdims=True) + epsilon) * gamma

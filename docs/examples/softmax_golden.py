import numpy as np
from numpy.typing import NDArray


def softmax(x: NDArray[np.float64]) -> NDArray[np.float64]:
    powers: NDArray[np.float64] = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / np.sum(powers, axis=-1, keepdims=True)

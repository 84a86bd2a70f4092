"""What the corpus's kernels should compute."""

from typing import Any, TypeAlias

import numpy as np

# Of float64 or float32. NumPy's own annotations lose an array's type in most arithmetic.
Array: TypeAlias = Any


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def layernorm(x: Array, a: Array, b: Array) -> Array:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * a + b


def rmsnorm(x: Array, a: Array) -> Array:
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-12) * a


def gelu(x: Array) -> Array:
    return 0.5 * x * (1 + np.tanh(0.7978845608028654 * (x + 0.044715 * x**3)))


def swiglu(x: Array, a: Array) -> Array:
    return x / (1 + np.exp(-x)) * a


def quantise(x: Array) -> Array:
    return np.rint(x * (127 / np.abs(x).max(-1, keepdims=True)))


def static(x: Array) -> Array:
    return np.rint(4 * x)


def mean(x: Array) -> Array:
    return x.mean(-1)


def columns(x: Array) -> Array:
    return x.sum(0)


def max(x: Array) -> Array:
    return x.max(-1)


def attention(x: Array, a: Array, b: Array) -> Array:
    return softmax(x @ a.T / 32**0.5) @ b


def matmul(x: Array, a: Array) -> Array:
    return x @ a.T


def rope(x: Array, a: Array, b: Array) -> Array:
    first, second = np.split(x, 2, -1)
    return x * a + np.concatenate([-second, first], -1) * b


def softplus(x: Array) -> Array:
    return np.logaddexp(0, x)


def lse(x: Array) -> Array:
    return np.logaddexp.reduce(x, -1)


def unit(x: Array) -> Array:
    return x / np.sqrt((x * x).sum(-1, keepdims=True))


def scores(x: Array, a: Array) -> Array:
    return softmax(x / 4 + a)

"""The pipelines of `src/cases/pipelines.rs` in JAX, whose compiler fuses them.

Usage: python3 pipelines.py ITEMS...
"""

import sys

import jax
import jax.numpy as jnp
import numpy as np
from timing import report


def chain8(x, xp):
    for k in range(8):
        x = xp.abs(x * 0.9 - k / 10)
    return x


# Each takes the floats and an array library, so that NumPy can check what JAX computes.
CASES = {
    "double_add": lambda x, xp: x * 2 + 10,
    "chain8": chain8,
    "each_reduce": lambda x, xp: (x * x).sum(),
    "min_max_sum": lambda x, xp: (x.min(), x.max(), x.sum()),
    "compact_reduce": lambda x, xp: xp.where(x > 0.5, x, 0).sum(),
}


def main():
    for items in map(int, sys.argv[1:]):
        floats = jax.random.uniform(jax.random.key(0), (items,))
        on_host = np.asarray(floats)
        for case, pipeline in CASES.items():
            compiled = jax.jit(lambda x, pipeline=pipeline: pipeline(x, jnp))
            found, expected = np.asarray(compiled(floats)), pipeline(on_host, np)
            if not np.allclose(found, expected, rtol=1e-4, atol=1e-6):
                sys.exit(f"error: JAX's result of {case} is wrong")
            report(case, items, compiled, floats, runs=10)


if __name__ == "__main__":
    main()

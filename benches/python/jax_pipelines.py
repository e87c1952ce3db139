"""The pipelines of `src/cases/pipelines.rs` in JAX, whose compiler fuses them."""

import sys

import jax
import jax.numpy as jnp
import numpy as np
from timing import median_time, run_cases


def chain8(x, xp):
    for k in range(8):
        x = xp.abs(x * 0.9 - k / 10)
    return x


def timed(pipeline):
    """`pipeline` takes the floats and an array library, so that NumPy can check JAX's result."""

    def measure(items):
        floats = jax.random.uniform(jax.random.key(0), (items,))
        compiled = jax.jit(lambda x: pipeline(x, jnp))
        found, expected = np.asarray(compiled(floats)), pipeline(np.asarray(floats), np)
        if not np.allclose(found, expected, rtol=1e-4, atol=1e-6):
            sys.exit("error: JAX's result is wrong")
        return median_time(lambda: compiled(floats), jax.block_until_ready)

    return measure


CASES = {
    "double_add": timed(lambda x, xp: x * 2 + 10),
    "chain8": timed(chain8),
    "each_reduce": timed(lambda x, xp: (x * x).sum()),
    "min_max_sum": timed(lambda x, xp: (x.min(), x.max(), x.sum())),
    "compact_reduce": timed(lambda x, xp: xp.where(x > 0.5, x, 0).sum()),
}

if __name__ == "__main__":
    run_cases("jax", CASES)

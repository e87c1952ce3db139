"""The conjugate gradients of `src/cases/cg` in JAX, on the same systems."""

import math
import sys

import jax
import jax.numpy as jnp
import numpy as np
from timing import median_time, run_cases

TOLERANCE = 1e-4
MAX_ITERATIONS = 4000


@jax.jit
def solve(values, columns, b):
    """Gives the solution and the number of iterations."""
    bb = b @ b

    def goes_on(state):
        *_, rr, iterations = state
        return (rr > TOLERANCE**2 * bb) & (iterations < MAX_ITERATIONS)

    def iteration(state):
        x, r, p, rr, iterations = state
        ap = (values * p[columns]).sum(0)
        alpha = rr / (p @ ap)
        x, r = x + alpha * p, r - alpha * ap
        next_rr = r @ r
        return x, r, r + next_rr / rr * p, next_rr, iterations + 1

    x, *_, iterations = jax.lax.while_loop(goes_on, iteration, (jnp.zeros_like(b), b, b, bb, 0))
    return x, iterations


def poisson(side):
    """The matrix with each row padded to five entries, which is the form that XLA fuses best."""
    i = np.arange(side * side)
    exists = np.stack([i >= side, i % side > 0, i >= 0, i % side + 1 < side, i + side < len(i)])
    columns = np.where(exists, np.stack([i - side, i - 1, i, i + 1, i + side]), 0)
    values = exists * np.array([-1, -1, 4, -1, -1])[:, None]
    return values.astype(np.float32), columns.astype(np.int32)


def noise(count):
    """Numbers from -0.5 up to 0.5, by the hash of `src/cases/cg/poisson.rs`."""
    bits = np.arange(count, dtype=np.uint32)
    for _ in range(3):
        bits = (bits ^ (bits >> 16)) * np.uint32(0x045D9F3B)
    return ((bits >> 8) / 2**24 - 0.5).astype(np.float32)


def time_solver(unknowns):
    (values, columns), b = poisson(math.isqrt(unknowns)), noise(unknowns)
    system = [jnp.array(array) for array in (values, columns, b)]
    x, iterations = solve(*system)
    product = (values * np.asarray(x, np.float64)[columns]).sum(0)
    residual = np.linalg.norm(b - product) / np.linalg.norm(b)
    if not residual < 20 * TOLERANCE:
        sys.exit(f"error: the residual is {residual:e} after {iterations} iterations")
    print(f"jax takes {iterations} iterations", file=sys.stderr)
    return median_time(lambda: solve(*system), jax.block_until_ready, runs=1)


CASES = {
    "cg_64": time_solver,
    "cg_512": time_solver,
    "cg_1024": time_solver,
}

if __name__ == "__main__":
    run_cases("jax", CASES)

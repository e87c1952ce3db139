"""Workloads in JAX, on data of the same distribution as the cases in `src/cases`."""

import jax
import jax.numpy as jnp
from timing import median_time, run_cases

jax.config.update("jax_enable_x64", True)

CENTRES = 16
DIMENSIONS = 8


def timed(function, *arguments):
    compiled = jax.jit(function)
    return median_time(lambda: compiled(*arguments), jax.block_until_ready)


def pricing_summary(shipped, discount, tax, quantity, price, flag, status):
    """Six masked sums for each of six groups, which XLA fuses."""
    group = jnp.where(shipped <= 2400, flag * 2 + status, 6)
    net = price.astype(jnp.uint64) * (100 - discount)
    terms = [quantity, price, net, net * (100 + tax), discount, jnp.ones_like(net)]
    terms = [term.astype(jnp.uint64) for term in terms]
    return [[jnp.where(group == key, term, 0).sum() for term in terms] for key in range(6)]


def q1(rows):
    ranges = [(0, 2400), (1, 122), (0, 11), (0, 9), (1, 51), (90_000, 10_500_000), (0, 3), (0, 2)]
    ordered, delay, *columns = [
        jax.random.randint(jax.random.key(seed), (rows,), start, end, jnp.uint32)
        for seed, (start, end) in enumerate(ranges)
    ]
    return timed(pricing_summary, ordered + delay, *columns)


def lloyd_step(points, centres):
    labels = ((points[:, None] - centres) ** 2).sum(-1).argmin(-1)
    members = jax.nn.one_hot(labels, CENTRES, dtype=jnp.float32)
    return jnp.matmul(members.T, points, precision="highest") / members.sum(0)[:, None]


def kmeans_iteration(count):
    def uniform(seed, rows):
        return jax.random.uniform(jax.random.key(seed), (rows, DIMENSIONS), jnp.float32)

    blobs = uniform(1, CENTRES) * 4
    points = blobs[jnp.arange(count) % CENTRES] + (uniform(2, count) + uniform(3, count) - 1) * 2
    return timed(lloyd_step, points, points[:CENTRES])


def scan_rows_128(words):
    """JAX is the peer because a tile of CUB's scan holds whole rows in shared memory."""
    table = jax.random.bits(jax.random.key(1), (-(-words // 128), 128), jnp.uint32)
    return timed(lambda rows: jnp.cumsum(rows, axis=0, dtype=jnp.uint32), table)


CASES = {
    "q1": q1,
    "kmeans_iteration": kmeans_iteration,
    "scan_rows_128": scan_rows_128,
}

if __name__ == "__main__":
    run_cases("jax", CASES)

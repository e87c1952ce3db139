"""The method of `src/timing.rs`: the median of 7 rounds, after a run to warm up."""

import statistics
import time

import jax

ROUNDS = 7


def report(case, items, function, *arguments, runs):
    """Prints `jax CASE ITEMS MS ms`. A round is `runs` calls back to back, and one wait."""
    jax.block_until_ready(function(*arguments))
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(runs):
            result = function(*arguments)
        jax.block_until_ready(result)
        times.append((time.perf_counter() - start) * 1e3 / runs)
    print(f"jax {case} {items} {statistics.median(times):.4f} ms", flush=True)

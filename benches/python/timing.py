"""What the peers in Python share: the method of `src/timing.rs`, and their command line.

Usage: python3 PEER.py CASE:ITEMS...

`../ratios.py` finds the cases of a peer by the lines `"name": function,` of its table `CASES`.
"""

import statistics
import sys
import time

ROUNDS = 7


def median_time(run, wait, runs=10):
    """The milliseconds of `run`: the median of 7 rounds, after one to warm up. A round is `runs`
    calls back to back, and one `wait` for the last result."""
    times = []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        for _ in range(runs):
            result = run()
        wait(result)
        times.append((time.perf_counter() - start) * 1e3 / runs)
    return statistics.median(times[1:])


def run_cases(who, cases):
    """Prints `WHO CASE ITEMS MS ms` for each argument. A case gives the milliseconds for a size."""
    for argument in sys.argv[1:]:
        name, _, items = argument.partition(":")
        if name not in cases or not items.isdigit():
            sys.exit(f"error: expected CASE:ITEMS with one of {', '.join(cases)}, not `{argument}`")
        print(f"{who} {name} {items} {cases[name](int(items)):.4f} ms", flush=True)

#!/usr/bin/env python3
"""Times the programs that are written naturally beside JAX and a CUDA graph, and prints a Markdown
table of the ratios. It needs JAX, nvcc and a built `compare`, but not cargo."""

import argparse
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
PIPELINES = ["double_add", "chain8", "each_reduce", "min_max_sum", "compact_reduce"]
SOLVERS = ["cg_64", "cg_512", "cg_1024"]
CASES = ["each", *PIPELINES, *SOLVERS, "stencil_chain", "compile_cg", "compile_q3"]
# NVIDIA's and Mesa's drivers would otherwise find their compiled shaders on the disk.
NO_SHADER_CACHE = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}


class Results:
    """The milliseconds by `(who, case, items)`. A command that fails costs only its own figures."""

    def __init__(self):
        self.times = {}
        self.has_failed = False

    def run(self, *command, environment=None):
        """Runs `command`, notes its lines `WHO CASE ITEMS MS ms`, and tells whether it succeeded."""
        command = [str(part) for part in command]
        try:
            variables = os.environ | (environment or {})
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as child:
                for line in child.stdout:
                    print(line, end="", file=sys.stderr, flush=True)
                    match line.split():
                        case [who, name, items, time, "ms"]:
                            self.times[who, name, int(items)] = float(time)
            problem = child.returncode and f"its exit status is {child.returncode}"
        except OSError as error:
            problem = error.strerror
        if problem:
            print(f"error: `{' '.join(command)}` failed: {problem}", file=sys.stderr)
            self.has_failed = True
        return not problem

    def of_gexec(self, cases):
        """The keys of gexec's figures for `cases`, in that order."""
        keys = [key for key in self.times if key[0].startswith("gexec")]
        return [key for case in cases for key in keys if key[1] == case]


def measure(compare, cases, items):
    results = Results()
    warm = [case for case in cases if case != "compile_q3"] + ["copy"] * ("each" in cases)
    if warm:
        results.run(compare, items, "--cases", ",".join(warm))
    if "compile_q3" in cases:
        results.run(compare, "--cases", "compile_q3", environment=NO_SHADER_CACHE)
    if any(case in cases for case in PIPELINES):
        results.run(sys.executable, "-B", BENCHES / "jax/pipelines.py", items)
    # A software adapter solves smaller systems, so JAX takes its sizes from gexec's figures.
    if sides := sorted({math.isqrt(unknowns) for *_, unknowns in results.of_gexec(SOLVERS)}):
        results.run(sys.executable, "-B", BENCHES / "jax/cg.py", *sides)
    if "stencil_chain" in cases:
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "cub"
            if results.run("nvcc", "-O3", "-arch=native", BENCHES / "cub/cub.cu", "-o", program):
                results.run(program)
    return results


def peer_of(case, items):
    """What the table calls the peer of a case, and the key of the peer's figure."""
    if case == "each":
        return "gexec's `copy`", ("gexec", "copy", items)
    if case == "stencil_chain":
        return "a CUDA graph", ("cub", case, items)
    return "JAX", ("jax", f"cg_{math.isqrt(items)}" if case in SOLVERS else case, items)


def print_table(results, cases):
    print("| Case | Items | By | ms | Peer | Peer, ms | Ratio |")
    print("| --- | ---: | --- | ---: | --- | ---: | ---: |")
    for who, case, items in results.of_gexec(cases):
        time, (peer, key) = results.times[who, case, items], peer_of(case, items)
        other = results.times.get(key)
        beside = f"{peer} | {other:.3f} | {time / other:.2f}" if other else "| |"
        print(f"| `{case}` | {items:,} | {who} | {time:.3f} | {beside} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compare", type=Path, help="the path of the benches' binary `compare`")
    parser.add_argument("--items", type=int, default=100_000_000, help="the size of the pipelines")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES, metavar="CASE")
    arguments = parser.parse_args()
    results = measure(arguments.compare.resolve(), arguments.cases, arguments.items)
    print_table(results, arguments.cases)
    sys.exit(int(results.has_failed))


if __name__ == "__main__":
    main()

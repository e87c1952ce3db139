#!/usr/bin/env python3
"""Times cases of `compare` and then their peers, and prints a Markdown table of the ratios to the
fastest peer. It needs a built `compare`, and nvcc, JAX or PyTorch for the peers, but not cargo."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
import peers

# These cases are compared with another case of gexec.
OWN_PEERS = {"each": "copy", "cg_512_stock": "cg_512"}
PEER_NAMES = {"cub": "CUDA", "jax": "JAX", "torch": "PyTorch"}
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
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, text=True, env=variables
            ) as child:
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


def kinds_of_cases(compare):
    """The kind of each case of `compare`, by name."""
    try:
        listing = subprocess.run([compare, "--list"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: cannot list the cases: {error}")
    return dict(line.split() for line in listing.stdout.splitlines())


def measure(arguments, cases, kinds, programs):
    """Does one thing at a time, because the host's clock times them all."""
    results = Results()
    programs = {source: names for source, names in programs.items() if set(names) & set(cases)}
    results.has_failed = not peers.build(programs, arguments.cub)

    compare = [arguments.compare, arguments.items, "--no-lampshade", "--cases"]
    with_own_peers = dict.fromkeys(cases + [OWN_PEERS[case] for case in cases if case in OWN_PEERS])
    if warm := [case for case in with_own_peers if kinds[case] != "once"]:
        results.run(*compare, ",".join(warm))
    for case in cases:
        if kinds[case] == "once":
            results.run(*compare, case, environment=NO_SHADER_CACHE)

    # Some cases have a size of their own, so the peers take their sizes from gexec's figures.
    sizes = {case: items for _, case, items in results.of_gexec(cases)}
    for source, names in programs.items():
        if jobs := [(name, sizes[name]) for name in names if name in sizes]:
            for command in peers.commands(source, arguments.cub, jobs):
                results.run(*command)
    return results


def fastest_peer(results, case, items):
    """The milliseconds and the name of the fastest peer that has a figure, or `None`."""
    keys = {name: (who, case, items) for who, name in PEER_NAMES.items()}
    if case in OWN_PEERS:
        keys = {f"gexec's `{OWN_PEERS[case]}`": ("gexec", OWN_PEERS[case], items)}
    figures = [(results.times[key], name) for name, key in keys.items() if key in results.times]
    return min(figures, default=None)


def print_table(results, cases):
    print("| Case | Items | By | ms | Peer | Peer, ms | Ratio |")
    print("| --- | ---: | --- | ---: | --- | ---: | ---: |")
    for who, case, items in results.of_gexec(cases):
        time = results.times[who, case, items]
        other, peer = fastest_peer(results, case, items) or (None, None)
        beside = f"{peer} | {other:.3f} | {time / other:.2f}" if other else "| |"
        print(f"| `{case}` | {items:,} | {who} | {time:.3f} | {beside} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compare", type=Path, help="the path of the benches' binary `compare`")
    parser.add_argument("--items", type=int, default=100_000_000, help="the size of most cases")
    parser.add_argument(
        "--cases", nargs="+", metavar="CASE", help="the default is all that have a peer"
    )
    parser.add_argument(
        "--cub", type=Path, default=peers.DEFAULT_FOLDER, help="where CUDA programs are built"
    )
    parser.add_argument(
        "--check", action="store_true", help="only check that each stock case has a peer"
    )
    arguments = parser.parse_args()
    arguments.compare, arguments.cub = arguments.compare.resolve(), arguments.cub.resolve()

    kinds, programs = kinds_of_cases(arguments.compare), peers.find()
    paired = set(OWN_PEERS).union(*programs.values())
    if lone := [case for case, kind in kinds.items() if kind == "stock" and case not in paired]:
        sys.exit(f"error: add a peer in benches/cub or benches/python for {', '.join(lone)}")
    cases = [case for group in arguments.cases or [] for case in group.split(",")]
    if unknown := [case for case in cases if case not in kinds]:
        sys.exit(f"error: there is no case {', '.join(unknown)}, only {', '.join(kinds)}")
    if arguments.check:
        return
    cases = list(dict.fromkeys(cases)) or [case for case in kinds if case in paired]
    results = measure(arguments, cases, kinds, programs)
    print_table(results, cases)
    sys.exit(int(results.has_failed))


if __name__ == "__main__":
    main()

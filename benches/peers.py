#!/usr/bin/env python3
"""Finds the programs that time gexec's peers. As a command, it builds those in CUDA ahead of
`ratios.py`, which needs nvcc but no GPU if the architecture is named."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
DEFAULT_FOLDER = BENCHES.parent / "target/cub"
# An entry in a program's table of cases, in CUDA or in Python.
TABLE_ENTRY = re.compile(r'(?:\{|^ +)"(\w+)"[,:] ', re.MULTILINE)


def find():
    """The names of the cases of each peer, by the path of its source."""
    sources = sorted(BENCHES.glob("cub/*.cu")) + sorted(BENCHES.glob("python/*.py"))
    return {source: TABLE_ENTRY.findall(source.read_text()) for source in sources}


def binary_of(source, folder):
    """Its name holds a hash of the code, so that a binary of older code is never run."""
    code = source.read_bytes() + (BENCHES / "cub/bench.cuh").read_bytes()
    return folder / f"{source.stem}-{hashlib.sha256(code).hexdigest()[:12]}"


def build(sources, folder, architecture="native"):
    """Builds the CUDA programs that `folder` lacks, in parallel. Tells whether all are there."""

    def build_one(source):
        flags = ["-O3", f"-arch={architecture}", "--extended-lambda"]
        try:
            command = ["nvcc", *flags, source, "-o", binary_of(source, folder)]
            return subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0
        except OSError as error:
            print(f"error: cannot run nvcc for {source.name}: {error.strerror}", file=sys.stderr)
            return False

    folder.mkdir(parents=True, exist_ok=True)
    cuda = [source for source in sources if source.suffix == ".cu"]
    missing = [source for source in cuda if not binary_of(source, folder).exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(build_one, missing)))


def commands(source, folder, jobs):
    """The commands with which a peer times `jobs`, which are pairs of a case and a size."""
    if source.suffix == ".py":
        return [[sys.executable, "-B", source, *(f"{case}:{items}" for case, items in jobs)]]
    binary, sizes = binary_of(source, folder), sorted({items for _, items in jobs})
    return [[binary, size, *(case for case, items in jobs if items == size)] for size in sizes]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cub", type=Path, default=DEFAULT_FOLDER, help="the folder to build in")
    parser.add_argument("--arch", default="native", help="nvcc's name for the GPU, such as sm_90")
    arguments = parser.parse_args()
    sys.exit(int(not build(find(), arguments.cub, arguments.arch)))


if __name__ == "__main__":
    main()

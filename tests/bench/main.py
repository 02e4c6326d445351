"""Runs the benchmarks named, or all of them, and prints each figure beside its target."""

import argparse
import contextlib
import importlib
import sys
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))


def show(row):
    target = "".join(
        f"{sign} {limit:g}"
        for sign, limit in ((">=", row.at_least), ("<=", row.at_most))
        if limit is not None
    )
    verdict = ("met" if row.met else "MISSED") if target else ""
    value = importlib.import_module("harness").figure(row.value)
    print(f"  {row.name:<62} {value:>11} {row.unit:<9} {target:<9} {verdict:<6} {row.note}".rstrip())
    sys.stdout.flush()


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--peers", action="store_true", help="first install the peers")
    arguments = parser.parse_args()
    if set(arguments.names) - set(known):
        parser.error("the benchmarks are " + ", ".join(known))
    if arguments.peers:
        importlib.import_module("peers").install()
    missed = 0
    for name in arguments.names or known:
        print(name)
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            try:
                for row in importlib.import_module(f"bench_{name}").rows():
                    show(row)
                    missed += not row.met
            except pytest.skip.Exception as reason:
                print(f"  skipped: {reason}")
    print(f"{missed} targets missed")


if __name__ == "__main__":
    main()

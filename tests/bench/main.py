"""Runs the benchmarks named, or all but the slow ones, and prints each figure beside its target."""

import argparse
import collections
import contextlib
import importlib
import os
import sys
import tempfile
import traceback
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))

import peers
import runner
from harness import figure

runner.PATIENCE = None


def show(row):
    """Returns the verdict, which is empty for a figure with no target."""
    target = " ".join(
        f"{sign} {limit:g}" for sign, limit in ((">=", row.at_least), ("<=", row.at_most)) if limit is not None
    )
    verdict = ("met" if row.met else "MISSED") if target else ""
    line = f"  {row.name:<62} {figure(row.value):>11} {row.unit:<9} {target:<9} {verdict:<6}"
    print(f"{line} {row.note}".rstrip(), flush=True)
    return verdict


def run(name, named):
    """Yields a verdict for each row. A benchmark that fails does not stop the others."""
    print(name, flush=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        try:
            module = importlib.import_module(f"bench_{name}")
            if getattr(module, "SLOW", False) and not named:
                pytest.skip(f"it is slow; run it with ./dev bench {name}")
            yield from map(show, module.rows())
        except pytest.skip.Exception as reason:
            print(f"  skipped: {reason}")
        except Exception:
            traceback.print_exc()
            yield "failed"


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--peers", action="store_true", help="first install the peers")
    arguments = parser.parse_args()
    if set(arguments.names) - set(known):
        parser.error("the benchmarks are " + ", ".join(known))
    if arguments.peers:
        peers.install()
    print(f"peers: {peers.versions() or 'none; ./dev bench --peers installs them'}")
    print(f"cores: {len(os.sched_getaffinity(0))}; load before starting: {os.getloadavg()[0]:.2f}")
    count = collections.Counter()
    for name in arguments.names or known:
        count.update(run(name, named=bool(arguments.names)))
    print(f"targets: {count['met']} met, {count['MISSED']} missed")
    if count["failed"]:
        sys.exit(f"benchmarks that failed to run: {count['failed']}")


if __name__ == "__main__":
    main()

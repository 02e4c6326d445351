"""Seeded sequences of faults, signals and resumes: tests/support/mishaps.py says what must hold."""

import shutil
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import Row
from mishaps import endure

SEQUENCES = 1000


def outcome(seed):
    try:
        return endure(seed)
    except Exception:
        print(f"seed {seed}: {traceback.format_exc()}")
        return Counter(broken=1)
    finally:
        shutil.rmtree(f"sequence{seed}")


def rows():
    with ThreadPoolExecutor(3) as pool:
        seen = sum(pool.map(outcome, range(SEQUENCES)), Counter())
    broken = seen.pop("broken", 0)
    note = ", ".join(f"{count} {name}" for name, count in sorted(seen.items()))
    yield Row(f"sequences of {SEQUENCES:,} that broke a limit or did not park", broken, at_most=0, note=note)

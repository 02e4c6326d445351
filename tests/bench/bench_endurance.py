"""A million generations take no more memory than twenty thousand."""

from harness import Row, peak_mib
from runner import MATEVO, config, unruly


def peak_after(generations):
    path = config(
        model=unruly("model"),
        task=dict(kind="boolean", gate="xor"),
        loop=dict(max_iterations=generations),
    )
    return peak_mib([MATEVO, "run", path, "--out", generations, "--quiet"])


def rows():
    short, long = peak_after(20_000), peak_after(1_000_000)
    note = f"{long:.1f} MiB against {short:.1f}, report included"
    yield Row("peak memory, 1,000,000 generations over 20,000", long / short, "x", None, 1.1, note)

"""The hopping solver beside the plain scalar one that the tests keep, on one thread."""

from functools import partial

from harness import interleave, median_row, program, ratio_row


def microseconds(solver, acceptors=30, points=2000):
    return float(program("hopping", solver, acceptors, points))


def rows():
    kernels = [name for name in ("avx512", "avx2", "portable") if program("hopping", name, 1, 1)]
    times = interleave({name: partial(microseconds, name) for name in ["reference", *kernels]})
    yield median_row("scalar reference, 30 sites", times["reference"], "us/point")
    for name in kernels:
        yield median_row(f"{name}, 30 sites", times[name], "us/point")
        target = 3 if name == kernels[0] else None
        yield ratio_row(f"{name} against the reference", times["reference"], times[name], at_least=target)
    for acceptors, points in ((60, 800), (200, 32)):
        larger = [microseconds("auto", acceptors, points) for _ in range(3)]
        yield median_row(f"{kernels[0]}, {acceptors} sites", larger, "us/point")

"""Loops and hashers in experiments, and in the manual's C program."""

import re
import subprocess
from pathlib import Path

from runner import BUILD, SANITIZED, SOURCE, run

EXPERIMENT = dict(
    model=dict(plugin="hopping", acceptors=12), task=dict(kind="boolean", gate="xor"), repeats=2
)
CHOICES = [
    ("while", "siphash"),
    ("step", "binary"),
    ("scan", "projection"),
    ("scan", dict(plugin="projection", components=1, resolution=100)),
]


def test_no_loop_or_hasher_changes_a_result():
    outcomes = []
    for number, (loop, hasher) in enumerate(CHOICES):
        out = f"run{number}"
        found = run(out, loop=dict(plugin=loop, max_iterations=12), hasher=hasher, **EXPERIMENT)
        outcomes.append((found["best"], Path(out, "history.csv").read_bytes()))
    assert outcomes == outcomes[:1] * len(CHOICES)


def test_the_manuals_program_prints_what_the_manual_says():
    page = (SOURCE / "docs" / "loops-and-hashers.md").read_text()
    program, printed = re.search(r"```c\n(.*?)```.*?```text\n(.*?)```", page, re.S).groups()
    Path("show.c").write_text(program)
    flags = [f"-I{SOURCE}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lmatevo"]
    flags += ["-fsanitize=address,undefined"] if SANITIZED else []
    subprocess.run(["cc", "show.c", "-o", "show", *flags], check=True)
    assert subprocess.run(["./show"], check=True, capture_output=True, text=True).stdout == printed

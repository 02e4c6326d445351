"""The C program on the manual's page about loops and hashers."""

import re
import subprocess
from pathlib import Path

from runner import BUILD, SANITIZED, SOURCE


def test_the_manuals_program_prints_what_the_manual_says():
    page = (SOURCE / "docs" / "loops-and-hashers.md").read_text()
    program, printed = re.search(r"```c\n(.*?)```.*?```text\n(.*?)```", page, re.S).groups()
    Path("show.c").write_text(program)
    flags = [f"-I{SOURCE}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lmatevo"]
    flags += ["-fsanitize=address,undefined"] if SANITIZED else []
    subprocess.run(["cc", "show.c", "-o", "show", *flags], check=True)
    assert subprocess.run(["./show"], check=True, capture_output=True, text=True).stdout == printed

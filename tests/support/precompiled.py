"""Speeds up the tests that build matevo afresh."""

import shlex
import subprocess
from pathlib import Path


def precompiled_header_flags():
    """Reading these headers is half the time of an unoptimised build."""
    header = Path("system.h").resolve()
    header.write_text("".join(f"#include <{name}.h>\n" for name in ["glib", "math", "stdio", "string"]))
    glib = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True)
    flags = ["-pipe", "-pthread", *glib.split()]
    subprocess.run(["cc", "-std=c11", "-D_GNU_SOURCE", "-fPIC", *flags, header], check=True)
    return shlex.join([*flags, "-include", str(header)])

"""Copies into an install the shared libraries that it needs, with their licences: bundle.py PREFIX.

Each copy gets a name of its own, so that it is never taken for, or by, a library that Python or
another package has loaded. auditwheel does the same, but leaves GLib out."""

import re
import shutil
import subprocess
import sys
from os.path import relpath
from pathlib import Path

OF_EVERY_SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|matevo)\.so|ld-linux")
# Their libraries must be those of the cluster and the driver.
LEFT_TO_THE_SYSTEM = ("mpi.so", "opencl.so")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_program(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def libraries_of(programs: list[Path]) -> dict[str, Path]:
    listing = output_of("ldd", *(each for each in programs if each.name not in LEFT_TO_THE_SYSTEM))
    found = re.findall(r"^\t(\S+) => (/.*) \(0x", listing, re.MULTILINE)
    return {name: Path(path).resolve() for name, path in found if not OF_EVERY_SYSTEM.match(name)}


def own_name(name: str) -> str:
    return "libmatevo-" + name.removeprefix("lib")


def copy_licences(libraries: list[Path], folder: Path) -> None:
    """dpkg knows some files under /lib and others under /usr/lib."""
    owners = output_of("dpkg-query", "--search", *(f"*/{each.name}" for each in libraries))
    for package in set(re.findall(r"^[^:\s]+", owners, re.MULTILINE)):
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / f"{package}.copyright")


def redirect(program: Path, names: list[str], folder: Path) -> None:
    changes = [word for name in names for word in ("--replace-needed", name, own_name(name))]
    output_of("patchelf", *changes, program)
    output_of("patchelf", "--add-rpath", f"$ORIGIN/{relpath(folder, program.parent)}", program)


def main(prefix: Path) -> None:
    programs = list(filter(is_program, prefix.rglob("*")))
    libraries = libraries_of(programs)
    folder = prefix / "lib" / "bundled"
    folder.mkdir()
    for name, path in libraries.items():
        programs.append(shutil.copyfile(path, folder / own_name(name)))
        output_of("patchelf", "--set-soname", own_name(name), programs[-1])
    for program in programs:
        redirect(program, list(libraries), folder)
    copy_licences(list(libraries.values()), folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

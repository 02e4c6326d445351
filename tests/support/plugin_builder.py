"""Builds plugins from the templates of `matevo plugin new`, with changes."""

import subprocess
from pathlib import Path

from runner import SOURCE

KINDS = ["model", "backend", "criterion", "optimizer", "hasher", "loop"]


def compile_shared(name, text, *flags):
    Path(f"{name}.c").write_text(text)
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-pipe", "-w", f"{name}.c", "-o", f"{name}.so", *map(str, flags)]
        + [f"-I{SOURCE / 'include'}", "-lm"],
        check=True,
    )
    return Path(f"{name}.so").resolve()


def template(kind, name="mine", edits=()):
    """`edits` are pairs of old and new text; spaces and line breaks in the template are alike."""
    lines = (SOURCE / "core/cli/templates" / f"{kind}.c").read_text().splitlines()
    includes = [line for line in lines if line.startswith("#")]
    body = " ".join(word for line in lines if line not in includes for word in line.split())
    for old, new in edits:
        assert old in body, f"the {kind} template no longer has: {old}"
        body = body.replace(old, new, 1)
    return "\n".join([*includes, "#include <stdlib.h>", body.replace("@NAME@", name)])


def build(kind, name="mine", edits=(), flags=()):
    return compile_shared(name, template(kind, name, edits), *flags)

"""The public headers stand alone in C and C++, and keep what a release has promised.

released_abi.json holds the declarations of the released commit, for checkouts without its history.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest
from runner import BUILD, SOURCE, matevo

INCLUDE = SOURCE / "include"
HEADERS = sorted((INCLUDE / "matevo").glob("*.h"))
RELEASE = "5052077"
RELEASED = json.loads(Path(__file__).with_name("released_abi.json").read_text())
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", f"-I{INCLUDE}"]


def declarations(texts=tuple(path.read_text() for path in HEADERS)):
    """Structs and enums as lists of members; functions and constants as lists of one."""
    text = re.sub(r"/\*.*?\*/", "", "".join(texts), flags=re.S)
    found = {name: [value] for name, value in re.findall(r'#define (MV_(?!VERSION)\w+) +([\d"(].*?) *$', text, re.M)}
    text = " ".join(re.sub(r"^#(.*\\\n)*.*", "", text, flags=re.M).split()).replace("( ", "(")
    for form, name, body in re.findall(r"(struct|enum) (\w*) ?\{([^}]*)\}", text):
        members = [member.strip() for member in body.split(";" if form == "struct" else ",")]
        found[f"{form} {name or body.split()[0]}"] = [member for member in members if member]
    for prototype, name in re.findall(r"MV_API ([^;(]*?(\w+)\([^;]*);", text):
        found[f"{name}()"] = [prototype]
    for prototype, name in re.findall(r"((?:inline|typedef) [^;({]*?(\w+)\([^;{]*?) ?[;{]", text):
        found[name] = [prototype]
    return found


def keeps(now, released):
    """A function may come to promise that it leaves a config as it is."""
    return released in (now, now.replace("const mv_config *config", "mv_config *config"))


def test_the_released_declarations_only_grow():
    now = declarations()
    for name, released in RELEASED.items():
        may_grow = name.startswith("enum") or any(part.endswith("_t size") for part in released[:2])
        kept = now[name][: len(released)] if may_grow else now[name]
        assert len(kept) == len(released) and all(map(keeps, kept, released)), name


def test_the_released_declarations_are_those_of_the_released_commit():
    def git(*words):
        done = subprocess.run(["git", "-C", SOURCE, *words], capture_output=True, text=True)
        return done.stdout if done.returncode == 0 else pytest.skip(f"no commit {RELEASE} here")

    paths = git("ls-tree", "--name-only", RELEASE, "include/matevo/").split()
    assert declarations([git("show", f"{RELEASE}:{path}") for path in paths]) == RELEASED


def test_the_library_exports_its_api_and_nothing_else():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", BUILD / "lib/libmatevo.so"], text=True)
    exported = {line.split()[-1] + "()" for line in listing.splitlines()}
    assert exported == {name for name in declarations() if name.endswith("()")}


def test_a_plugin_exports_only_its_descriptor():
    plugins = list((BUILD / "lib/matevo").glob("*/*.so"))
    listing = subprocess.check_output(["nm", "-DA", "--defined-only", *plugins], text=True)
    names = [line.split()[-1] for line in listing.splitlines() if "__odr_asan" not in line]
    assert names == ["matevo_plugin"] * len(plugins)


def test_each_header_stands_alone_in_c11():
    Path("one.c").write_text("#include HEADER\nint main(void) { return 0; }\n")
    for header in HEADERS:
        subprocess.run(
            [
                "cc",
                "-std=c11",
                *STRICT,
                "-fsyntax-only",
                f"-DHEADER=<matevo/{header.name}>",
                "one.c",
            ],
            check=True,
        )


def test_matevo_h_includes_every_header():
    included = re.findall(r"<matevo/(.*)>", (INCLUDE / "matevo/matevo.h").read_text())
    assert sorted([*included, "matevo.h"]) == [path.name for path in HEADERS]


def test_the_headers_are_cpp11():
    subprocess.run(
        ["c++", "-std=c++11", *STRICT, "-fsyntax-only", "-xc++", INCLUDE / "matevo/matevo.h"],
        check=True,
    )


def test_a_plugin_can_be_written_in_cpp():
    Path("first.cpp").write_text("""
        #include <matevo/criterion.h>
        static mv_status score(void *, const mv_score_batch *batch, double *scores, mv_error *) {
            for (size_t i = 0; i < batch->genomes; i++) scores[i] = batch->outputs[i * batch->points];
            return MV_OK;
        }
        static const mv_criterion_ops ops = {sizeof ops, MV_HIGHER_IS_BETTER, MV_NO_TARGETS, score};
        MV_PLUGIN(.kind = MV_CRITERION, .name = "first", .help = "The first output", .ops = &ops);
        """)
    flags = ["-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", f"-I{INCLUDE}"]
    subprocess.run(["c++", *flags, "first.cpp", "-o", "first.so"], check=True)
    matevo("plugin", "test", "first.so")

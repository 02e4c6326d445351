"""Dependencies point one way, as the table of folders in docs/architecture.md says."""

import collections
import re
import subprocess

from runner import BUILD, SOURCE

PAGE = (SOURCE / "docs" / "architecture.md").read_text()
ROWS = re.findall(r"^\| (`core/.*?) \|", PAGE, re.M)
LEVELS = {name: level for level, row in enumerate(ROWS) for name in re.findall(r"`(core/\w+)`", row)}


def folders_used_by(folder):
    texts = (path.read_text() for path in (SOURCE / folder).rglob("*.[ch]"))
    return {used for text in texts for used in re.findall(r'#include "(core/\w+|plugins)/', text)}


def test_the_table_names_every_folder_of_the_core():
    assert set(LEVELS) == {f"core/{path.name}" for path in SOURCE.glob("core/*/") if path.is_dir()}


def test_the_core_includes_only_the_rows_above():
    for folder, level in LEVELS.items():
        upward = {used for used in folders_used_by(folder) - {folder} if LEVELS[used] >= level}
        assert not upward, f"{folder} uses {upward}"


def test_the_core_calls_only_the_rows_above():
    """The objects' symbols also show calls that are made through public headers."""
    objects = BUILD / "core/CMakeFiles/matevo_objects.dir"
    paths = [path.relative_to(objects) for path in objects.rglob("*.o")]
    paths = [path for path in paths if (SOURCE / "core" / path.with_suffix("")).exists()]
    homes, users = {}, collections.defaultdict(set)
    for line in subprocess.check_output(["nm", "-Ag", *paths], cwd=objects, text=True).splitlines():
        folder, (*_, kind, name) = "core/" + line.split("/")[0], line.split()
        if kind == "U":
            users[name].add(folder)
        else:
            homes[name] = folder
    assert users["mv_report_write"] == {"core/jobs"}
    upward = {(user, name) for name in homes for user in users[name] if LEVELS[homes[name]] > LEVELS[user]}
    assert not upward


def test_the_outer_parts_do_not_reach_into_the_core():
    for folder in ("include", "common", "plugins", "examples", "python"):
        assert not folders_used_by(folder) - {"plugins"}, folder
    assert folders_used_by("core/cli") == {"core/cli"}


def test_each_folder_of_source_has_its_own_tests():
    folders = [
        *LEVELS,
        *(
            path.relative_to(SOURCE)
            for path in [*SOURCE.glob("common/*/"), *SOURCE.glob("plugins/*/")]
            if path.is_dir()
        ),
    ]
    assert [folder for folder in folders if not any((SOURCE / "tests" / folder).rglob("test_*"))] == []

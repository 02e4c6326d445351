"""Dependencies point one way, as the table of folders in docs/architecture.md says."""

import re

from runner import SOURCE

PAGE = (SOURCE / "docs" / "architecture.md").read_text()
ROWS = re.findall(r"^\| (`core/.*?) \|", PAGE, re.M)
LEVELS = {name: level for level, row in enumerate(ROWS) for name in re.findall(r"`(core/\w+)`", row)}


def folders_used_by(folder):
    texts = (path.read_text() for path in (SOURCE / folder).rglob("*.[ch]"))
    return {used for text in texts for used in re.findall(r'#include "(core/\w+|plugins)/', text)}


def test_the_table_names_every_folder_of_the_core():
    assert set(LEVELS) == {f"core/{path.name}" for path in SOURCE.glob("core/*/") if path.is_dir()}


def test_the_core_uses_only_the_rows_above():
    for folder, level in LEVELS.items():
        upward = {used for used in folders_used_by(folder) - {folder} if LEVELS[used] >= level}
        assert not upward, f"{folder} uses {upward}"


def test_the_outer_parts_do_not_reach_into_the_core():
    for folder in ("include", "common", "plugins", "examples"):
        assert not folders_used_by(folder) - {"plugins"}, folder
    assert folders_used_by("core/cli") == {"core/cli"}

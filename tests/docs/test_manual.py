"""Runs what the manual shows, and follows its links.

A fenced block after `<!-- run -->` is run, and one after `<!-- file: NAME -->` is saved."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from runner import MATEVO, SANITIZED, SOURCE

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
BLOCK = re.compile(r"^<!-- (?:run|file: (\S+)) -->\s*^```\w*\n(.*?)^```", re.M | re.S)


def script_of(page):
    steps = []
    for name, text in BLOCK.findall(page.read_text()):
        steps.append(f"printf %s {shlex.quote(text)} > {name}" if name else text)
    return "\n".join(steps)


@pytest.mark.skipif(SANITIZED, reason="the other tests cover the same code under the sanitizers")
@pytest.mark.parametrize("page", filter(script_of, PAGES), ids=lambda page: page.name)
def test_the_commands_of_a_page_work(page):
    shutil.copytree(SOURCE / "configs", "configs")
    environment = {**os.environ, "PATH": f"{MATEVO.parent}:{os.environ['PATH']}"}
    with open("output.txt", "w") as output:
        shell = subprocess.Popen(
            ["bash", "-exo", "pipefail", "-c", script_of(page)],
            stdout=output,
            stderr=output,
            env=environment,
            start_new_session=True,
        )
    try:
        assert shell.wait(timeout=300) == 0, Path("output.txt").read_text()[-3000:]
    finally:
        subprocess.run(["bash", "-c", f"kill -{signal.SIGTERM} -- -{shell.pid}"], capture_output=True)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []

"""These tests import the package from the build tree. Those that need more use ./dev's tools."""

import os
import sys
from pathlib import Path

import pytest
from runner import BUILD

PACKAGE = str(BUILD / "lib/python")
sys.path.insert(0, PACKAGE)


@pytest.fixture(autouse=True)
def with_the_package(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", PACKAGE)
    monkeypatch.setenv("MATEVO_PYTHON", sys.executable)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@pytest.fixture
def tools(monkeypatch):
    """The environment with QCoDeS, pymoo and Jupyter, put first on PATH."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "matevo/tools"
    if not (folder / "requirements.txt").exists():
        pytest.skip("./dev test installs the tools")
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return folder

"""Every end-to-end test works in an empty folder of its own."""

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

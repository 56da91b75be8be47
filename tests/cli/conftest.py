"""Each test runs in an empty folder of its own."""

import os
from pathlib import Path

import pytest
from command import TOP


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data() -> Path:
    """The public recordings."""
    folder = TOP / os.environ.get("BSS_DATA_DIR", "../shared") / "data"
    if not folder.is_dir():
        reason = f"no recordings in {folder}; set BSS_DATA_DIR"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder

import os
from pathlib import Path

import pytest
from mixtures import Mixture, mixture


@pytest.fixture(scope="session")
def data() -> Path:
    """The folder of public recordings."""
    folder = Path(os.environ.get("BSS_DATA_DIR", Path(__file__).parents[3] / "shared")) / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {folder}: set BSS_DATA_DIR")
    return folder


@pytest.fixture(scope="session")
def mixed() -> Mixture:
    return mixture()
